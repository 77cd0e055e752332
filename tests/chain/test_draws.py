"""Simulated chains: the draw, the twins, and totals that do not depend on how a run is split."""

import math
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import squareone as sq
from squareone.chain import _players
from squareone.reference import stream
from tests import chains
from tests.chains import ANY_COSTS, RELEASE, solvable_moves
from tests.support import each_path, reaches, slow_examples

SPEC = {"backend": "reference"}


def test_the_check_values(backend):
    run = sq.Chain(RELEASE).simulate(1000, seed=1, per_game=True, backend=backend)
    assert (run.total_steps, run.total_cost) == (2828, 16400)
    assert run.endings == {"shipped": 937, "dropped": 63}
    assert (run.lengths.sum(), run.costs.sum(), (run.outcomes == "dropped").sum()) == (
        2828,
        16400,
        63,
    )
    assert run.ending_chance("shipped").low < 14 / 15 < run.ending_chance("shipped").high
    assert run.mean_cost().low < 440 / 27 < run.mean_cost().high
    assert run.mean_steps().value == 2.828


@reaches("draws: over three moves", "draws: a threshold near a half")
@slow_examples
@given(solvable_moves(ANY_COSTS), st.integers(0, 2**64 - 1), st.sampled_from([0, 2**32 - 20]))
@example(
    [(0, 1, Fraction(1, 2**33)), *((0, to, (1 - Fraction(1, 2**33)) / 4) for to in "abcd")], 1, 0
)
def test_the_twins_play_alike(moves, seed, first):
    whole = sq.Chain(moves, moves[0][0])
    for chain in (whole, whole.given([*whole.endings()][-1])):
        if chain.steps.mean() < 50:
            expected = chain.simulate(40, seed, first_trial=first, per_game=True, **SPEC)
            for _ in each_path():
                assert chain.simulate(40, seed, first_trial=first, per_game=True) == expected
                assert chain.simulate(40, seed, first_trial=first)._totals == expected._totals
                assert chain.replay(seed, first) == chain.replay(seed, first, **SPEC)


@pytest.mark.parametrize("moves", [1, 2, 3, 4, 5, 9, 10, 28])
def test_any_number_of_moves(moves):
    chain = sq.Chain.from_matrix(chains.tangle(60, moves, ending=0.9), cost=range(61))
    expected = chain.simulate(1, 3, per_game=True, **SPEC)
    alone = sum(chain.simulate(1, 3, first_trial=trial, per_game=True) for trial in range(150))
    for _ in each_path():
        assert chain.simulate(1, 3, per_game=True) == expected
        assert chain.simulate(150, 3, per_game=True) == alone


def test_a_board_and_a_biased_gambler_play_their_own_games(backend):
    board, how = sq.Board([0.5, 1, "1/3"]), {"per_game": True, "backend": backend}
    assert (
        board.chain().simulate(99, 5, **how).lengths + 1 == board.simulate(99, 5, **how).lengths
    ).all()
    assert [level + 1 for level in board.chain().replay(5)] == [*board.replay(5)[1:]]
    for game in (sq.Gambler(5, 10, 0.45), sq.Gambler(5, 10, 0.45, 7)):
        run, own = game.chain().simulate(99, 5, **how), game.simulate(99, 5, **how)
        assert (run.lengths == own.lengths).all()
        assert [*run.outcomes] == [sq.Outcome(each).name.lower() for each in own.outcomes]


@pytest.mark.parametrize("shift", [-1, 0, 1])
def test_a_sum_that_is_on_a_half_or_a_hair_from_it(shift, backend):
    """The threshold is of the exact sum of the chances, and halves round up."""
    total = (stream.block(1, 0, 0)[0] + Fraction(1, 2)) / 2**32 + Fraction(shift, 10**40)
    moves = [(0, "never", 0), (0, "a", total / 3), (0, "b", 2 * total / 3), (0, "c", 1 - total)]
    expected = ("c" if shift < 0 else "b",)
    assert sq.Chain(moves, moves[0][0]).replay(1, backend=backend) == expected
    halved = [(*move[:2], move[2] / 2) for move in moves] + [(0, "other", 0.5)]
    given_it = sq.Chain(halved + [(state, "end", 1) for state in "abc"]).given("end")
    assert given_it.replay(1, backend=backend)[:1] == expected


