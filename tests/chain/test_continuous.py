"""Chains in continuous time."""

import io
import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import squareone as sq
from squareone._model import flow
from squareone.fast.chain import flow as fast
from tests.chains import assert_close
from tests.support import close, each_path, given_regimes, reaches, regime, slow_examples

C = sq.ContinuousChain
SERVER = [("up", "down", 0.001), ("down", "up", 0.1)]
ARRAY = [("whole", "mending", 8e-6), ("mending", "whole", "1/24"), ("mending", "lost", 7e-6)]
WELL_MIXED = [(a, b, 1 + (a + b) % 3) for a in range(12) for b in range(12) if a != b]
EVEN = st.sampled_from([1, 2, 3, 0.5])
WIDE = EVEN | st.sampled_from([1e-9, 3e-5, 700, 1e6])
SHORT = st.sampled_from([1.0, 0.0, 1e-9, 0.3, 20.0])
LONG = st.sampled_from([1e5, 1e3, 3e7, 1e12])


@st.composite
def rates(draw, values=WIDE, most=4):
    """Every state is within reach, and the last may be an ending."""
    size = draw(st.integers(2, most))
    states = st.integers(0, size - 1)
    more = draw(st.lists(st.tuples(states, states, values), max_size=5))
    onward = [(state, state + 1, draw(values)) for state in range(size - 1)]
    return onward + [move for move in more if move[0] != move[1]]


def rooms(leak):
    return st.lists(EVEN, min_size=3, max_size=3).map(
        lambda x: [
            (0, 1, x[0]),
            (1, 0, x[1]),
            (1, 2, x[2]),
            (2, 0, 1),
            *[(2, 3, leak)] * bool(leak),
        ]
    )


def disks(k):
    return [(k + 1, (20 - k) * 0.00405 / 8760), (k - 1, k / 156)] * (k < 4)


def by_mpmath(chain, time, rewards=None, decay=0):
    """The first row of the exponential, with one more column for the total of the rewards."""
    size = len(chain.states)
    with mpmath.workdps(400):
        q = mpmath.zeros(size + 1)
        for source, to, rate in chain.moves:
            a, b = map(chain.states.index, (source, to))
            q[a, b] += mpmath.mpf(str(rate))
            q[a, a] -= mpmath.mpf(str(rate))
        for at, state in enumerate(chain.states if rewards else ()):
            q[at, size], q[at, at] = rewards.get(state, 0), q[at, at] - decay
        return [float(x) for x in mpmath.expm(q * mpmath.mpf(repr(time)))[0, :]]


def test_known_answers(backend):
    how, array = {"backend": backend}, C.from_rule(0, disks)
    server = C.from_matrix([[-0.001, 0.001], [0.1, -0.1]], states=["up", "down"])
    for found, known in [
        (C([(0, 1, 3e-4), (1, 2, 2e-4), (2, 3, 1e-4)]).time.cdf(10, **how), 9.985012492503582e-10),
        (array.after(8760, **how)[4], 2.8432896577139466e-11),
        (array.time.mean(**how), 298038775888747.2),
        (server.after(10, **how)["up"], 0.9937051384115992),
        (server.value({"up": 1}, horizon=10, **how), 9.96331546127129),
        (server.long_run(**how)["up"], 100 / 101),
        (C(ARRAY).after(8760, **how)["lost"], 1.17369017974596e-05),
    ]:
        assert close(found, known, 1e-13)


def test_exact_answers():
    array = C(ARRAY)
    assert array.time.mean(exact=True) == array.value(exact=True) == Fraction(15630625000, 21)
    assert array.value("steps", exact=True) == Fraction(250042, 21)
    assert C([(0, 1, 2), (1, 2, 3)]).time.var(exact=True) == Fraction(1, 4) + Fraction(1, 9)
    assert C([(0, 1, 1), (0, 2, 3)]).endings(exact=True) == {1: 0.25, 2: 0.75}
    paid = C([("up", "down", 0.001, 50), ("down", "up", 0.1, 0)])
    assert paid.value("cost", average=True, exact=True) == Fraction(5, 101)
    assert paid.value({"down": -7}, average=True, exact=True) == Fraction(-7, 101)


@slow_examples
@given(rates(most=3), SHORT | LONG)
def test_the_spec_against_an_exponential_in_400_digits(moves, time):
    chain = C(moves)
    found = chain.after(time, backend="reference")
    assert_close(found, dict(zip(found, by_mpmath(chain, time), strict=False)), 1e-15)


