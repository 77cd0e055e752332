"""The twins play the same games, and a run reports them truly."""

import math
import pickle
import statistics
from array import array
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import stats

import squareone as sq
from squareone import testing
from squareone._run.parts import play_part
from squareone.fast.simulation import Walk
from squareone.fast.support import simd
from squareone.reference import stream
from squareone.testing._strategies import decimals, long_boards
from tests import chains
from tests.support import around, each_path, given_regimes, regime

SEEDS = st.integers(0, 2**64 - 1)
FIRST_TRIALS = st.just(0) | st.integers(2**32 - 150, 2**32 + 2) | st.integers(0, 2**64 - 300)
GAMES = [sq.Board([0.5, 0.25]), sq.Gambler(5, 25), sq.Gambler(5, 10, 0.45, 7), sq.Promo()]


def assert_twins_agree(game, trials, seed=1, first=0, threads=1):
    expected = game.simulate(
        trials, seed, first_trial=first, per_game=True, backend="reference", threads=1
    )
    for _ in each_path():
        for per_game in (True, False):
            run = game.simulate(trials, seed, first_trial=first, per_game=per_game, threads=threads)
            assert run == (expected if per_game else expected._without_games())


FAIR_GAMBLERS = testing.gamblers(max_goal=300, max_bets=400).map(
    lambda game: sq.Gambler(game.stake, game.goal, 0.5, game.max_bets)
)


@given_regimes(
    regime(name="gambler", game=testing.gamblers(), examples=100),
    regime("gambler: money in a byte", game=FAIR_GAMBLERS, examples=100),
    regime(name="promo", game=testing.promos(max_cells=200), examples=100),
    game=testing.contest_boards().filter(lambda board: board.expected_turns() < 2000),
    seed=SEEDS,
    first=FIRST_TRIALS,
    trials=st.integers(1, 200),
    threads=st.integers(1, 4),
)
def test_twins_agree(game, seed, first, trials, threads):
    affordable = 1 + int(4000 / (game._expected_draws("fast") + 1))
    with mock.patch.multiple(
        "squareone._run.parts", WORK_WORTH_THREADS=0, LEAST_WORK_PER_PART=1000
    ):
        assert_twins_agree(game, min(trials, affordable), seed, first, threads)


def boards(*choices):
    return st.sampled_from(choices).map(sq.Board)


def tangles(moves, costs):
    """Chains of 20 states, with so many moves from each."""
    matrices = st.builds(chains.tangle, st.just(20), moves, st.integers(0, 99), st.just(0.9))
    return st.builds(sq.Chain.from_matrix, matrices, cost=costs)


FEW = st.integers(3, 6)
LIKELY = decimals(0.9, 2)
COSTS = st.sampled_from([[*range(20), 0], [2**30 - 1] * 20 + [0]])
ONLY_PORTABLE = pytest.mark.skipif(simd.available() == ["portable"], reason="it has no such table")


@given_regimes(
    regime("simulation: a crowd", "simulation: stragglers", trials=around(64, 32, 16, 8, 4, 2)),
    regime("simulation: a crowd drawn in parts", trials=around(512), examples=8),
    regime("simulation: several crowds", trials=around(4096), examples=5),
    regime(
        "simulation: a crowd runs out of time",
        game=st.builds(sq.Gambler, st.just(30), st.just(60), decimals(0.5, 1), around(4, 128)),
    ),
    regime(
        "simulation: no crowd",  # whose states must fit an int32
        game=around(2**31 - 3).map(lambda goal: sq.Gambler(goal - 2, goal, 0.7)),
    ),
    regime(
        "simulation: solo with a full buffer",
        game=around(20_000).map(lambda bets: sq.Gambler(10**6, 10**7, 0.4, bets)),
        trials=st.just(1),
        examples=4,
    ),
    regime(
        "simulation: stretches",
        game=boards([0.2] * 4, [0.01], [0.0075], [0.004], [0.002], [1, 0.1, 1, 0.02]),
        trials=FEW,
    ),
    regime(
        "simulation: a stretch is played again",
        game=boards([0.9, 0.9, 0.002], [0.99, 0.99, 0.99, 0.002]),
        trials=FEW,
        examples=8,
    ),
    regime("board: a table in registers", game=long_boards(around(6), LIKELY), marks=ONLY_PORTABLE),
    regime("board: a table in memory", game=long_boards(around(31), decimals(0.98, 2))),
    regime(
        "board: long attempts are scanned",  # the mean attempt is on either side of 32 turns
        game=around(32).map(lambda sure: sq.Board([1] * (sure - 1) + [0.02])),
        trials=FEW,
        examples=8,
    ),
    regime(
        "gambler: a word a bet",  # a solo game leaps 64 bets where the ends are that far
        game=st.builds(sq.Gambler, around(64), st.just(130), st.sampled_from([0.7, 0.02, 0.98])),
        trials=st.sampled_from([2, 40]),
    ),
    regime(
        "gambler: money beyond a byte",
        game=around(255).map(lambda goal: sq.Gambler(goal - 3, goal, 0.5, 300)),
    ),
    regime(
        "promo: blanks are skipped",  # from 64, 128 or 256 cards for each that is not a blank
        game=around(256, 128, 64).map(lambda each: sq.Promo(4 * each)),
        trials=FEW,
    ),
    regime(
        "stream: an exact threshold",
        game=st.integers(2**30, 2**32 - 1).map(
            lambda word: sq.Board([(word + 0.5) / 2**32, "1/3"])
        ),
    ),
    regime("draws: one node a state", "draws: with costs", game=tangles(st.integers(2, 3), COSTS)),
    regime("draws: a tree of nodes", game=tangles(around(3, 9), COSTS)),
    regime("draws: without costs", game=tangles(st.integers(2, 5), st.just(1))),
    regime(
        name="a chain in stretches",
        game=st.builds(sq.Ladder, st.just([0.3] * 7), st.just("down"), st.just([10**9] * 6 + [1])),
        trials=FEW,
        examples=5,
    ),
    game=st.sampled_from(GAMES),
    trials=st.integers(65, 80),
    seed=SEEDS,
    first=FIRST_TRIALS,
)
def test_twins_agree_on_each_method(game, trials, seed, first):
    assert_twins_agree(game, trials, seed, min(first, 2**64 - trials))


