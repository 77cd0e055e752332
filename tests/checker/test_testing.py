import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import Phase, find, given, seed, settings
from hypothesis.strategies import just

import squareone as sq
from squareone import testing
from squareone._judge.boards import large_means
from squareone.testing._answers import _edge_boards
from tests.support import python, slow_examples


def mean(probabilities, turns=1):
    for p in probabilities:
        turns = turns / p + 1
    return turns


def textbook(stake, goal, p, max_bets):
    ratio = (1 - p) / p
    return stake / goal if p == 0.5 else (1 - ratio**stake) / (1 - ratio**goal)


def in_doubles(probabilities):
    return math.floor(mean(probabilities) + 0.5)


@pytest.mark.heavy
def test_right_functions_pass():
    calls = []

    def counted(board):
        calls.append(len(board))
        return mean(board)

    testing.check_expected_turns(counted, examples=99)
    drawn = calls[: -len([*_edge_boards(0), *large_means(0)])]
    assert (len(drawn), min(drawn), max(drawn)) == (99, 0, 999)
    calls.clear()
    testing.check_expected_turns(counted, strategy=testing.full_size_boards(), examples=9)
    assert calls == [999] * 9
    testing.check_rounded_turns(lambda board: sq.Board(board).rounded_turns(), examples=50)
    testing.check_rounded_turns(in_doubles, lenient_ties=True, strategy=testing.tied_boards())
    testing.check_gambler_odds(lambda *rules: sq.Gambler(*rules).odds(), examples=50)
    testing.check_promo_odds(lambda *deck: sq.Promo(*deck).odds(exact=True).win, examples=50)


def test_a_failure_shows_the_smallest_input():
    def skips_a_square(probabilities):
        return mean(probabilities[:2] + probabilities[3:])

    with pytest.raises(AssertionError) as caught:
        testing.check_expected_turns(skips_a_square)
    assert str(caught.value).startswith(
        "smallest failing input: skips_a_square([1.0, 1.0, 1.0])\nexpected 4.0, got 3.0"
    )


def test_ties_and_lane_boundaries_are_not_left_to_luck():
    with pytest.raises(AssertionError, match=r"the mean is \d+\.5"):
        testing.check_rounded_turns(in_doubles, examples=1)
    with pytest.raises(AssertionError, match=r"expected 65\.0, got 66\.0"):
        testing.check_expected_turns(lambda board: mean(board) + (len(board) == 64), examples=1)


@pytest.mark.programs
def test_a_seed_repeats_the_examples_of_a_program(tmp_path):
    code = """if True:
        from squareone import testing
        import squareone as sq
        for seed in (3, 4):
            seen = []
            odds = lambda *deck: seen.append(deck) or sq.Promo(*deck).odds()
            testing.check_promo_odds(odds, seed=seed, examples=30)
            print(seen)
    """
    first, again = (python(code, cwd=tmp_path).splitlines() for _ in range(2))
    assert first == again
    assert first[0] != first[1]


def test_a_batch_function_may_be_meant_for_one_layout():
    def contiguous(boards):
        assert boards.flags.c_contiguous
        return sq.expected_turns(boards)

    testing.check_batch(contiguous, layouts=["C", "offset"])
    with pytest.raises(AssertionError, match="layouts= can leave this one out"):
        testing.check_batch(contiguous)


def test_an_exact_mean_may_be_too_large_for_a_float():
    def exactly(probabilities):
        return mean(map(Fraction, probabilities))

    testing.check_expected_turns(exactly, strategy=just([1e-200, 1e-200]))


def test_the_tolerance_can_be_set():
    testing.check_expected_turns(lambda board: mean(board) * 1.000001, rel_tol=1e-5, examples=20)
    with pytest.raises(AssertionError, match=r"expected 1\.0, got 1\.000001"):
        testing.check_expected_turns(lambda board: mean(board) * 1.000001)


@pytest.mark.parametrize(
    ("check", "function", "message"),
    [
        (testing.check_rounded_turns, in_doubles, r"expected \d+ \(the mean is \d+\.5\), got"),
        (testing.check_expected_turns, lambda board: board[0], "but it raised IndexError"),
        (testing.check_expected_turns, lambda board: math.nan, "got nan"),
        (testing.check_expected_turns, lambda board: "1", "got '1'"),
        (testing.check_expected_turns, lambda board: 10**400, "got 1000"),
        (testing.check_rounded_turns, lambda board: np.ones(2), r"got array\(\[1"),
        (testing.check_gambler_odds, textbook, "expected win = "),
        (testing.check_gambler_odds, lambda *_: {"wins": 1}, "expected some of the keys"),
        (
            testing.check_promo_odds,
            lambda *_: {"expected_moves": 1},
            "expected expected_moves = 1.5",
        ),
    ],
)
def test_wrong_functions_fail(check, function, message):
    with pytest.raises(AssertionError, match=message):
        check(function)


@slow_examples
@given(testing.contest_boards() | testing.tied_boards() | testing.full_size_boards())
def test_contest_boards_are_legal_and_survive_as_floats(board):
    assert board.squares <= 1000
    assert board.expected_turns() <= 10**6
    assert all(Fraction(repr(float(p))) == p for p in board.probabilities)


def is_real(game):
    """Luck decides it, over more than one step."""
    if isinstance(game, sq.Board):
        return game.squares > 2 and min(game.probabilities) < 1
    if isinstance(game, sq.Chain):
        return game.steps.var() > 0
    if isinstance(game, sq.DecisionProcess):
        best = game.minimize("steps")
        return len(best.table()) > len(best.actions) and is_real(game.maximize("steps").chain)
    if isinstance(game, sq.Promo):
        return 0 < game.red_cards < game.cells - game.prizes
    nearer = min(game.stake, game.goal - game.stake)
    in_time = game.max_bets is None or game.max_bets > nearer
    return nearer > 0 and game.goal > 2 and 0.005 < game.p < 0.995 and in_time


@pytest.mark.parametrize(
    "name", [name for name in testing.__all__ if "check" not in name and name.islower()]
)
@pytest.mark.parametrize("number", [0, 1])
@pytest.mark.heavy
def test_most_examples_are_real_games(name, number):
    games = []

    @seed(number)
    @settings(max_examples=100, derandomize=False)
    @given(getattr(testing, name)())
    def collect(game):
        games.append(game)

    collect()
    assert sum(map(is_real, games)) >= 0.7 * len(games)


@pytest.mark.parametrize(
    "rare",
    [
        lambda game: game.stake == 0,
        lambda game: game.stake == game.goal,
        lambda game: game.p in (0, 1),
        lambda game: 0 < min(game.p, 1 - game.p) < 1e-6,
        lambda game: game.max_bets == 0,
    ],
)
@pytest.mark.heavy
def test_trivial_gamblers_still_come_up(rare):
    quickly = settings(max_examples=2000, phases=[Phase.generate])
    assert rare(find(testing.gamblers(), rare, settings=quickly))