@given_regimes(
    regime(
        "flow: steps",
        moves=rates(EVEN),
        way=st.just("steps"),
        times=st.lists(SHORT, min_size=1, max_size=3),
    ),
    regime(
        "flow: settled before squaring", moves=st.just(WELL_MIXED), times=st.just([1e4]), examples=1
    ),
    regime("flow: squares", way=st.just("squares")),
    regime("flow: even times", times=LONG.map(lambda x: [*np.linspace(0, x, 6)]), examples=5),
    regime(
        "uniformization: settled",
        moves=rooms(0) | rooms(1e-4),
        way=st.just("steps"),
        times=st.sampled_from([[1e5], [1e4, 1e6]]),
    ),
    moves=rates(),
    times=st.lists(SHORT | LONG, min_size=1, max_size=2),
    way=st.just("auto"),
)
def test_each_way_against_the_reference(moves, times, way):
    chain, times = C(moves), np.sort(times)
    expected = chain.trace(times, backend="reference")
    start, found = np.eye(expected.shape[1])[0], np.empty_like(expected)
    for _ in each_path():
        fast.trace(chain._reached, start, times, found, flow.FOLLOWING, are_rates=True, way=way)
        assert_close(dict(enumerate(found.flat)), dict(enumerate(expected.flat)))


@given_regimes(
    regime(
        "uniformization: a settled curve",
        moves=rooms(1e-4),
        way=st.just("steps"),
        times=st.just([2.0, 3e4, 1e6]),
        examples=8,
    ),
    regime(
        name="steps",
        moves=rates(EVEN),
        way=st.just("steps"),
        times=st.lists(SHORT, min_size=1, max_size=3),
    ),
    moves=rates(),
    times=st.lists(SHORT | LONG, min_size=1, max_size=2),
    way=st.sampled_from(["auto", "squares"]),
)
def test_a_curve_that_is_asked_twice(moves, times, way):
    chain, times = C(moves), np.sort(times)
    model, rows = chain._reached, chain.trace(times, backend="reference")
    for weights in (model.played * 1.0, ~model.played * 1.0):
        curve = fast.Curve(model, weights, np.eye(len(weights))[0], flow.FOLLOWING)
        for count in (1, len(times), 1):
            curve.fill(times[:count], found := np.empty(count), way=way)
            assert_close(dict(enumerate(found)), dict(enumerate(rows[:count] @ weights)))


@given_regimes(
    regime("flow: a total by doubling", way=st.just("squares")),
    regime(
        "uniformization: a steady gain", moves=rooms(0), way=st.just("steps"), horizon=st.just(1e5)
    ),
    moves=rates(),
    horizon=SHORT | LONG,
    decay=st.sampled_from([0, 1e-7, 0.25]),
    way=st.just("auto"),
)
def test_totals_up_to_a_time(moves, horizon, decay, way):
    model = C(moves)._reached
    rewards, final = np.arange(len(model.names)) + 1.0, np.arange(len(model.names)) % 2 * 3.0
    expected = flow.accrued(model, rewards, decay, horizon, final, flow.REFERENCE)
    for _ in each_path():
        found = fast.accrued(model, rewards, decay, horizon, final, flow.FOLLOWING, way=way)
        assert_close(dict(enumerate(found)), dict(enumerate(expected)))


@pytest.mark.parametrize("discount", [None, 0.5])
def test_totals_against_an_exponential(discount, backend):
    chain, rewards = C([(0, 1, 2), (1, 0, 5), (1, 2, 0.125)]), {0: 3, 1: -1, 2: 1}
    decay = -mpmath.log(discount or 1)
    found = chain.value(rewards, horizon=7.5, discount=discount, backend=backend)
    assert close(found, by_mpmath(chain, 7.5, rewards, decay)[-1], 1e-12)
    if discount:
        found = chain.value(rewards, discount=discount, backend=backend)
        assert close(found, by_mpmath(chain, 200.0, rewards, decay)[-1], 1e-12)


def test_a_long_line_keeps_its_far_tail():
    """The jumps of a line at one rate are Poisson."""
    line = C([(k, k + 1, 2) for k in range(2000)])
    for time in (1e-3, 40, 700):
        with mpmath.workdps(50):
            mean = 2 * mpmath.mpf(repr(time))
            law = [float(mpmath.exp(-mean) * mean**k / mpmath.factorial(k)) for k in range(2000)]
        found = line.after(time)
        assert all(close(found[k], law[k], 1e-12) for k in range(2000) if law[k] > 1e-280)


def test_the_time_behaves_as_a_distribution_of_scipy():
    time, gamma = C([(k, k + 1, 0.5) for k in range(3)]).time, stats.gamma(3, scale=2)
    points, levels = [[-1, 0], [1e-6, 5], [900, math.inf]], [0, 1e-200, 0.3, 0.999999, 1]
    for name, at in [
        ("pdf", points[:2]),
        ("cdf", points),
        ("sf", points),
        ("ppf", levels),
        ("isf", levels),
    ]:
        np.testing.assert_allclose(getattr(time, name)(at), getattr(gamma, name)(at), 1e-11)
    for name in ("mean", "var", "std", "median", "support"):
        assert getattr(time, name)() == pytest.approx(getattr(gamma, name)(), 1e-12)
    assert time.interval(0.9) == pytest.approx(gamma.interval(0.9), 1e-12)
    sample = gamma.rvs(500, random_state=1)
    assert stats.kstest(sample, time.cdf).pvalue == pytest.approx(
        stats.kstest(sample, gamma.cdf)[1]
    )