@pytest.mark.parametrize(
    "costs",
    [
        [2, 2, 2],
        [0, 0, 0],
        [0.1, 0.2, 0.7],
        [math.pi, 1e-7, 1e9],
        [2**30 - 1, 1, 2**30],
        ["1/3", "1/7", 1e-300],
    ],
)
def test_costs_add_up_exactly_however_the_run_is_split(costs):
    ladder, trials = sq.Ladder([0.9, 0.6, 0.3], "down", costs), 70_000
    whole = ladder.simulate(trials, 1, per_game=True, threads=1)
    with ThreadPoolExecutor(2) as pool:
        rest = ladder.simulate(trials - 11, 1, first_trial=11, per_game=True, executor=pool)
    assert ladder.simulate(11, 1, per_game=True, **SPEC) + rest == whole
    assert ladder.simulate(trials, 1, threads=2)._totals == whole._totals
    paid = [
        sum(Fraction(str(costs[at])) for at in (0, *ladder.replay(1, t)[:-1])) for t in range(11)
    ]
    assert np.allclose(whole.costs[:11], np.array(paid, float), rtol=1e-15, atol=0)
    assert ladder.simulate(11, 1).total_cost == float(sum(paid))
    assert whole.mean_cost().value == pytest.approx(whole.costs.mean(), rel=1e-12)


def test_digits_are_narrowed_where_a_score_could_wrap_round():
    ladder = sq.Ladder([0.9, 0.6, 0.3], "down", [10**9, 7, 1])
    player = ladder._prepared("fast")[0]
    narrow = player.by_digits(player.walks_for(7)[0], 7, 1, range(500), int, {})
    assert narrow == ladder.simulate(500, 1)._totals
    assert len(player.walks) == 1 < len(player.walks_for(_players.DIGIT_BITS - 1)[0])


@pytest.mark.parametrize(
    "rules", [([0.62] * 20, "bottom"), ([0.4] * 20, "down"), ([1, 1, 1e-4], "bottom")]
)
def test_a_few_long_games_are_played_in_stretches(rules):
    ladder = sq.Ladder(*rules, cost=10**9, fail_cost=1)
    replays = [ladder.replay(2, trial) for trial in range(3)]
    falls = [sum(b <= a for a, b in zip((0, *levels), levels, strict=False)) for levels in replays]
    for _ in each_path():
        run = ladder.simulate(3, 2, per_game=True)
        assert [*run.lengths] == [*map(len, replays)]
        assert [*run.costs - 10**9 * run.lengths] == falls


def test_many_endings_and_none_to_play(backend):
    run = sq.Chain([("wheel", prize, "1/40", prize) for prize in range(40)]).simulate(
        300, 1, per_game=True, backend=backend
    )
    assert [*run.outcomes] == [*run.costs]
    assert [*run.endings.values()] == np.bincount(run.costs, minlength=40).tolist()
    over = sq.Ladder([0.5], start=1).simulate(7, backend=backend)
    assert (over.endings, over.total_steps, over.mean_cost()) == ({1: 7}, 0, (0, 0, 0))


@pytest.mark.programs
def test_other_processes():
    chain = sq.Chain(RELEASE).given("dropped")
    with ProcessPoolExecutor(1) as pool:
        assert chain.simulate(99, 1, executor=pool, per_game=True) == chain.simulate(
            99, 1, per_game=True
        )


def test_refusals(backend):
    for ladder in (sq.Ladder([0.5, 1e-10], "stay"), sq.Ladder([0.5, 1e-10])):
        with pytest.raises(sq.InputError, match=r"every way from state \d .* 2\^-32"):
            ladder.simulate(1, backend=backend)
    with pytest.raises(sq.LimitError, match=r"about 6.1e\+18 draws"):
        sq.Ladder([0.4] * 100, "down").simulate(1, backend=backend)
    with pytest.raises(sq.NotKeptError):
        _ = sq.Chain(RELEASE).simulate(1, backend=backend).costs
