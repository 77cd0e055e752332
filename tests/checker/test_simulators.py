"""How a simulator is called and read, and that the bounds which judge it are bounds."""

import math
import re
import sys
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

import squareone as sq
from squareone import testing
from squareone._cli.judging import read_fixed
from squareone._judge.jobs import Terms
from squareone._judge.program import Program
from squareone._judge.report import Fault
from squareone._judge.simulators import KINDS, CommandPlayer, RunRequest, examiner
from squareone._judge.simulators.odds import odds_of
from squareone._judge.simulators.players import Candidate
from squareone._judge.simulators.statistical import MOST_GAMES, ByOdds
from squareone._judge.simulators.streams import ByStream
from tests.support import cli


@pytest.fixture
def taking(monkeypatch):
    """Gives a simulator that takes so many seconds a step, on the only clock that a check sees."""
    clock = SimpleNamespace(now=0.0)
    clock.monotonic = clock.perf_counter = lambda: clock.now
    for name in ("_judge.simulators.examiner", "_judge.simulators.spread", "testing._simulators"):
        monkeypatch.setattr(f"squareone.{name}.time", clock)

    def simulator(seconds, seen):
        def simulate(game, trials, seed):
            seen.add(game)
            run = game.simulate(trials, seed)
            clock.now += 0.001 + seconds * run._totals.length
            return run.wins

        return simulate

    return simulator


def player(kind, *words, **terms):
    return CommandPlayer(Program(words, 1), Terms(kind, 1, **terms))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["sim"], "sim 2 5 9"),
        (["sim", "--seed={seed}"], "sim --seed=7 2 5 9"),
        (["sim", "{trials}x{goal}", "{stake}", "{p}", "{max_bets}"], f"sim 9x5 2 0.00001 {10**18}"),
        (["sh", "-c", "sim {stake} {goal} {trials} ${seed}"], "sh -c sim 2 5 9 ${seed}"),
        (["py", "print(f'{wins} wins of {trials}')"], "py print(f'{wins} wins of {trials}') 2 5 9"),
    ],
)
def test_placeholders(words, expected):
    request = RunRequest(sq.Gambler(2, 5, 1e-5), 9, 7)
    assert " ".join(player("gambler", *words).command(request)) == expected


@pytest.mark.parametrize(
    ("kind", "pairs", "words", "expected"),
    [
        ("gambler", "stake=10 p=48%", "sim {stake} {goal} {p} {trials}", "sim 10 11 0.48 1"),
        ("gambler", "stake=3 goal=9 trials=1e3", "sim", "sim 3 9 1000"),
        ("gambler", "stake=3 goal=9 trials=50 seed=4", "sim {seed}", "sim 4"),
        ("promo", "prizes=2", "sim {prizes} {need} {trials}", "sim 2 2 1"),
        ("ladder", "chances=0.5x3 falls=down", "sim {falls} {trials}", "sim 0,0,1 1"),
    ],
)
def test_a_placeholder_can_be_fixed(kind, pairs, words, expected):
    own = player(kind, *words.split(), fixed=read_fixed(kind, pairs.split()))
    assert " ".join(own.command(ByOdds(own, 1).request(own.games.quick, 1))) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("promo -- sim {cells}", "lacks {trials}"),
        ("board -- sim {trials}", "lacks {chances}"),
        ("gambler -- sim {trials} {stake}", "lacks {goal}"),
        ("gambler --stream -- sim", "lacks {seed}"),
        ("promo -- sim {trails}", "has {trails}, but the placeholders of `promo` are {cells}"),
        ("promo -- sim {trials} --p={p}", "has {p}, but"),
        ("solve --stream -- sim", "--stream and --effort are for"),
        ("solve -- python {program}", "needs --each"),
        ("chain --set p=1 -- sim", "--set is for simulators"),
        ("board --tolerance 1e-6 -- sim", "--tolerance is for `chain`"),
        ("promo --set p=1 -- sim {trials}", "once for any of cells, prizes"),
        ("gambler --set p=0.4 --set p=0.5 -- sim", "once for any of"),
        ("gambler --set p=2 -- sim", "p is 2, but a probability"),
        ("gambler --set trials=0 -- sim", "trials is 0, but"),
        ("gambler --set stake=9 --set goal=5 -- sim", "stake is 9"),
        ("ladder --set falls=0,1 -- sim {chances} {trials}", "needs --set chances"),
        ("ladder --set chances=0.1x20 -- sim {trials}", "too many to simulate"),
    ],
)
def test_a_command_that_cannot_be_checked(line, message):
    status, _, err = cli(f"check {line}")
    assert (status, message in err) == (2, True)


