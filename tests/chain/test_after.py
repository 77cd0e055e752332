"""Where play is after n steps, and in the long run."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import squareone as sq
from squareone.reference.chain import after
from tests import chains
from tests.chains import EVEN_WEIGHTS, any_moves, assert_close
from tests.support import each_path, given_regimes, regime, slow_examples

OZ = [[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]]  # from Kemeny and Snell


def exact_matrix(moves, states):
    matrix = np.zeros((len(states),) * 2, object)
    for source, target, chance, _ in moves:
        if source in states and chance:
            matrix[states.index(source), states.index(target)] += chance
    return matrix + np.diag(1 - matrix.sum(1))


@st.composite
def periodic_moves(draw):
    """A start, and traps in which play goes round groups of states."""
    moves = [("start", "start", draw(st.integers(0, 1)))]
    for trap in range(draw(st.integers(1, 3))):
        period, width = draw(st.integers(1, 5)), draw(st.integers(1, 3))
        for phase in range(period):
            moves.append(("start", (trap, phase, 0), draw(st.integers(phase == 0, 3))))
            moves += [
                ((trap, phase, a), (trap, (phase + 1) % period, b), draw(EVEN_WEIGHTS))
                for a in range(width)
                for b in range(width)
            ]
    return moves


def test_the_weather_in_oz(backend):
    oz = sq.Chain.from_matrix(OZ, "rain", states=["rain", "nice", "snow"])
    assert oz.after(0, backend=backend) == {"rain": 1, "nice": 0, "snow": 0}
    assert oz.after(2, backend=backend) == {"rain": 0.4375, "nice": 0.1875, "snow": 0.375}
    shares = {"rain": 0.4, "nice": 0.2, "snow": 0.4}
    assert oz.long_run(backend=backend) == oz.after(10**100, backend=backend) == shares


@slow_examples
@given(any_moves(EVEN_WEIGHTS, most=4), st.integers(0, 60))
def test_the_spec_against_a_power_of_the_matrix(moves, steps):
    chain = sq.Chain(moves, 0)
    power = np.linalg.matrix_power(exact_matrix(moves, chain.states), steps)
    assert [*chain.after(steps, exact=True).values()] == [*power[0]]


@slow_examples
@given(any_moves(EVEN_WEIGHTS, most=5))
def test_the_long_run_is_the_limit_of_the_lazy_chain(moves):
    chain = sq.Chain(moves, 0)
    matrix, shares = exact_matrix(moves, chain.states), [*chain.long_run(exact=True).values()]
    assert [*(shares @ matrix)] == shares
    lazy = (matrix.astype(float) + np.eye(len(matrix))) / 2
    assert np.allclose(np.linalg.matrix_power(lazy, 2**24)[0], np.array(shares, float), 1e-6, 1e-9)


@slow_examples
@given(any_moves(most=6) | periodic_moves())
def test_the_long_run_in_floats(moves):
    chain = sq.Chain(moves, moves[0][0], normalize=True)
    for backend in ("fast", "reference"):
        assert_close(chain.long_run(backend=backend), chain.long_run(exact=True))


MANY = st.integers(10**3, 10**7) | st.sampled_from([10**17 + 1, 10**18, 7 * 10**19, 10**62 + 3])


def leaky(digits):
    """A room of three, each with its own rare way out."""
    inner = [(a, b, 10**digits * (1 + a * b)) for a in range(3) for b in range(3)]
    return [("door", 0, 1), *inner, *((a, f"out {a % 2}", a + 1) for a in range(3))]


@given_regimes(
    regime("after: steps", way=st.just("steps"), steps=st.integers(0, 300)),
    regime("powers: a square", "powers: unchanged", way=st.just("squares"), steps=MANY),
    regime("after: settled", moves=periodic_moves(), way=st.just("settling"), steps=MANY),
    regime("after: over", moves=chains.solvable_moves(), way=st.just("settling"), steps=MANY),
    regime(
        "after: drained",
        moves=st.integers(3, 12).map(leaky),
        way=st.just("settling"),
        steps=st.sampled_from([10**5, 10**3, 10**7]),
    ),
    moves=any_moves(most=6) | periodic_moves(),
    steps=st.integers(0, 100) | MANY,
    way=st.sampled_from(["auto", "squares", "settling"]),
)
def test_each_way_against_the_reference(moves, steps, way):
    chain = sq.Chain(moves, moves[0][0], normalize=True)
    expected, model = [*chain.after(steps, backend="reference").values()], chain._solving.fast
    for _ in each_path():
        found = model.solve(after, steps, way=way)
        assert_close(found, dict(zip(found, expected, strict=True)))


@pytest.mark.parametrize("digits", [3, 9, 16, 40])
def test_the_far_tail_of_a_chain_that_seldom_ends(digits, backend):
    leak, steps = Fraction(1, 10**digits), 600 * 10**digits
    moves = [(a, b, (1 - leak) * Fraction(b + 1, 6)) for a in range(3) for b in range(3)]
    chain = sq.Chain([*moves, *((a, "out", leak) for a in range(3))])
    left = math.exp(-600) * math.exp(-600 * sum(leak**k / (k + 1) for k in range(1, 9)))
    expected = {0: left / 6, 1: left / 3, 2: left / 2, "out": 1}
    assert_close(chain.after(steps, backend=backend), expected)


def test_a_wide_matrix_on_every_path():
    chain = sq.Chain.from_matrix(chains.dense(70, 1e-4))
    model = chain._solving.fast
    expected = model.solve(after, 999, way="steps")
    for _ in each_path():
        assert_close(model.solve(after, 999, way="squares"), expected, 1e-15)


def test_large_chains():
    """Each state of the first is entered as often as it is left, and play changes sides."""
    half, random = 5000, np.random.default_rng(1)
    blocks = sum(sparse.eye_array(half).tocsr()[random.permutation(half)] for _ in range(4)) / 4
    chain = sq.Chain.from_matrix(sparse.block_array([[None, blocks], [blocks.T, None]]))
    assert_close(chain.long_run(), dict.fromkeys(range(2 * half), 1 / (2 * half)))
    assert_close(chain.after(10**18 + 1), {at: (at >= half) / half for at in range(2 * half)})
    ends = sq.Chain.from_matrix(chains.tangle(10_000, 4)).after(10**18)
    assert {state: chance for state, chance in ends.items() if chance} == {10_000: 1}


def test_a_queue_whose_shares_span_more_than_a_float():
    moves = [
        (n, to, p) for n in range(3000) for to, p in [(max(n - 1, 0), 2), (min(n + 1, 2999), 1)]
    ]
    shares = sq.Chain(moves, 2999, normalize=True).long_run()
    assert_close(shares, {n: Fraction(1, 2 ** (n + 1)) for n in range(3000)})


def test_what_is_refused(monkeypatch):
    monkeypatch.setattr("squareone._model.twins.MAX_TICK_STEPS", 1e7)
    with pytest.raises(sq.InputError, match="steps is -1, but it must be a whole number"):
        sq.Ladder([0.5]).after(-1)
    with pytest.raises(
        sq.LimitError, match=r"in fractions, following this chain .* ask for floats"
    ):
        sq.Ladder([0.5]).after(10**18, exact=True)
    with pytest.raises(sq.LimitError, match="fewer steps"):
        sq.Ladder([0.4] * 6000, "down").after(10**9)
