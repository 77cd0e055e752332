"""The games that a simulator is asked to play, and what each is there to catch."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from random import Random
from typing import Any, NamedTuple

from ..._support.format import format_chance
from ...board import Board
from ...chain import Ladder
from ...gambler import Gambler
from ...promo import Promo

USUAL, LONGER, LONGEST = 0.1, 0.5, 3.0  # seconds
MONEY = 2 * 10**7
Playable = Gambler | Promo | Board | Ladder


class Task(NamedTuple):
    """A game to play for so many seconds. It is skipped if `least` trials take far longer."""

    game: Playable
    seconds: float = USUAL
    least: int = 1


def gambler_tasks(random: Random) -> Iterator[Task]:
    yield from (Task(Gambler(*rules)) for rules in [(2, 5), (5, 25), (5, 5), (0, 5), (1, 40)])
    for goal in random.sample(range(3, 70), 3):
        yield Task(Gambler(random.randint(1, goal - 1), goal))
    # Money of 8 and 16 bits.
    yield from (Task(Gambler(stake, goal), LONGER, 64) for stake, goal in [(120, 140), (250, 270)])
    yield from (Task(Gambler(goal, goal), USUAL / 9) for goal in (256, 2**16))
    yield from (Task(Gambler(goal - 9, goal, 0.75)) for goal in (2**15 + 4, 2**16 + 4))

    for p in (0, 1, 0.45, 0.6, 0.333333, 0.95, f"0.{random.randint(4000, 6000)}1"):
        yield Task(Gambler(3, 10, p), USUAL / 9 if p in (0, 1) else USUAL)
    # A coin that is taken for a fair one, or has a threshold of 8 bits or in percent.
    for p, seconds in [(0.491, USUAL), (0.5009, LONGER), (0.4991, LONGER), (0.50009, 2 * LONGER)]:
        yield Task(Gambler(40, 80, p), seconds)
    yield from (Task(Gambler(1, 2, p), LONGER) for p in (0.00001, 0.99999))
    yield Task(Gambler(1, 70_000, 1), USUAL)
    yield Task(Gambler(70_000, 140_000, 0.4), LONGER)

    # A limit that is met on the last bet, in mid-word, at a word's or a block's end, and past 8
    # and 16 bits. Where no end is in reach, every count is certain.
    yield from (
        Task(Gambler(*rules)) for rules in [(3, 10, 0.5, 7), (5, 10, 0.45, 7), (2, 4, 0.5, 1)]
    )
    yield from (Task(Gambler(2, 4, 0.5, bets), USUAL / 4) for bets in (0, 2))
    for bets in (31, 32, 33, 63, 64, 65, 127, 128, 129, 256, 257):
        yield Task(Gambler(bets + 1, 2 * bets + 2, 0.5, bets), USUAL / 9)
    yield from (Task(Gambler(*rules)) for rules in [(6, 12, 0.5, 35), (12, 30, 0.5, 300)])
    yield from (Task(Gambler(1, goal, 1, 300), USUAL / 9) for goal in (301, 302))
    yield Task(Gambler(300, 600, 0.5, 70_000), LONGER, 64)

    # A leap of many bets that misses an end on its way. From this far, that end is met about once
    # in 30,000 leaps, which is as seldom as a run can show. A biased coin gets there from further.
    for leap, far in [(16, 15), (32, 23), (64, 33), (128, 47)]:
        yield Task(Gambler(far, 2 * far, 0.5, leap + 1), LONGER / 2)
        yield Task(Gambler(leap - 3, 2 * leap - 6, 0.97), USUAL / 4)

    # A leap whose wins are drawn from a bell curve. The limit falls where the true curve is skew.
    for far, against in [*product((14, 50, 200, 3000), [0.4]), (50, 5), (200, 20), (3000, 60)]:
        far = random.randint(far * 4 // 5, far)
        q = round(against / far, 6)
        game = Gambler(far, 2 * far, random.choice([q, round(1 - q, 6)]), far + 2 * int(against))
        yield Task(game, USUAL if against < 1 else LONGER / 2)
    # Money past the 24 bits of a float, and a coin with all the digits of a double.
    yield Task(Gambler(MONEY - 3, MONEY, 0.5, 20), USUAL / 4)
    yield Task(Gambler(3, 10, f"0.4{random.randrange(10**15):015}1"), USUAL / 4)

    # A cap on the bets, or a short counter of them.
    yield from (Task(Gambler(stake, 2 * stake), LONGER, 64) for stake in (150, 400))
    yield from (Task(Gambler(stake, 2 * stake), 1, 64) for stake in (600, 1700, 5000))


def promo_tasks(random: Random) -> Iterator[Task]:
    decks = [(4, 3, 1, 3), (5, 2, 0, 2), (1, 1, 0, 1), (2, 1, 1, 1), (20, 6, 2, 4), (12, 5, 3, 2)]
    decks += [(9, 4, 1, 3), (9, 3, 2, 3), (9, 3, 0, 3), (9, 3, 1, 1), (9, 3, 1, 2), (9, 8, 1, 8)]
    # A deck in the bits of one word, counts of 8 and 16 bits, and a remainder's bias.
    decks += [(cells, 3, 1, 3) for cells in (17, 33, 65, 129, 200, 257, 50_000, 70_000)]
    decks += [(400, 300, 1, 280), (600, 300, 280, 1), (40, 35, 1, 33)]
    decks += [(70_000, 69_000, 1, 66_000), (70_000, 3000, 66_000, 1)]
    for cells in random.sample(range(5, 60), 3):
        prizes = random.randint(2, cells // 2)
        decks.append((cells, prizes, random.randint(1, 3), random.randint(1, prizes)))
    yield from (Task(Promo(*deck), USUAL if deck[0] < 1000 else LONGER, 16) for deck in decks)


def board_tasks(random: Random) -> Iterator[Task]:
    boards = [0.5, 0.25], [0.25, 0.5], [0.3, 1, 0.7], [0.001], [0.333333, 0.9999], [1 / 7, 2 / 3]
    yield from (Task(Board(chances)) for chances in boards)
    # With certain moves, every count is certain. One chance among them shows if it is skipped.
    yield from (Task(Board([1] * count), USUAL / 9) for count in (1, 4, 255, 256, 999))
    for count in (7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129, 257, 999):
        chances = [round(1 - random.uniform(0.1, 1) / count, 6) for _ in range(count)]
        chances[-1], chances[random.randrange(count)] = 0.6, 0.7
        yield Task(Board(chances), USUAL if count < 100 else 2 * USUAL)
    # Thresholds of 8 and 16 bits, and chances that are taken for a half or for 1.
    yield from (Task(Board([p] * 999), LONGER) for p in (0.999, 0.999991, 0.9999991))
    yield from (Task(Board([p] * 4), LONGER / 2) for p in (0.5009, 0.4991))
    # Short counters of turns, and a cap on them, which shows in games of a few times its length.
    yield from (Task(Board([p]), LONGER, 64) for p in (0.00002, 0.000001))
    yield from (Task(Board([1 / 256, 1 / 128, p]), 1, 7) for p in (1 / 128, 1 / 1024))


def ladder_tasks(random: Random) -> Iterator[Task]:
    for fall in ("down", "stay", "bottom"):
        yield from (Task(Ladder(p, fall)) for p in ([0.9, 0.6, 0.3], [0.3, 1, 0.7, 0.5]))
    for levels in (4, 5, 8, 9, 16, 17, 33, 65, 130, 258, 999):  # falls to levels past 7 and 8 bits
        chances = [round(1 - random.uniform(0.1, 0.9) * 4 / levels, 4) for _ in range(levels)]
        yield Task(Ladder(chances, [random.randint(0, level) for level in range(levels)]))
    yield from (Task(Ladder([p] * 300, fall)) for p, fall in [(0.6, "down"), (0.01, "stay")])
    yield Task(Ladder([0.5] * 400, "down"), LONGER, 16)
    yield from (task._replace(game=as_ladder(task.game)) for task in board_tasks(random))


def as_ladder(game: Playable) -> Playable:
    """A board is a ladder that falls to the bottom, but for its opening turn."""
    return Ladder(game.probabilities) if isinstance(game, Board) else game


class Games(NamedTuple):
    """Those that have a part of their own in a check."""

    quick: Playable  # the shortest game that is not certain
    telling: Playable  # the one that shows a slight bias soonest
    uneven: Playable  # one whose long games count for much, and end otherwise than its short ones
    timed: Playable


class Kind:
    def __init__(
        self,
        games: Games,
        defaults: Mapping[str, object],  # of the settings that have one
        counts: tuple[str, ...],  # what it may print; the last is of the steps
        tasks: Callable[[Random], Iterator[Task]],
    ) -> None:
        self.games, self.defaults, self.counts, self.tasks = games, defaults, counts, tasks
        self.type, self.distribution = type(games.quick), counts[-1].removeprefix("total_")
        self.name = self.type.__name__.lower()
        self.settings = [*self.values(games.quick)]  # in the order of the game's arguments
        self.required = {*self.settings} - {*defaults}
        self.placeholders = [*self.settings, "trials", "seed", "first_trial"]

    def values(self, game: Playable) -> dict[str, Any]:
        if isinstance(game, Ladder):
            return {"chances": game.chances, "falls": tuple(game._falls)}
        return {"chances": game.probabilities} if isinstance(game, Board) else dict(vars(game))

    def changed(self, game: Playable, settings: Mapping[str, Any]) -> Playable:
        """The most like it of the games with these settings. Raises `InputError` for none."""
        values = self.values(game)
        if isinstance(game, Ladder):
            values["falls"] = game._fall_name or values["falls"]
        if "stake" in settings:
            values["goal"] += settings["stake"] - values["stake"]
        return self.type(*(settings.get(name, value) for name, value in values.items()))

    def spell(self, game: Playable) -> str:
        """The game's repr, but with no chance left out."""
        if "..." not in repr(game):
            return repr(game)
        lists = (", ".join(map(format_chance, each)) for each in self.values(game).values())
        return f"{self.type.__name__}([{'], ['.join(lists)}])"


KINDS = {
    "gambler": Kind(
        Games(Gambler(1, 2), Gambler(40, 80), Gambler(2, 20), Gambler(25, 50)),
        {"p": 0.5, "max_bets": None},
        ("wins", "losses", "timeouts", "total_bets"),
        gambler_tasks,
    ),
    "promo": Kind(
        Games(Promo(), Promo(), Promo(40, 30, 2, 20), Promo()),
        vars(Promo()),
        ("wins", "losses", "total_moves"),
        promo_tasks,
    ),
    "board": Kind(
        Games(Board([0.5]), Board([0.5]), Board([0.02]), Board([0.999] * 999)),
        {},
        ("total_turns",),
        board_tasks,
    ),
    "ladder": Kind(
        Games(Ladder([0.5]), Ladder([0.5]), Ladder([0.02]), Ladder([0.9, 0.8, 0.7, 0.6, 0.5] * 2)),
        {"falls": "bottom"},
        ("total_steps",),
        ladder_tasks,
    ),
}