@pytest.mark.parametrize(
    ("game", "trials"),
    [
        *((sq.Gambler(goal - 3, goal, 0.5, 600), 70) for goal in (254, 255, 256, 257)),
        *((sq.Gambler(9, 20, 0.5, bets), 70) for bets in (1, 2, 3, 4, 5, 33, 127, 128, 129, 258)),
        *((sq.Gambler(2, 5, p, 6), 70) for p in (0, 1, 1e-11, 0.5000000001, 1 - 1e-11)),
        *((sq.Gambler(300, 700, p), 2) for p in (0, 1, 0.4, 0.6)),
        *((sq.Board([0.3] + [0.97] * extra), 70) for extra in (5, 6, 7, 29, 30, 31)),
        (sq.Gambler(64, 128, 1), 1),
        (sq.Gambler(64, 128, 0), 1),
        (sq.Gambler(200, 400), 9),
        (sq.Gambler(10**17, 10**18, 0.5, 70_001), 3),
        (sq.Gambler(2, 10**18, 0.4), 70),
        (sq.Gambler(10**12, 10**13, 0.3, 5), 70),
        (sq.Gambler(0, 0), 70),
        (sq.Board([]), 70),
        (sq.Board([0.995] * 999), 3),
        (sq.Board([1] * 3000), 2),
        (sq.Promo(3000, 10, 1, 4), 20),
    ],
    ids=str,
)
def test_twins_agree_at_the_kernels_boundaries(game, trials):
    assert_twins_agree(game, trials, first=2**32 - trials // 2 if trials < 100 else 0)


@pytest.mark.parametrize("trials", [1, 70])
def test_a_word_equal_to_the_threshold_fails(trials, backend):
    """Random tests would never meet this word."""
    word = stream.block(1, 0, 0)[0]
    for chance, succeeds in [(2 * word, False), (2 * word + 1, True)]:  # a half rounds up
        p = Fraction(chance, 2**33)
        games = sq.Gambler(1, 2, p), sq.Board([p]), sq.Board([p] + [1] * 99)
        bet, short, long = (g.simulate(trials, 1, per_game=True, backend=backend) for g in games)
        assert [bet.outcomes[0], short.lengths[0] == 2, long.lengths[0] == 101] == [succeeds] * 3


@pytest.mark.parametrize("game", [sq.Gambler(1, 200, 0.98), sq.Gambler(199, 200, 0.02)], ids=str)
def test_a_game_alone_is_the_game_in_a_crowd(game):
    """With these coins, a leap of 64 bets now and then touches an end and leaves it again."""
    expected = game.simulate(1500, seed=1)
    for _ in each_path():
        assert sum(game.simulate(1, seed=1, first_trial=trial) for trial in range(1500)) == expected


def test_sums_of_squares_pass_64_bits():
    bets = 3 * 2**30 + 1
    run = sq.Gambler(10**12, 10**13, max_bets=bets).simulate(2, seed=1, threads=1)
    assert (run.total_bets, run.standard_deviation) == (2 * bets, 0)
    in_one_part = play_part(run.game._prepared("fast")[0], 1, range(2), None)
    assert in_one_part.length_squares == run._totals.length_squares == 2 * bets**2 > 2**64


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_totals_replays_and_arrays_tell_one_story(game, backend):
    run = game.simulate(50, seed=7, first_trial=10, per_game=True, backend=backend)
    lengths = [len(game.replay(7, trial, backend=backend)) for trial in range(10, 60)]
    assert run.lengths.tolist() == lengths
    assert (run.trials, run.shortest, run.longest) == (50, min(lengths), max(lengths))
    assert run.standard_deviation == pytest.approx(statistics.stdev(lengths))
    assert (run.outcomes == sq.Outcome.WIN).sum() == getattr(run, "wins", 50)
    assert (run.outcomes == sq.Outcome.TIMEOUT).sum() == getattr(run, "timeouts", 0)
    assert not run.lengths.flags.writeable
    assert pickle.loads(pickle.dumps(run)) == run


def fits(counts, chances):
    chances = np.array(chances, float)
    return stats.chisquare(counts, chances / chances.sum() * sum(counts)).pvalue > 1e-4


def test_frequencies_follow_the_exact_odds():
    board = sq.Board([0.5, 0.25])
    lengths = board.simulate(10**6, seed=2, per_game=True).lengths
    assert fits(np.bincount(lengths.clip(0, 60))[3:], [*board.pmf(range(3, 60)), 1 - board.cdf(59)])

    for game in (sq.Gambler(5, 25), sq.Gambler(5, 25, 0.5, 150), sq.Gambler(5, 10, 0.45, 7)):
        money, law = (
            game.simulate(10**6, seed=2, per_game=True).money,
            game.odds().final_money,
        )
        assert fits([(money == amount).sum() for amount in law], [*law.values()])

    run, odds = sq.Promo().simulate(10**6, seed=2, per_game=True), sq.Promo().odds()
    wins, losses = (np.bincount(run.lengths[run.outcomes == won]) for won in (1, 0))
    chances = [*[*odds.win_by_move.values()][2:], *odds.lose_by_move.values()]
    assert fits([*wins[3:], *losses[1:]], chances)


def test_intervals_match_scipy():
    run = sq.Gambler(5, 10, 0.45, 7).simulate(1000, seed=1, per_game=True)
    assert run.win_chance(0.9) == pytest.approx(
        (0.039, *stats.binomtest(39, 1000).proportion_ci(0.9))
    )
    for estimate, values in [
        (run.mean_bets(), run.lengths),
        (run.mean_money(), run.money),
        (run.mean_money_if_timeout(), run.money[run.outcomes == sq.Outcome.TIMEOUT]),
    ]:
        interval = stats.ttest_1samp(values, 0).confidence_interval()
        assert estimate == pytest.approx((values.mean(), *interval))


def test_intervals_are_sound_when_every_game_ends_alike():
    run = sq.Gambler(1, 30, 0.1).simulate(15, seed=1)
    assert run.win_chance() == pytest.approx((0, 0, 0.218019), abs=1e-6)
    assert run.lose_chance() == pytest.approx((1, 0.781981, 1), abs=1e-6)
    assert run.mean_money().high == pytest.approx(30 * 0.218019, abs=1e-4)
    assert run.mean_money_if_timeout() is None

    game = sq.Gambler(5, 10, max_bets=7)
    value, low, high = game.simulate(10, seed=2).mean_bets()
    assert low < game.odds().expected_bets < value == high == 7
    assert sq.Board([0.5]).simulate(1, seed=1).mean_turns().high == math.inf
    assert sq.Board([1, 1]).simulate(5).mean_turns() == (3, 3, 3)


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_adjoining_runs_add_up(game):
    whole = game.simulate(500, seed=3, per_game=True)
    first = game.simulate(123, seed=3, per_game=True)
    rest = game.simulate(377, seed=3, first_trial=123, per_game=True)
    assert first + rest == rest + first == whole
    assert first + game.simulate(377, seed=3, first_trial=123) == game.simulate(500, seed=3)
    assert sum([first, rest]) == whole
    assert not hasattr(game.simulate(1), "lengths")
    with pytest.raises(sq.InputError, match="must be 123"):
        first + first
    with pytest.raises(sq.InputError, match="one game and seed"):
        first + game.simulate(1, seed=4, first_trial=123)


def test_a_game_with_no_kernel_is_named():
    with pytest.raises(LookupError, match="no game named b'chess'"):
        Walk(b"chess", array("I"), 1, 1)


def test_a_drawn_seed_is_reported_and_repeats():
    run, other = sq.Promo().simulate(100), sq.Promo().simulate(100)
    assert run.seed != other.seed
    assert sq.Promo().simulate(100, run.seed) == run


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda: sq.Board([0.5] * 999).simulate(1), r"about 1.1e\+301 draws.*max_draws=math.inf"),
        (lambda: sq.Board([0.3] * 999).simulate(1), r"over 1e\+308 draws"),
        (lambda: sq.Gambler(10**8, 10**9).simulate(1), r"about 9.0e\+16 draws"),
        (lambda: sq.Promo().simulate(10**15), "draws"),
        (lambda: sq.Promo().simulate(100, max_draws=10), "limit is 10[.]"),
        (lambda: sq.Board([1, 1e-10]).simulate(1, max_draws=math.inf), r"p\(2\) is 1e-10.*2\^-32"),
        (lambda: sq.Board([0.5] * 999).replay(1), "replay keeps at most"),
        (lambda: sq.Promo().simulate(0), "trials is 0"),
        (lambda: sq.Promo().simulate(2, first_trial=2**64 - 1), "trials is 2"),
        (lambda: sq.Promo().simulate(10**9, per_game=True), "with per_game"),
        (lambda: sq.Promo().simulate(1, seed=2**64), "seed is 18446744073709551616"),
        (lambda: sq.Promo().simulate(1, threads=0), "threads is 0"),
        (lambda: sq.Promo().simulate(1, executor="pool"), "executor is pool"),
        (lambda: sq.Promo().simulate(1).lengths, "per_game=True"),
        (lambda: sq.Promo().simulate(1).win_chance(95), "confidence is 95"),
    ],
)
def test_refusals(run, message):
    with pytest.raises(sq.InputError, match=message):
        run()


