"""Every way to solve a chain, on chains with the shapes that pick it, or forced on small ones."""

import _thread
import contextlib
import math
import operator
import signal
from fractions import Fraction
from functools import partial
from unittest import mock

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.linalg import spsolve

import squareone as sq
from squareone._model.twins import SOLVING
from squareone._support.budget import Unproven
from squareone.fast import chain as fast
from squareone.fast.chain import phase_type
from squareone.fast.linear import choice, solver
from tests import chains
from tests.chains import assert_close, figures, forced, structured_moves
from tests.support import close, each_path, reaches, slow_examples

SPEC = {"backend": "reference"}
few_examples = settings(max_examples=max(settings().max_examples // 25, 3))


def with_its_bound(question, *arguments):
    """The twin tells the bound only if it is past the tolerance."""
    with mock.patch.object(solver, "TOLERANCE", -1), pytest.raises(Unproven) as raised:
        question(*arguments)
    return raised.value.answer, raised.value.error


def rooms(count, size, rare, last_cost=1):
    """All of a room's states lead to each other. Each leaves with a rare chance, for the next."""
    inner = (1 - Fraction(rare)) / size
    moves = [
        ((k, a), (k, b), inner, 1) for k in range(count) for a in range(size) for b in range(size)
    ]
    moves += [((k, a), (k + 1, a), rare, last_cost) for k in range(count) for a in range(size)]
    return sq.Chain(moves)


def heavy_room(weight):
    ways = [(a, b, weight * (1 + a * b % 3), a % 2) for a, b in chains.room(7)]
    ways += [(0, "end", 1, 10**40), (3, "end", 1, 10**40)]
    totals = [sum(w for at, _, w, _ in ways if at == a) for a in range(7)]
    return [(a, to, Fraction(w, totals[a]), cost) for a, to, w, cost in ways]


@reaches(
    "solver: one state",
    "elimination: no core",
    "elimination: a link is moved to the front",
    "solver: a repeated component",
    "structure: weights",
    "elimination: a tiny core",
    "choice: a core that is not tiny",
    "choice: a small core",
    "symbolic: fronts are merged",
    "numeric: extended numbers",
    "numeric: floats",
    "numeric: an estimated error",
    "numeric: an underflow is possible",
    "refinement: proven",
    "refinement: a witness",
    "excursions: plain",
    "excursions: transposed",
    "choice: a later method",
    "variance: with no doubles",
    "variance: as in the reference",
    "variance: by components",
    "variance: by moments",
)
@pytest.mark.slow
@slow_examples
@given(structured_moves())
@example([("a", "a", 0.5, 1), ("a", 0, 0.5, 1), *heavy_room(1)])
@example(heavy_room(10**30))
@example([(0, 0, 0.5), (0, 1, 0.4999999999)])
@example([(a, to, 0.5) for a in range(4) for to in (a ^ 1, a + 2)])
@example(
    [
        (a, to, p)
        for a in range(6)
        for to, p in [
            (a // 3 * 3 + (a + 1) % 3, 0.125 + a // 3 / 2),
            (a // 3 * 3 + (a + 2) % 3, 0.625 - a // 3 / 2),
            (a + 3, 0.25),
        ]
    ]
)
@example([*heavy_room(1), ("end", "a", 0.5, 10**12), ("end", "b", 0.5, 10**12 + 0.1)])
@example(heavy_room(10**290))
@example([(0, "end", 0.5), *((a, b, "1/15" if a else "1/30") for a, b in chains.room(16))])
@example([(0, "end", 0.25), *((a, b, 0.25) for a, b in chains.torus(16)[1:])])
def test_every_method_against_the_reference(moves):
    chain = sq.Chain(moves)
    ending = [*chain.endings()][-1]
    expected, given_it = figures(chain, **SPEC), chain.given(ending).cost.mean(**SPEC)
    for way in choice.WAYS:
        chain = forced(sq.Chain(moves), way)
        assert_close(figures(chain), expected)
        assert close(chain.given(ending).cost.mean(), given_it, 1e-12)


@pytest.mark.slow
@slow_examples
@given(structured_moves(), st.sampled_from(["auto", "doubles", *choice.WAYS["auto"][:3]]))
def test_no_answer_is_further_off_than_its_bound(moves, way):
    chain = forced(sq.Chain(moves), way)
    model, rewards = chain._solving.fast, chain._solving.costs.fast
    for question, exact in [(fast.mean, chain.cost.mean), (fast.variance, chain.cost.var)]:
        answer, error = with_its_bound(
            question, model.moves, rewards, fast.Solver(model.moves, SOLVING, way)
        )
        assert error > 0.1 or close(answer, exact(**SPEC), error / (1 - error) + 3e-16)


@st.composite
def matrices(draw):
    chances = draw(st.sampled_from([None, [0.4, 0.1, 0.3, 0.2], [0.97, 0.01, 0.01, 0.01]]))
    return draw(
        st.builds(chains.grid, st.integers(3, 60), st.integers(10, 60), chances=st.just(chances))
        | st.builds(chains.grid, *[st.integers(4, 12)] * 3)
        | st.builds(chains.tangle, st.integers(50, 1000), st.integers(2, 30), st.integers(0, 9))
    )


def hubs(size):
    """A grid whose every state also leads to two hubs and back."""
    matrix, states = chains.grid(size, size).toarray(), size * size
    matrix[:states, [1, 2]] += 0.1
    matrix[[1, 2], :states] += 0.1
    return sparse.csr_array(matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1))


@reaches(
    "numeric: panels of 8",
    "numeric: panels of 16",
    "numeric: panels of 32",
    "ordering: a hub",
    "ordering: twins",
)
@pytest.mark.slow
@few_examples
@given(matrices())
@example(chains.grid(40, 40))
@example(chains.tangle(650, 100))
@example(chains.tangle(150, 40))
@example(hubs(20))
def test_large_fronts_against_extended_numbers_and_scipy(matrix):
    size, costs = matrix.shape[0] - 1, np.arange(matrix.shape[0])[::-1] % 7 / 10
    expected = figures(forced(sq.Chain.from_matrix(matrix, 0, costs), "extended"))
    for _ in each_path():
        assert_close(
            figures(forced(sq.Chain.from_matrix(matrix, 0, costs), "doubles")), expected, 1e-13
        )
    means = spsolve((sparse.identity(size) - matrix[:size, :size]).tocsc(), np.ones(size))
    assert close(expected["steps", "mean"], means[0], 1e-9)


CONNECTED = st.builds(chains.grid, *[st.integers(7, 10)] * 3) | st.builds(
    chains.repairs, st.integers(9, 11), st.just(5), st.sampled_from([0.001, 0.2])
)
CONNECTED |= st.builds(
    chains.tangle, st.integers(300, 600), st.integers(3, 40), st.integers(0, 9), st.just(0.1)
)


@reaches("iteration: long rows", "choice: excursions")
@pytest.mark.slow
@few_examples
@given(CONNECTED, st.sampled_from([1, 1e-4, 1e-12, 1e-200]))
@example(sparse.csr_array(chains.dense(200)), 1)
@example(chains.tangle(600, 4, ending=0.1), 1e-30)
@example(chains.grid(9, 9, 9, chances=[0.3, 0.01, 0.3, 0.01, 0.37, 0.01]), 1)
def test_iteration_alone_against_extended_numbers(matrix, rare):
    """Half of the last moves go to a second ending, and costs are 0 in most states."""
    matrix, size = chains.seldom(matrix, rare).tolil(), matrix.shape[0]
    matrix.resize(size + 1, size + 1)
    matrix[1::2, size], matrix[1::2, size - 1] = matrix[1::2, size - 1].toarray(), 0
    costs = np.append(np.arange(size - 1) % 7 == 0, [0, 0]) / 10

    def answers(way):
        chain = forced(sq.Chain.from_matrix(matrix, 0, costs), way)
        return figures(chain) | {"given": chain.given([*chain.endings()][-1]).cost.mean()}

    expected = answers("extended")
    for _ in each_path():
        assert_close(answers("auto"), expected)
    for way in ["excursions"] + ["iteration"] * (expected["steps", "mean"] < 1e7):
        moves = sq.Chain.from_matrix(matrix, 0)._solving.fast.moves
        alone = fast.Solver(moves, SOLVING._replace(doubles=0), way)  # no room for any factors
        assert close(fast.mean(moves, fast.Rewards(None), alone), expected["steps", "mean"], 1e-12)


@reaches("iteration: out of patience", "choice: elimination")
@pytest.mark.slow
@settings(max_examples=2)
@given(st.integers(150, 200), st.sampled_from([1e-25, 1e-100]))
def test_what_iteration_cannot_prove_goes_to_elimination(size, rare):
    """Play seldom gets from one room to the other, so no state is a home for both."""
    room = chains.dense(size, rare)[:size, :size]
    matrix = sparse.block_diag([room, room, [[0]]]).tolil()
    matrix[0, size] = matrix[size, 0] = matrix[size + 1, 2 * size] = rare
    matrix[1, 2 * size] = 1e-3
    expected = figures(forced(sq.Chain.from_matrix(matrix, size, normalize=True), "extended"))
    assert_close(figures(sq.Chain.from_matrix(matrix, size, normalize=True)), expected)
    assert sq.Chain.from_matrix(chains.grid(90, 90), 0).endings() == {8100: 1}


@reaches("choice: packed factors")
@few_examples
@given(st.integers(70, 80))
def test_factors_that_take_much_of_the_memory_are_kept_as_floats(side):
    found, expected = (
        forced(sq.Chain.from_matrix(chains.grid(side, side), 0), "auto", budget).visits()
        for budget in (SOLVING._replace(doubles=80 * side**2), SOLVING)
    )
    assert_close(found, expected)


@pytest.mark.heavy
def test_a_large_random_chain_is_solved_and_simulated_given_its_ending():
    matrix = chains.tangle(30_000, 4, ending=0.1)
    chain = sq.Chain.from_matrix(matrix, 0)
    means = np.array([row["steps"] for row in chain.table()])
    assert np.allclose(means[:-1], 1 + (matrix @ means)[:-1], rtol=1e-12, atol=0)
    assert close(sum(chain.visits().values()), means[0], 1e-12)
    assert chain.given(30_000).replay(1) == chain.replay(1)


@pytest.mark.heavy
def test_a_long_strip_beside_a_room_is_not_left_to_an_estimate():
    """A wide front must not hide the roundings that add up along the strip."""
    strip = chains.seldom(chains.grid(9000, 3, chances=[0.2501, 0.2499, 0.25, 0.25]), 0).tolil()
    strip[:300, :300] = strip[:300, :300].toarray() + 1 / 300
    strip.resize(27_002, 27_002)
    strip[0, 27_000], strip[26_999, 27_001] = 1e-20, 1e-20
    found, expected = (
        forced(sq.Chain.from_matrix(strip, 0, normalize=True), way).endings()
        for way in ("auto", "extended")
    )
    assert_close(found, expected, 1e-13)


def test_work_that_ctrl_c_stops_is_not_charged():
    moves = sq.Chain.from_matrix(chains.tangle(900, 9), 0)._solving.fast.moves
    ask = partial(
        fast.mean, moves, fast.Rewards(None), once := fast.Solver(moves, SOLVING, "doubles")
    )
    with pytest.raises(KeyboardInterrupt):
        list(map(operator.call, [_thread.interrupt_main, ask]))
    assert once.work < 10**4 < ask() * once.work


def test_a_large_solver_is_kept_only_from_the_second_question_on():
    large, small = (sq.Chain.from_matrix(chains.grid(side, side), 0) for side in (170, 20))
    first, _ = large.steps.mean(), small.steps.mean()
    assert (large._solving.fast.solver, small._solving.fast.solver is None) == (None, False)
    assert large.steps.mean() == first
    assert large._solving.fast.solver.size > 10**6


@few_examples
@given(matrices(), st.sampled_from([1e-14, 1e-40]), st.booleans())
@example(sparse.csr_array(np.full((501, 501), 1 / 501)), 1e-30, False)
@example(chains.grid(4, 2000, chances=[0.25, 0.25, 0.2499, 0.2501]), 1e-30, True)
@pytest.mark.slow
def test_the_estimate_for_doubles_where_play_seldom_ends(matrix, rare, one_exit):
    size = matrix.shape[0] - 1
    leaks = matrix[:size, [size]].toarray().ravel()
    exits = rare * (np.arange(size) == size - 1 if one_exit else np.ones(size))
    matrix = sparse.hstack([matrix[:size, :size] + sparse.diags(leaks), exits[:, None]])
    chain = sq.Chain.from_matrix(sparse.vstack([matrix, np.zeros((1, size + 1))]))
    moves, steps = chain._solving.fast.moves, fast.Rewards(None)
    if not fast.traps(moves):
        ways = [fast.Solver(moves, SOLVING, way) for way in ("doubles", "extended")]
        for question in (lambda s: fast.to_come(moves, steps, s), lambda s: fast.visits(moves, s)):
            found, error = with_its_bound(question, ways[0])
            if error < 1:
                assert_close(found, question(ways[1]), error + 3e-16)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("count", "size", "rare", "last_cost"),
    [
        (1, 400, "1e-30", 5 * 10**30),
        (1, 200, "1e-30", 5 * 10**50),
        (25, 100, "1e-40", 1),
        (300, 20, "1e-14", 10**20),
        (3, 60, "1e-6", 10**15),
    ],
)
def test_the_variance_of_rooms_in_a_row(count, size, rare, last_cost):
    """Each room takes a geometric number of moves."""
    cost, p = rooms(count, size, rare, last_cost).cost, Fraction(rare)
    assert close(cost.mean(), count * (last_cost + (1 - p) / p), 1e-12)
    assert close(cost.var(), count * (1 - p) / p**2, 1e-12)


@pytest.mark.heavy
@pytest.mark.parametrize("up", [0.2, 0.1])
def test_errors_do_not_add_up_across_components(up):
    """Each stage is a walk on a cylinder, left at the top. With 0.1 that takes 1e35 steps."""
    stages, height, around = 300, 60, 10
    state = np.arange(stages * height * around)
    level, side = state // around % height, state % around
    onward = [state + around, np.where(level, state - around, state)]
    onward += [state - side + (side + step) % around for step in (1, -1)]
    onward[0] = np.minimum(onward[0], len(state))
    chain = sq.Chain.from_matrix(chains.matrix(onward, [up, round(0.5 - up, 9), 0.25, 0.25]))
    climbs = [Fraction(0)]
    for _ in range(height):
        climbs.append((1 + (Fraction(1, 2) - Fraction(str(up))) * climbs[-1]) / Fraction(str(up)))
    assert close(math.fsum([*chain.visits().values()][-around:]) * up, 1, 2e-13)
    assert close(chain.steps.mean(), stages * sum(climbs), 2e-13)


@pytest.mark.heavy
def test_a_long_drift_has_a_variance_far_below_its_square():
    levels = 200_000
    chain = sq.Chain.from_matrix(chains.ladder(levels, 0.9, 1))
    assert close(chain.steps.var(), sq.Ladder([0.9] * levels, "down").steps.var(), 1e-13)


def test_an_answer_that_nothing_can_prove_says_so():
    """Forks of nearly equal cost, on a chain that is too large for the reference."""
    forks = [(k, k + 1, 0.5, cost) for k in range(9000) for cost in (10**9, 10**9 + 0.1)]
    with pytest.warns(sq.ApproximationWarning, match="may be off by a share of") as caught:
        found = sq.Chain(forks).cost.var()
    assert close(found, 9000 / 400, float(str(caught[0].message).split("share of ")[1][:5]))
    assert close(sq.Chain(forks[:20]).cost.var(), 10 / 400, 1e-15)


def test_costs_that_differ_past_the_digits_of_an_extended_number():
    assert sq.Chain([(0, 1, 0.5, 10**30), (0, 1, 0.5, 10**30 + 1)]).cost.var() == 0.25


def test_doubles_that_underflow_are_refused_if_extended_numbers_are_past_the_limit():
    chain = forced(rooms(1, 60, "1e-400"), "doubles", SOLVING._replace(work=10**6))
    with pytest.raises(sq.LimitError, match="solving this chain would take"):
        chain.endings()


def test_the_reference_has_the_digits_for_a_huge_cost():
    chain = sq.Chain([(0, 1, 1, 1e299), (1, 2, 0.5, 0), (1, 2, 0.5, 0.1)])
    assert chain.cost.var(**SPEC) == chain.cost.var() == 0.0025


def test_a_well_whose_ways_out_underflow_only_as_products():
    """From the middle row, either ending is 6 moves of about 1e-60 away."""

    def rule(state):
        if isinstance(state, str):
            return []
        row, place = state
        around = [((row, (place + step) % 8), 1) for step in (1, -1)]
        up = ("up", 3e-60) if row == 5 else ((row + 1, place), 1 if row < 0 else 1e-60)
        down = ("down", 1e-60) if row == -5 else ((row - 1, place), 1 if row > 0 else 1e-60)
        return [*around, up, down]

    chain = forced(sq.Chain.from_rule((0, 0), rule, normalize=True), "doubles")
    assert close(chain.endings()["up"], 0.75, 1e-12)


@contextlib.contextmanager
def ticking(handler):
    """Signals as fast as they can be handled, so that one is waiting at every check for them."""
    before = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 1e-4, 1e-4)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it has no timer")
def test_a_signal_handler_that_clears_the_flags_of_underflow():
    drift = chains.grid(30, 30, chances=[1e-20, 0.5, 1e-20, 0.5]).tolil()
    drift.resize(902, 902)
    drift[899, 900], drift[899, 901] = 1e-20, 1e-20
    expected = forced(sq.Chain.from_matrix(drift), "extended").given(901).steps.mean()
    with ticking(lambda *_: np.ones(2) * 2):
        found = {sq.Chain.from_matrix(drift).given(901).steps.mean() for _ in range(10)}
    assert all(close(mean, expected, 1e-12) for mean in found)
    assert close(expected, 59, 1e-12)


@pytest.mark.parametrize("job", ["sparse", "doubles", "iteration", "ticks", "powers"])
def test_ctrl_c(job):
    """The signal is waiting as the compiled code starts, and no Python runs in between."""
    path = sq.Ladder([0.5] * (120 if job == "powers" else 5000), "down")
    chain = sq.Chain.from_matrix(chains.grid(30, 30)) if job in ("doubles", "iteration") else path
    moves, point = chain._solving.fast.moves, np.array([10**6])
    budget = SOLVING._replace(is_worth_threads=math.isinf)
    work = partial(fast.Solver, moves, SOLVING)
    if job in ("doubles", "iteration"):
        work = partial(fast.mean, moves, fast.Rewards(None), fast.Solver(moves, budget, job))
    if job in ("ticks", "powers"):
        work = partial(
            phase_type.chances, moves, fast.Rewards(None), point, "sf", np.zeros(1), SOLVING
        )
    with pytest.raises(KeyboardInterrupt) as raised:
        list(map(operator.call, [_thread.interrupt_main, work]))
    assert str(raised.traceback[-1].path).endswith(".pyx")


FLOATS = st.floats(1e-290, 1e299) | st.integers(-960, 990).map(lambda k: math.ldexp(1, k))
FLOATS |= st.builds(round, st.floats(1, 1000), st.integers(0, 17))


@reaches("decimals: spelled out")
@given(FLOATS)
@example(2.0**-25)
@example(1e23)
@example(0.5 + 2.0**-17)  # its two nearest decimals of 16 places are equally near
@example(0.5 + 3 * 2.0**-17)
def test_a_float_is_its_shortest_decimal_to_many_more_digits(near):
    """Two ways to the end differ only by the float against the decimal, 1e9 times over."""
    gap = Fraction(repr(near)) / 10**9
    parts = sq.Chain([(0, 1, 0.5, near), (0, 1, 0.5, Fraction(repr(near)) - gap)])._solving
    arguments = parts.fast.moves, parts.costs.fast, fast.Solver(parts.fast.moves, SOLVING)
    assert close(with_its_bound(fast.standard_deviation, *arguments)[0], gap / 2, 1e-12)
