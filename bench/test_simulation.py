"""Simulations. Ratios are for one draw, so that contenders with other luck compare fairly."""

import math
from functools import partial

import numpy as np

import squareone as sq
from bench.peers import plain, tuned
from bench.race import FAST, PEER, PLAIN, Entry, Job, Point, race

DRAWS = 10**7  # in a run, unless a point gives the trials

LENGTHS = {sq.Board: "turns", sq.Gambler: "bets", sq.Promo: "moves"}
OTHERS = PLAIN, "SFC64 written out"


def loops(game):
    """The plain loop, the target's, the tuned one, and their arguments."""
    if isinstance(game, sq.Board):
        return plain.board, plain.board, tuned.board, [np.array(game.probabilities, float)]
    if isinstance(game, sq.Promo):
        return (
            plain.promo,
            plain.promo,
            tuned.promo,
            [game.cells, game.prizes, game.red_cards, game.need],
        )
    pair = (tuned.bit_a_bet, tuned.fair_leaps) if game.p == 0.5 else (plain.gambler, tuned.gambler)
    return plain.gambler, *pair, [game.stake, game.goal, float(game.p)]


def exact(game):
    """The chance of winning, and the mean draws."""
    if isinstance(game, sq.Board):
        return 1, game.expected_turns() - 1
    odds = game.odds()
    return odds.win, odds.expected_moves if isinstance(game, sq.Promo) else odds.expected_bets


def entry(game, trials, call):
    win, mean = exact(game)
    spread = getattr(game, LENGTHS[type(game)]).std()

    def is_right(answer):
        wins, draws = answer
        wins_fit = abs(wins - trials * win) <= 6 * math.sqrt(trials * win * (1 - win)) + 1e-6
        return wins_fit and abs(draws - trials * mean) <= 8 * spread * math.sqrt(trials) + 1e-6

    return Entry(call, is_right, lambda answer: answer[1])


def ours(game, trials, **settings):
    def call():
        run = game.simulate(trials, 1, **{"threads": 1} | settings)
        if isinstance(game, sq.Board):
            return trials, run.total_turns - trials
        return run.wins, run.total_moves if isinstance(game, sq.Promo) else run.total_bets

    return entry(game, trials, call)


def enough(game):
    fair = getattr(game, "p", None) == 0.5
    return max(200, int(DRAWS * (8 if fair else 1) / (exact(game)[1] + (60 if fair else 6))))


def played(game, trials):
    count = trials or enough(game)
    *functions, arguments = loops(game)
    entries = {FAST: ours(game, count)}
    for who, function in zip((PLAIN, PEER, "SFC64 written out"), functions, strict=True):
        bits = (np.random.PCG64 if who == PLAIN else np.random.SFC64)(1)
        play = partial(function, np.random.Generator(bits), count, *arguments)

        def again(bits=bits, state=bits.state, play=play):
            bits.state = state
            return play()

        # The same games each time, as their lengths vary. In a small run, that would show.
        entries[who] = entry(game, count, again if count * exact(game)[1] > 2e4 else play)
    return entries


def point(game, series="", trials=None):
    label = f"{game}, {trials:,} games" if trials else str(game)
    return Point(label, partial(played, game, trials), exact(game)[1], series)


def per_game(game):
    trials = min(enough(game), 10**6)
    return {FAST: ours(game, trials, per_game=True), PEER: ours(game, trials)}


def threaded(game):
    return {FAST: ours(game, 20 * enough(game), threads=2), PEER: ours(game, 20 * enough(game))}


def replayed(game):
    expected = game.replay(1, backend="reference")
    calls = {FAST: lambda: game.replay(1), PEER: lambda: game.replay(1, backend="reference")}
    return {who: Entry(call, expected.__eq__) for who, call in calls.items()}


def first_run(chances):
    """The chances are read beforehand, so that only the run is timed."""
    board = sq.Board(chances)
    expected = board.simulate(8, 1, backend="reference")

    def first():
        return sq.Board._of(board._chances).simulate(8, 1)

    return {
        FAST: Entry(first, expected.__eq__),
        PEER: Entry(lambda: board.simulate(8, 1), expected.__eq__),
    }


def each(prepare, games):
    return [Point(str(game), partial(prepare, game), exact(game)[1]) for game in games]