@pytest.mark.parametrize("trials", [10**4, 2 * 10**8, 10**12])
@pytest.mark.parametrize("count", [998, 999, 1000, 1001])
def test_intervals_hold_where_scipys_inverse_fails(count, trials):
    low, high = sq.audit(count, trials).interval
    assert stats.binom.sf(count - 1, trials, low) == pytest.approx(0.025, rel=1e-4)
    assert stats.binom.cdf(count, trials, high) == pytest.approx(0.025, rel=1e-4)
    assert sq.audit(trials - count, trials).interval == pytest.approx(
        (1 - high, 1 - low), abs=1e-12
    )


def test_a_short_game_replays_however_long_the_mean():
    assert sq.Gambler(1, 10**10).replay(seed=1) == (0,)
    assert sq.Gambler(1, 10**10).simulate(1, seed=1, max_draws=10**400).total_bets == 1


def test_a_float_on_a_half_stands_for_its_decimal(backend):
    """The float would round up to a threshold above the word, but its decimal is a hair less."""
    words = ((seed, stream.block(seed, 0, 0)[0]) for seed in range(99))
    halves = ((seed, (2 * word + 1) / 2**33) for seed, word in words)
    seed, p = next((seed, p) for seed, p in halves if Fraction(repr(p)) < p)
    assert sq.Board([p]).replay(seed, backend=backend)[1] == 1
    assert sq.Board([Fraction(p)]).replay(seed, backend=backend)[1] == 2