@pytest.mark.parametrize(
    "output",
    [
        "seed 3: 2 wins of 9\ntotal_bets=40",
        "wins=2 total_bets=40 seconds=0.25",
        "wins = 2,\r\ntotal_bets = 4.0e1\r\n",
        '{"wins": 2, "total_bets": "40", "threads": [1]}',
        'warming up\n{"wins": 2.0, "total_bets": 40}',
        '{"exact": {"wins": 3}, "simulation": {"wins": 2, "total_bets": 40, "trials": 9}}',
    ],
)
def test_what_a_simulator_may_print(output):
    reader = player("gambler", "sim")
    assert reader.checked(reader.read(output), 9) == {"wins": 2, "total_bets": 40}


@pytest.mark.parametrize(
    "output",
    ["wins=-2", "wins=2.5", "wins=nan", "wins=10", "2 wins of 8", '{"wins": true}', "wins=1,000"],
)
def test_what_it_may_not(output):
    reader = player("gambler", "sim")
    with pytest.raises(Fault):
        reader.checked(reader.read(output), 9)


def test_only_what_has_a_placeholder_is_varied(taking):
    simulate = taking(1e-8, seen := set())
    summary = testing.check_simulator(simulate, sq.Promo, vary=["cells"], effort=0.01)
    assert "a share of wins that is off by" in summary
    assert {(deck.prizes, deck.red_cards, deck.need) for deck in seen} == {(3, 1, 3)}
    assert len(seen) > 9


@pytest.mark.parametrize(
    ("kind", "limits"),
    [
        ("gambler", {"stake": 2e7, "goal": 2e7, "max_bets": 70_000, "p": 1}),
        ("promo", dict.fromkeys(["cells", "prizes", "red_cards", "need"], 70_000)),
        ("board", {"chances": 999}),
        ("ladder", {"chances": 999, "falls": 999}),
    ],
)
def test_each_setting_is_drawn_up_to_the_limit_in_the_manual(kind, limits):
    games = [KINDS[kind].values(task.game) for task in KINDS[kind].tasks(Random(1))]
    assert {*limits} == {*games[0]}
    for name, limit in limits.items():
        values = (game[name] or 0 for game in games)
        assert 0.94 * limit <= max(len(v) if isinstance(v, tuple) else v for v in values) <= limit


def test_the_risk_is_shared_among_enough_games():
    assert all(len([*kind.tasks(Random(1))]) < MOST_GAMES - 2 for kind in KINDS.values())