def board(squares, mean):
    """With equal chances, and about this mean."""
    chances = np.linspace(1, 0, 10**4, endpoint=False) ** (30 / (squares + 28))
    means = (
        sum(chances**-power for power in range(squares))
        if squares < 50
        else (chances[1:] ** -squares - 1) / (1 / chances[1:] - 1)
    )
    return sq.Board([float(f"{chances[np.searchsorted(means, mean)]:.4g}")] * (squares - 1))


with np.errstate(all="ignore"):
    BOARDS = [
        point(board(squares, squares * times), f"board, {times} turns a square")
        for squares in (2, 3, 7, 8, 16, 31, 32, 100, 300, 1000)
        for times in (2, 100)
    ]
    HARD = [
        board(squares, mean)
        for squares, mean in [(2, 5000), (7, 10**4), (7, 10**6), (12, 10**5), (20, 10**5)]
    ]
HARD += [sq.Board([1, 0.1, 1, 1e-4]), sq.Board([0.9, 0.9, 0.9, 1e-4])]
GOALS = [10, 25, 100, 255, 256, 300, 1000]
FAIR = [point(sq.Gambler(goal // 2, goal), "from the middle") for goal in GOALS]
FAIR += [point(sq.Gambler(1, goal), "from $1") for goal in GOALS]
NARROW = [
    point(sq.Gambler(*rules), "small goals") for rules in [(1, 2), (1, 3), (2, 4), (1, 9), (4, 9)]
]
BIASED = [
    point(sq.Gambler(*rules), "biased gambler")
    for rules in [
        (1, 2, 0.4),
        (2, 5, 0.1),
        (5, 25, 0.49),
        (20, 300, 0.9),
        (150, 300, 0.499),
        (1000, 10**6, 0.4),
    ]
]
DECKS = [
    point(sq.Promo(*deck), "promo")
    for deck in [
        (2, 1, 1, 1),
        (9, 3, 1, 3),
        (20, 6, 2, 4),
        (52, 13, 1, 13),
        (1000, 3, 1, 3),
        (10**5, 10, 1, 5),
    ]
]
BOARDS += [
    point(sq.Board([p] * count), "board, nearly sure")
    for p, count in [(0.999, 30), (0.9999, 200), (0.9999, 999)]
]
USUAL = [sq.Board([0.5, 0.25]), sq.Gambler(5, 25), sq.Gambler(5, 25, 0.49), sq.Promo()]
LONG = [sq.Board([0.995] * 999), sq.Gambler(150, 300), sq.Promo(10**4, 9, 1, 9)]
SFC64, BITS = "Numba on SFC64", "Numba on SFC64, a bit a bet"

test_speed = race(
    Job("fair gambler, goals from 10", BITS, 10, FAIR, OTHERS, halved=True),
    Job("fair gambler, goals below 10", BITS, 3, NARROW, OTHERS, halved=True),
    Job("biased gambler", SFC64, 4, BIASED, OTHERS, halved=True),
    Job("boards", SFC64, 4, BOARDS, OTHERS, halved=True),
    Job("decks", SFC64, 4, DECKS, OTHERS, halved=True),
    Job("64 long games", SFC64, 4, [point(game, trials=64) for game in HARD], OTHERS, halved=True),
    Job("6 long games", SFC64, 2, [point(game, trials=6) for game in HARD], OTHERS, halved=True),
    Job(
        "runs of 100 to 10,000 short games",
        SFC64,
        None,
        [point(game, trials=trials) for game in USUAL for trials in (100, 4096, 4097, 10**4)],
        OTHERS,
    ),
    Job(
        "per_game=True",
        "totals only",
        0.4,
        each(per_game, [*USUAL, sq.Gambler(1, 2), sq.Promo(2, 1, 1, 1)]),
    ),
    Job("two threads", "one thread", 1.7, each(threaded, [*USUAL, LONG[0]])),
    Job("replay", "the reference", 10, each(replayed, USUAL + LONG)),
    Job(
        "a new board's first 8 games",
        "its next 8",
        0.5,
        [
            Point(f"{count} chances of {p}", partial(first_run, [p] * count), count)
            for p, count in [(0.5, 2), (0.99, 99), (0.9999, 999), (0.995, 999)]
        ],
    ),
)