def test_a_time_that_may_be_infinite():
    time = C([(0, "end", 1), (0, 1, 3), (1, 2, 1), (2, 1, 1)]).time
    assert (time.mean(), time.median(), time.cdf(math.inf)) == (math.inf, math.inf, 0.25)
    assert time.ppf(0.125) == pytest.approx(math.log(2) / 4, 1e-12)


def test_the_other_faces():
    server = C(SERVER)
    assert server.every(24).after(3) == pytest.approx(server.after(72), 1e-13)
    assert server.until("down").time.mean() == 1000
    assert server.starting_at("down").after(0) == {"up": 0, "down": 1}
    assert server.to_matrix().toarray().tolist() == [[-0.001, 0.001], [0.1, -0.1]]
    assert C(server.moves) == server == pickle.loads(pickle.dumps(server))
    assert server.classes() == [(("up", "down"), True, 1)]
    assert server.trace([10, 0], {"up": 5})[:, 0].tolist() == pytest.approx(
        [5 * 0.9937051384116, 5]
    )


@reaches("reading: a generator")
@slow_examples
@given(rates())
def test_a_generator_in_every_form(moves):
    matrix = C(moves).to_matrix().toarray()
    expected = C(moves).after(0.5)
    for each in (
        matrix,
        matrix.tolist(),
        sparse.csr_array(matrix),
        matrix.clip(0),
        matrix.T.copy().T,
    ):
        assert_close(C.from_matrix(each).after(0.5), expected)


def test_tables():
    generator = pd.DataFrame([[0.001, -0.001], [-0.1, 0.1]], ["up", "down"], ["down", "up"])
    for chain in [
        C(pd.DataFrame(SERVER, columns=["from", "to", "rate"])),
        C({"up": {"down": 0.001}, "down": {"up": 0.1}}),
        C(generator),
        C.from_matrix(generator, states=generator.index),
        C.read(io.StringIO(generator.to_csv())),
        C.read(io.StringIO("From;To;Rate\nup;down;0,001\ndown;up;1/10\n")),
        C.read(
            io.StringIO("from,to,rate\nup,up,-0.001\nup,down,0.001\ndown,up,0.1\ndown,down,-0.1\n")
        ),
    ]:
        assert chain.long_run(exact=True) == {"up": Fraction(100, 101), "down": Fraction(1, 101)}
    rounded = C.from_matrix([[-0.115, 0.101, 0.013], [0.2, -0.2, 0], [0, 0, 0]])
    assert rounded.moves == ((0, 1, 0.101), (0, 2, 0.013), (1, 0, 0.2))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: C.from_matrix([[-1, 3], [1, -3]]), "transpose"),
        (lambda: C.from_matrix([[0.9, 0.1], [0.5, 0.5]]), "matrix of chances, use Chain"),
        (lambda: C.from_matrix([[-1, -1], [2, -2]]), "must not be negative"),
        (lambda: C.from_matrix([[-2, 1], [2, -2]]), "add up to 1, but its diagonal has -2"),
        (lambda: C([*ARRAY, ("Mending", "lost", 1)]), "no move leads to 'Mending'"),
        (lambda: sq.Chain([*ARRAY, ("mendign", "lost", 1)], normalize=True), "If it is 'mending'"),
        (lambda: C([*ARRAY, ("mending.", "lost", 1)]), "If it is 'mending'"),
        (lambda: C.from_matrix([[-0.101, 0.102], [0.101, -0.102]]), "transpose"),
        (lambda: C([("a", "b", 2, {"time": 7})]), "named 'time'"),
        (lambda: C(pd.DataFrame(SERVER, columns=["from", "to", "chance"])), "For chances"),
        (lambda: C([("a", "b", -1)]), "negative"),
        (lambda: C([("a", "b", math.nan)]), "nan"),
        (lambda: sq.Chain.from_matrix([[-1, 1], [2, -2]]), "ContinuousChain"),
        (lambda: sq.Chain(pd.DataFrame(SERVER, columns=["from", "to", "rate"])), "ContinuousChain"),
        (lambda: C(SERVER).after(-1), "time is -1"),
        (lambda: C(SERVER).after(1e200), "1e100"),
        (lambda: C(SERVER).value(interest="3%"), r"discount=1/\(1\+0.03\).*discount=exp\(-0.03\)"),
        (lambda: C(SERVER).value(horizon=1, exact=True), "no fraction"),
        (lambda: C(SERVER).value({"upp": 1}), "upp"),
        (lambda: C(ARRAY).value({"lost": 1}), "pays for ever"),
    ],
)
def test_what_is_refused(call, cause):
    with pytest.raises(sq.InputError, match=cause):
        call()


def test_work_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(flow, "FOLLOWING", flow.FOLLOWING._replace(work=1e7))
    ring = C([(k, (k + 1) % 3000, 1) for k in range(3000)])
    with pytest.raises(sq.LimitError, match="times the most work allowed; ask for earlier times"):
        ring.after(1e9)
    with pytest.raises(sq.LimitError, match="fast backend"):
        ring.after(1e9, backend="reference")