@pytest.mark.parametrize(
    ("kind", "game"),
    [
        ("board", sq.Board([0.5, 0.25])),
        ("gambler", sq.Gambler(1, 9)),
        ("gambler", sq.Gambler(3, 10, 0.45, 7)),
        ("promo", sq.Promo()),
        ("ladder", sq.Ladder([0.9, 0.6, 0.3], "down")),
    ],
)
@pytest.mark.parametrize("trials", [1, 7, 3000])
def test_the_bound_on_a_total_is_above_its_exact_tail(kind, game, trials):
    odds, name = odds_of(game), KINDS[kind].counts[-1]
    first, _, chances = odds.law(name, trials)
    first = round(first)
    assert chances @ np.arange(first, first + len(chances)) == pytest.approx(trials * odds.mean)
    tails = np.minimum(chances.cumsum(), chances[::-1].cumsum()[::-1])
    places = np.flatnonzero(tails > 1e-10)
    for place in places[:: len(places) // 50 + 1].tolist():
        assert odds.luck(name, first + place, trials) >= math.log(tails[place]) - 1e-3
    assert (
        odds.luck(name, round(trials * odds.mean + 30 * (trials * odds.variance) ** 0.5), trials)
        < -3
    )


@pytest.mark.programs
def test_a_program_that_seeds_itself_is_not_said_to_repeat():
    wrong = [sys.executable, "-Sc", "import sys; print(0, 'wins of', sys.argv[-1])"]
    assert "Repeat" not in (out := cli(["check", "gambler", "--", *wrong]).out)
    assert "The run:" in out
    assert "the same games and seeds again" in cli(["check", "gambler", "--", *wrong, "{seed}"]).out


def test_a_simulator_that_is_too_slow_for_any_task_still_passes(taking):
    slow = taking(10, seen := set())
    assert "fit the exact odds" in testing.check_simulator(slow, sq.Gambler, effort=0.01, seed=1)
    assert seen == {KINDS["gambler"].games.quick, KINDS["gambler"].games.telling}


class Model(Candidate):
    """Gives one count by a rule, on the clock of the `taking` fixture."""

    def __init__(self, kind, rule, step=1e-8, varied=None, **fixed):
        varied = KINDS[kind].settings if varied is None else varied
        super().__init__(KINDS[kind], [*varied, "seed"], fixed)
        self.rule, self.step = rule, step

    def play(self, request, extra_seconds=0):
        seconds = 0.01 + self.step * request.trials * odds_of(request.game).mean
        examiner.time.now += seconds
        return self.rule(*request[:3]), seconds

    def describe(self, request):
        return str(request)


def steps(game, trials, seed):
    return {"total_steps": game.simulate(trials, seed).total_steps}


def attempts(game, trials, seed):
    """Of a ladder with one level, in one draw."""
    failures = np.random.default_rng(seed).negative_binomial(trials, float(game.chances[0]))
    return {"total_steps": trials + int(failures)}


@pytest.mark.parametrize("lanes", [1, 3, 16])
def test_lanes_that_drop_the_games_in_flight(lanes, taking):
    def first_done(game, trials, seed):
        lengths = np.random.default_rng(seed).geometric(0.01, (lanes, trials))
        return {"total_steps": int(lengths.flat[lengths.cumsum(1).argsort(None)[:trials]].sum())}

    report = ByOdds(Model("ladder", first_done, varied=[], chances=[0.01], trials=20), 1).check()
    assert report.passed == (lanes == 1)
    assert ("drop those in flight" in report.summary) == (lanes > 1)


@pytest.mark.parametrize(("apart", "warns"), [(1, True), (2**40, False)])
def test_neighbouring_seeds_that_share_games(apart, warns, taking):
    def two_threads(game, trials, seed):
        parts = (attempts(game, (trials + n) // 2 or 1, seed + n * apart) for n in (1, 0)[:trials])
        return {"total_steps": sum(part["total_steps"] for part in parts)}

    report = ByOdds(Model("ladder", two_threads, varied=[], chances=[0.3]), 1).check()
    assert report.passed
    assert ["neighbouring seeds" in each for each in report.warnings] == [True] * warns


@pytest.mark.parametrize("ticks", [0, 0.015, 0.03, 0.2])
def test_a_seed_from_the_clock_is_no_fault(ticks, taking):
    def by_the_clock(game, trials, _):
        return attempts(game, trials, int(examiner.time.now / ticks) if ticks else 7)

    report = ByOdds(Model("ladder", by_the_clock, varied=[], chances=[0.02]), 1).check()
    assert (report.passed, report.warnings) == (True, ())


def test_a_pass_claims_only_the_games_that_it_could_judge(taking):
    def check(cap):
        def turns(game, trials, seed):
            if game.turns.mean() < cap / 30:
                return {"total_turns": game.simulate(trials, seed).total_turns}
            each = game.simulate(trials, seed, per_game=True).lengths
            return {"total_turns": int(each.clip(0, cap).sum())}

        return ByOdds(Model("board", turns, 1e-6), 1, effort=0.05).check()

    claim = re.search(r"off by 10% in games with a mean of ([\d,]+) turns", check(10**12).summary)
    assert not check(int(claim[1].replace(",", ""))).passed


@pytest.mark.parametrize("fixed", [{}, {"trials": 100}])
def test_the_bias_that_a_pass_claims_is_caught(fixed, taking):
    def check(bias, seed):
        def biased(_, trials, seed):
            return attempts(game, trials, seed)

        game = sq.Ladder([0.02 / (1 + bias)])
        return ByOdds(Model("ladder", biased, varied=[], chances=[0.02], **fixed), seed).check()

    claimed = check(0, 1).smallest_bias
    assert 0 < claimed < 0.1
    assert not any(check(side * claimed, 2).passed for side in (1, -1))


def test_bets_that_are_always_even_are_no_copies(taking):
    def bets(game, trials, seed):
        return {"total_bets": game.simulate(trials, seed).total_bets}

    report = ByOdds(Model("gambler", bets, 1e-6, varied=[], stake=4, goal=10), 1).check()
    assert "games of Gambler(stake=4, goal=10) in" in report.summary
    assert "variance would have been caught" in report.summary


def test_a_coarse_threshold_is_not_blamed_on_the_goal(taking):
    def wins(game, trials, seed):
        coarse = sq.Gambler(game.stake, game.goal, int(game.p * 2**16) / 2**16, game.max_bets)
        return {"wins": np.random.default_rng(seed).binomial(trials, coarse.odds().win)}

    report = ByOdds(Model("gambler", wins), 1).check()
    assert (report.verdict, "p=1e-05" in report.summary, report.cause) == ("wrong", True, None)


@pytest.mark.parametrize("fixed", [{"chances": [0.9, 0.6]}, {"falls": "down", "trials": 9}])
def test_a_port_of_a_ladder(fixed, taking):
    def late(game, trials, seed):
        return steps(game, trials, seed % 2**63)

    assert ByStream(Model("ladder", steps, 1e-5, **fixed), 1, 0.1).check().passed
    assert ByStream(Model("ladder", late, 1e-5, **fixed), 1, 0.1).check().verdict == "differs"
