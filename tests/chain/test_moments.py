"""A chain's endings, visits and moments: both twins, a third opinion, and shapes that cancel."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import squareone as sq
from squareone import testing
from tests import chains
from tests.chains import RELEASE, any_moves, assert_close, figures, solvable_moves
from tests.oracles import solve_chain
from tests.support import close, names_in, slow_examples

BOUND = 1e-12
INF = math.inf


def test_the_worked_example(backend):
    chain = sq.Chain(RELEASE)
    assert chain.endings(exact=True) == {"shipped": Fraction(14, 15), "dropped": Fraction(1, 15)}
    assert chain.steps.mean(exact=True) == Fraction(76, 27)
    assert chain.cost.mean(exact=True) == Fraction(440, 27)
    assert chain.visits(exact=True) == {"build": Fraction(40, 27), "test": Fraction(4, 3)}
    assert chain.states == ("build", "test", "shipped", "dropped")
    assert_close(figures(chain, backend=backend), figures(chain, exact=True), 1e-15)


@slow_examples
@given(solvable_moves())
def test_the_spec_against_gauss_jordan(moves):
    chain, rows, gains = sq.Chain(moves, moves[0][0]), {}, {}
    for source, target, chance, cost in moves:
        row = rows.setdefault(source, {})
        row[target] = row.get(target, 0) + chance
        gains[source] = gains.get(source, 0) + chance * cost
    means = solve_chain(rows, gains.get)
    squares = solve_chain(
        rows,
        lambda at: sum(p * c * (c + 2 * means.get(to, 0)) for s, to, p, c in moves if s == at),
    )
    start = chain.start
    assert chain.cost.mean(exact=True) == means[start]
    assert chain.cost.var(exact=True) == squares[start] - means[start] ** 2
    for state, visits in chain.visits(exact=True).items():
        assert visits == solve_chain(rows, lambda at, state=state: Fraction(at == state))[start]
    for ending, chance in chain.endings(exact=True).items():
        assert chance == solve_chain(rows, lambda at, end=ending: rows[at].get(end, 0))[start]


@slow_examples
@pytest.mark.slow
@given(any_moves(most=6))
def test_floats_against_fractions(moves):
    chain = sq.Chain(moves, moves[0][0])
    for each in (chain, *map(chain.given, chain.endings(exact=True))):
        exact = figures(each, exact=True)
        for backend in ("fast", "reference"):
            assert_close(figures(each, backend=backend), exact)
            for total in (each.steps, each.cost):
                ends = zip(total.support(backend=backend), total.support(exact=True), strict=True)
                assert all(close(*pair, 1e-15) for pair in ends)


@slow_examples
@given(testing.chains(6) | testing.ladders(4))
def test_the_games_of_each_ending_make_up_all(chain):
    parts = [(p, chain.given(ending)) for ending, p in chain.endings(exact=True).items()]
    assert sum(p * part.cost.mean(exact=True) for p, part in parts) == chain.cost.mean(exact=True)
    assert sum(p * part.steps.pmf(3, exact=True) for p, part in parts) == chain.steps.pmf(
        3, exact=True
    )


@slow_examples
@given(st.lists(st.fractions("1/99", 1, max_denominator=99), max_size=8))
def test_a_board_is_a_ladder(chances):
    board = sq.Board(chances)
    ladder = board.chain()
    assert ladder.steps.mean(exact=True) + 1 == board.expected_turns(exact=True)
    assert ladder.steps.var(exact=True) == board.variance(exact=True)
    assert ladder.steps.cdf(11, exact=True) == board.cdf(12, exact=True)


@slow_examples
@given(
    st.integers(0, 9),
    st.integers(0, 9),
    st.fractions(0, 1, max_denominator=9),
    st.none() | st.integers(0, 12),
)
def test_a_gambler_is_a_chain(stake, ahead, p, max_bets):
    game = sq.Gambler(stake, stake + ahead, p, max_bets)
    chain, odds = game.chain(), game.odds(exact=True)
    expected = {name: getattr(odds, name) for name in ("win", "lose", "timeout")}
    assert chain.endings(exact=True) == {name: p for name, p in expected.items() if p}
    assert chain.steps.mean(exact=True) == odds.expected_bets
    assert chain.steps.var(exact=True) == game.bets.var(exact=True)
    assert [*chain.steps.pmf(range(9), exact=True)] == [*game.bets.pmf(range(9), exact=True)]


@pytest.mark.parametrize(
    "deck", [(9, 3, 1, 3), (4, 3, 1, 3), (5, 2, 0, 2), (20, 6, 2, 4), (1, 1, 0, 1)]
)
def test_a_promo_is_a_chain(deck):
    game = sq.Promo(*deck)
    chain = game.chain()
    assert chain.endings(exact=True)["win"] == game.odds(exact=True).win
    assert chain.steps.support() == game.moves.support()
    assert [*chain.steps.pmf(range(21), exact=True)] == [*game.moves.pmf(range(21), exact=True)]


@pytest.mark.parametrize(
    "game",
    [sq.Gambler(5, 10**18), sq.Gambler(5, 10**4, max_bets=10**6), sq.Promo(10**6, 10**5, 1, 10**4)],
)
def test_a_game_too_large_for_a_chain(game):
    with pytest.raises(sq.LimitError, match="the chain of"):
        game.chain()


def test_given_a_win_or_a_loss(backend):
    chain = sq.Gambler(25, 30, 0.495).chain()
    means = [chain.given(ending).steps.mean(backend=backend) for ending in ("win", "lose")]
    assert [round(mean, 5) for mean in means] == [90.74784, 289.89289]


@pytest.mark.parametrize(
    ("levels", "p", "drop"),
    [(100, 0.4, 1), (1000, 0.7, 3), (1000, 0.99, 1000), (400, 0.1, 1), (3000, 0.4999, 1)],
)
def test_ladders_where_subtracting_fails(levels, p, drop):
    falls = np.maximum(np.arange(levels) - drop, 0)
    spec, chain = (
        sq.Ladder([p] * levels, falls),
        sq.Chain.from_matrix(chains.ladder(levels, p, drop)),
    )
    assert_close(figures(chain), figures(spec, backend="reference"), 1e-14)
    assert close(chain.steps.std(), spec.steps.std(backend="reference"), 1e-14)


@pytest.mark.heavy
@pytest.mark.parametrize(("p", "drop"), [(0.4999, 1), (0.9999, 10**5), (0.6, 1), (0.7499, 3)])
def test_roundings_do_not_add_up_over_many_levels(p, drop):
    levels = 10**5
    spec = sq.Ladder([p] * levels, np.maximum(np.arange(levels) - drop, 0))
    exact = spec.steps.mean(backend="reference")
    assert close(sq.Chain.from_matrix(chains.ladder(levels, p, drop)).steps.mean(), exact, 1e-14)
    assert close(spec.steps.mean(), exact, 1e-14)


@pytest.mark.parametrize("width", [1, 6])
def test_a_well_whose_ways_out_both_underflow(width):
    """From the middle, each end takes some 1e-700 of the attempts. One is 9 times as likely."""

    def rule(state):
        if isinstance(state, str):
            return []
        place, side = state
        out, back = ("1e-7", "0.4999999") if place else ("0.25", "0.25")
        ways = [(1, out), (-1, back)] if place >= 0 else [(-1, out), (1, back)]
        moves = [((place + step, side), p) for step, p in ways]
        if abs(place) == 105:
            moves[0:1] = [("right", out)] if place > 0 else [("left", "9e-7")]
            moves[1] = moves[1][0], back if place > 0 else "0.4999991"
        return [*moves, *(((place, (side + step) % width), 0.25) for step in (1, -1))]

    chain = sq.Chain.from_rule((0, 0), rule)
    assert_close(chain.endings(), chain.endings(backend="reference"))
    assert chain.endings()["left"] == pytest.approx(0.9, abs=1e-5)
    assert chain.steps.mean() == chain.given("left").steps.mean() == INF


def test_a_front_that_underflows_is_done_again():
    """Against the drift, a corner has a chance far below 1e-308, yet the games that end there
    have a mean."""
    side, against = 30, 1e-20

    def rule(state):
        if isinstance(state, str):
            return []
        x, y = state
        up = "far" if x + y == 2 * side else (min(x + 1, side), y)
        down = "near" if x + y == 0 else (max(x - 1, 0), y)
        ways = [(up, against), ((x, min(y + 1, side)), against), ((x, max(y - 1, 0)), 0.5)]
        return [*ways, (down, 0.5)]

    far = sq.Chain.from_rule((0, 0), rule).given("far")
    assert close(far.steps.mean(), far.steps.mean(backend="reference"), BOUND)


@pytest.mark.parametrize("rare", ["1e-5", "1e-12", "1e-40", "1e-200"])
def test_a_variance_far_below_the_square_of_the_mean(rare, backend):
    """Forks of equal length have no variance, however their means are rounded."""
    p, moves = Fraction(rare), []
    for stage in range(50):
        moves += [(stage, (stage, 0), "1/3", 0.1), (stage, (stage, 1), "2/3", 0.7)]
        moves += [((stage, 0), stage + 1, 1, 0.9), ((stage, 1), stage + 1, 1, 0.3)]
    assert sq.Chain(moves, moves[0][0]).cost.var(backend=backend) == 0
    chain = sq.Chain([*moves, (50, "end", 1 - p, 1), (50, 50, p, 1)])
    for total in (chain.steps, chain.cost):
        assert close(total.var(backend=backend), p / (1 - p) ** 2, BOUND)


def test_a_trap(backend):
    moves = [("a", "end", 0.25, 1), ("a", "b", 0.75, 2), ("b", "c", 1, 0), ("c", "b", 1, 0)]
    chain, how = sq.Chain(moves, moves[0][0]), {"backend": backend}
    assert chain.endings(**how) == {"end": 0.25}
    assert chain.visits(**how) == {"a": 1, "b": INF, "c": INF}
    assert chain.steps.mean(**how) == chain.steps.var(**how) == chain.steps.std(exact=True) == INF
    assert (chain.cost.mean(**how), chain.cost.var(**how)) == (1.75, 0.1875)  # its moves are free
    assert [row["steps"] for row in chain.table(**how)] == [INF, 0, INF, INF]
    assert chain.given("end").steps.mean(**how) == 1
    with pytest.raises(sq.InputError, match=r"for ever: no ending can be reached from state 'b'"):
        chain.simulate(5, **how)


def test_what_changes_nothing(backend):
    idle = [("test", "limbo", 0, 1e9), ("limbo", "limbo2", 1, math.pi), ("limbo2", "limbo", 1)]
    idle += [("shipped", "shipped", 1), ("dropped", "build", 0)]
    plain, padded = sq.Chain(RELEASE), sq.Chain(RELEASE + idle, endings=["shipped", "dropped"])
    assert figures(padded, backend=backend) == figures(plain, backend=backend)
    assert padded.cost.ppf(0.9, backend=backend) == plain.cost.ppf(0.9)
    assert padded.simulate(50, 1, backend=backend)._totals == plain.simulate(50, 1)._totals


def test_chances_near_one_in_all_are_taken_in_proportion(backend):
    thirds = sq.Chain([(0, end, 0.333333333) for end in "abc"])
    assert thirds.endings(exact=True)["a"] == Fraction(1, 3)
    assert thirds.endings(backend=backend)["a"] == 1 / 3
    assert sq.Chain([(0, 1, 1.0000000000000002)]).endings(backend=backend) == {1: 1}


@pytest.mark.heavy
def test_nothing_recurses():
    size = 30_000
    path = sq.Chain([(state, state + 1, 1) for state in range(size)])
    assert path.steps.mean() == path.steps.mean(backend="reference") == path.steps.median() == size
    assert path.steps.support(backend="reference") == (size, size)


@pytest.mark.heavy
def test_visits_that_no_double_holds_in_a_chain_too_well_connected_to_eliminate():
    size = 150_000
    matrix = chains.tangle(size, 4).tocoo()
    chances = np.where((matrix.col == 5) & (matrix.row != 5), 1e-320, matrix.data)
    matrix = chains.sparse.coo_array((chances, (matrix.row, matrix.col)), matrix.shape)
    chain = sq.Chain.from_matrix(matrix, 0, normalize=True)
    visits = chain.visits()
    assert 0 <= visits[5] < 1e-300
    assert close(math.fsum(visits.values()), chain.steps.mean(), 2e-12)
    assert chain.simulate(100, seed=1).endings == {size: 100}


@pytest.mark.parametrize("how", [{"exact": True}, {"backend": "reference"}])
@pytest.mark.heavy
def test_too_much_for_the_reference(how, monkeypatch):
    for name in ("exact", "reference"):
        monkeypatch.setitem(
            sq._support.limits.MAX_CHAIN_STEPS,
            name,
            sq._support.limits.MAX_CHAIN_STEPS[name] // 100,
        )
    with pytest.raises(sq.LimitError, match="solving this chain"):
        sq.Chain.from_matrix(chains.grid(30, 30)).steps.mean(**how)


def test_values_and_pickles():
    chain = sq.Chain([*RELEASE[:2], ("test", ("a", 1), "1/3", 1), ("test", None, "2/3", "1/7")])
    ladder = sq.Ladder([0.5, "1/3"], "down", [1, "1/3"], 2, 1)
    for game in (chain, chain.given(None), ladder, sq.Ladder([]), sq.Chain.from_matrix([[1]])):
        run = game.simulate(9, 1, per_game=True)
        copies = pickle.loads(data := pickle.dumps((game, run, game.cost)))
        assert copies == (game, run, game.cost)
        assert (hash(copies[0]), copies[1].total_cost) == (hash(game), run.total_cost)
        assert names_in(data) <= {"squareone", "builtins", "fractions"}
        assert "<table>" in game._repr_html_()
    assert chain != chain.given(None) != ladder
    with pytest.raises(AttributeError):
        chain.start = "test"
    with pytest.raises(sq.InputError, match="format 4; it needs a newer"):
        object.__new__(sq.Chain).__setstate__(chain.__getstate__() | {"format": 4})


def test_a_matrix_of_float32_is_told_how_to_add_up():
    matrix = np.array([[0.1, 0.9], [0, 1]], "f4")
    with pytest.raises(sq.InputError, match="pass normalize=True"):
        sq.Chain.from_matrix(matrix)
    mended = sq.Chain.from_matrix(matrix, normalize=True)
    assert mended.steps.mean() == pytest.approx(1 / 0.9)