@pytest.mark.heavy
@pytest.mark.parametrize(
    "game",
    [
        sq.Board([0.2] * 5),
        sq.Board([0.6] * 15),
        sq.Board([0.85] * 40),
        sq.Board([1, 0.1, 1, 1, 1, 0.005]),  # its setbacks have a period
        sq.Board([0.99, 0.99, 0.99, 0.001]),  # and these nearly so
        sq.Board([1e-4]),
        sq.Promo(20_000, 3, 1, 3),
        sq.Promo(9000, 12, 0, 12),
        sq.Gambler(130, 256),
        sq.Gambler(5, 10**5, max_bets=3000),
        sq.Gambler(10**5 - 5, 10**5, max_bets=3000),
    ],
    ids=str,
)
def test_twins_agree_on_long_games(game):
    assert_twins_agree(game, 12)
    for _ in each_path():
        crowd = game.simulate(500, seed=2, per_game=True)
        assert sum(game.simulate(1, 2, first_trial=i, per_game=True) for i in range(500)) == crowd


@given_regimes(
    regime("simulation: a long replay", steps=around(128, 127, 2048)),
    steps=st.integers(2, 126),
)
def test_twins_replay_alike_at_any_length(steps):
    games = (
        sq.Board([1] * (steps - 1)),
        sq.Gambler(10**9, 10**10, max_bets=steps),
        sq.Promo(steps, 2, 0, 2),
    )
    for game in (*games, sq.Gambler(steps, steps + 9, 0)):
        assert {game.replay(1, 2) for _ in each_path()} == {game.replay(1, 2, backend="reference")}


@pytest.mark.parametrize("trials", [1, 70])
def test_a_word_of_zero_loses_only_at_a_chance_of_zero(trials, backend):
    trial = 3_797_258_575
    assert stream.block(1, trial, 0)[0] == 0
    for p, outcome in [(0, sq.Outcome.LOSE), (2**-32, sq.Outcome.WIN)]:
        run = sq.Gambler(1, 2, p).simulate(
            trials, 1, first_trial=trial, per_game=True, backend=backend
        )
        assert run.outcomes[0] == outcome
