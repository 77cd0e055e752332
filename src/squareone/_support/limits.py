"""Every limit on what may be asked. docs/accuracy.md describes them to users."""

from .errors import refusal

MAX_NUMBER_CHARACTERS = 4000
MAX_EXPONENT = 10_000
MAX_EXACT_BITS = 2**20  # in all the denominators of a board, or in a gambler's largest power
MAX_LIST_VALUES = 100_000  # and rows of a sweep
MAX_TABLE_BYTES = 200 * 10**6  # once unpacked
MAX_MOVES_BYTES = 10**9  # the same for a text file of moves
MAX_ROW_CHARACTERS = 10**7
MAX_POINTS = 10**7  # turns or levels in one question
MAX_THREADS = 1024

MAX_SQUARES = 10**6
MAX_DISTRIBUTION_SQUARES = 20_000
MAX_TURN = 10**300
MIN_TAIL = "1e-290"  # how near 0 or 1 the level of a quantile may be
MAX_MEAN_FOR_QUANTILES = 1e295
MAX_GOAL = MAX_BETS = 10**18
MAX_GAMBLERS = 10**8  # in one array
MAX_CELLS = 10**6
MAX_LEVELS = 2 * 10**6
MAX_MOVES = 2 * 10**7
MAX_RULE_STATES = 2 * 10**6  # by default
MAX_STATE_BYTES = 300 * 10**6  # of all that a rule gives
MAX_STEPS_AFTER = 10**100
MAX_RATE = MAX_TIME = 1e100  # and their least is 1 over that
MAX_CELLS_KEPT = 2 * 10**8  # in a trace
MAX_HORIZON = 10**16
MAX_PLAN_BYTES = 10**9
MAX_COST = 1e300
MAX_COST_MULTIPLE = 10**5  # of the costs' unit, for their distribution
MIN_TOLERANCE = 0.999e-6  # of an approximation; a little less, as the float 1e-6 is not exact
MAX_COST_BITS = 180  # to which a simulation keeps costs
MAX_DOUBLES = 25 * 10**7  # that a solver keeps
MAX_PATTERN = {"string": 20_000, "stream": 10**6, "picture": 5000}  # the first is 800 MB
MAX_DRAWN = {"states": 100, "moves": 200}  # in a graph
DOT_SECONDS = 20  # that Graphviz has to lay it out
MAX_COPRIME_COUNT = {"fast": 10**12, "reference": 10**10}

MAX_DRAWS = 10**15
MAX_KEPT_GAMES = 10**8
MAX_REPLAY_STEPS = 10**7
MAX_AUDIT_GAMES = 10**12
MAX_STOCK = 10**15
MIN_CLAIM = "1e-100"
MIN_AUDIT_CONFIDENCE, MIN_AUDIT_RISK = "1e-300", "1e-15"  # it keeps its confidence as a float
MAX_POWER_STEPS = 2000  # borderline counts that `games_needed` tries: a few seconds

# About a minute each. The code that does a job counts its steps.
MAX_EXACT_VARIANCE_STEPS = 2 * 10**13
MAX_TURN_STEPS = {"fast": 10**11, "reference": 10**8, "exact": 10**10}
MAX_BET_STEPS = {"fast": 10**11, "reference": 5 * 10**7, "exact": 3 * 10**11}
MAX_CHAIN_STEPS = {"fast": 5 * 10**11, "reference": 10**7, "exact": 2 * 10**10}
MAX_TICK_STEPS = 3 * 10**10
MAX_TRANSFORM_STEPS = 5 * 10**10
MAX_LISTED_MOVES = 10**6  # for each total of a chain that is listed one by one: a few seconds
MAX_MOVE_STEPS = {"fast": 4 * 10**9, "reference": 10**8, "exact": 10**8}
WAKE_SECONDS = 0.1  # the longest that a wait may keep Ctrl-C out


def check_work(what: str, work: float, limit: float, *ways_out: str) -> None:
    if work > limit:
        from fractions import Fraction

        from .format import format_rounded

        times = Fraction(work) / Fraction(limit)
        text = f"{format_rounded(times, ',.1f' if times < 10**6 else '.0e')} times"
        amount = "a little more than" if times < 1.1 else text
        raise refusal(f"{what} would take {amount} the most work allowed", *ways_out)
