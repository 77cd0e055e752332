"""Many chains at once, traces, paths and chains from data, each from the user's own arrays."""

import timeit
import tracemalloc
from collections import Counter
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pytest

import squareone as sq
from bench.race import FAST, PEER, Entry, Job, Point, near, race

FACTOR, STEPS = 1 / 1.03, 75


def against(call, **peers):
    right = near(cache(call))
    return {FAST: Entry(call, right)} | {who: Entry(x, right) for who, x in peers.items()}


def draws(size, count, layout, ends=True):
    matrices = np.random.default_rng(size).dirichlet(np.ones(size), (count, size))
    if ends:
        matrices[:, -1] = np.eye(size)[-1]
    return np.asarray(matrices, order=layout)


def solved(question, *shape):
    matrices = draws(*shape, ends=question != "long run")
    one = np.eye(shape[0])

    def peer():
        if question == "long run":
            equations = (matrices - one).transpose(0, 2, 1)
            equations[:, -1] = 1
            return np.linalg.solve(equations, one[None, :, -1:])[..., 0]
        paid = matrices[:, :-1, -1:] if question == "endings" else np.ones((1, len(one) - 1, 1))
        return np.linalg.solve(one[1:, 1:] - matrices[:, :-1, :-1], paid)[:, 0, 0]

    def ours():
        batch = sq.ChainBatch(matrices)
        if question == "endings":
            return batch.endings()[:, -1]
        return batch.value() if question == "means" else batch.long_run()

    return against(ours, **{PEER: peer})


def stepped(peer, question, *shape):
    matrices, costs, is_total = draws(*shape), np.arange(shape[0], 0.0, -1), question == "total"
    steps = STEPS if is_total else 10

    def ours():
        batch = sq.ChainBatch(matrices)
        return batch.value(costs, interest=0.03, horizon=steps) if is_total else batch.after(steps)

    def einsum():
        now, total = np.eye(1, len(costs)).repeat(len(matrices), 0), 0
        for step in range(steps):
            total = total + now @ costs * FACTOR**step if is_total else 0
            now = np.einsum("di,dij->dj", now, matrices)
        return total if is_total else now

    def numba():
        pytest.importorskip("numba")
        from bench.peers.tuned import draws_ahead

        return draws_ahead(matrices, costs, FACTOR, steps)[is_total]

    return against(ours, **{PEER: einsum if peer == "einsum" else numba})


def traced(size, steps):
    (matrix,) = draws(size, 1, "C", ends=False)

    def loop():
        rows = np.eye(steps + 1, size) * (np.arange(steps + 1) == 0)[:, None]
        for step in range(steps):
            rows[step + 1] = rows[step] @ matrix
        return rows

    return against(lambda: sq.Chain.from_matrix(matrix).trace(range(steps + 1)), **{PEER: loop})


def walked(size, steps):
    (matrix,) = draws(size, 1, "C", ends=False)

    def peer():
        return pytest.importorskip("quantecon").MarkovChain(matrix).simulate(steps + 1, 0)

    def is_right(path):
        return len(path) == steps + 1 and path[0] == 0 < max(path) < size

    ours = Entry(lambda: sq.Chain.from_matrix(matrix).path(steps, 1), is_right)
    return {FAST: ours, PEER: Entry(peer, is_right)}


def counted(length, events):
    pages = np.random.default_rng(1).integers(0, 50, (events // length, length))
    paths = [[f"page {page}" for page in path] for path in pages.tolist()]

    def peer():
        return len(Counter(pair for path in paths for pair in pairwise(path)))

    return against(lambda: len(sq.Chain.from_paths(paths).moves), **{PEER: peer})


def of_draws(name, peer, target, entries, questions, shapes):
    points = [
        Point(
            f"{question}, {n} states, {count:,} draws, order {layout}",
            partial(entries, question, n, count, layout),
            n * count,
            f"{question} {count} {layout}",
        )
        for question in questions
        for n, count, layout in shapes
    ]
    return Job(name, peer, target, points, slow=[x.label for x in points if x.size > 10**4])


def of_grid(name, peer, target, entries, label, grid):
    points = [
        Point(label.format(*at), partial(entries, *at), at[0] * at[1], str(at[0])) for at in grid
    ]
    return Job(name, peer, target, points, slow=[x.label for x in points if x.size > 10**6])


FEW = [(n, count, "C") for n in (2, 5) for count in (1000, 10**6)] + [(4, 10**4, x) for x in "CF"]
MORE = [(10, 1000, "C"), (10, 10**5, "F"), (30, 1000, "C"), (30, 10**4, "F")]
SOLVED, STEPPED = ("means", "endings", "long run"), ("total", "after")
SHORTER = [(n, min(count, 10**5), layout) for n, count, layout in FEW + MORE]
test_speed = race(
    of_draws("a batch of up to 5 states", "NumPy's stacked solve", 10, solved, SOLVED, FEW),
    of_draws("a batch of up to 30 states", "NumPy's stacked solve", 2, solved, SOLVED, MORE),
    of_draws(
        "a batch over time", "a loop of einsum", 3, partial(stepped, "einsum"), STEPPED, SHORTER
    ),
    of_draws(
        "a batch over time, beside compiled code",
        "Numba",
        1,
        partial(stepped, "numba"),
        STEPPED,
        SHORTER,
    ),
    of_grid(
        "a trace",
        "a NumPy loop",
        3,
        traced,
        "{} states, {:,} steps",
        [(n, k) for n in (3, 10, 30) for k in (20, 100, 10**4)],
    ),
    of_grid(
        "a path",
        "QuantEcon's simulate",
        1,
        walked,
        "{} states, {:,} steps",
        [(n, k) for n in (3, 30, 300) for k in (1000, 10**6)],
    ),
    of_grid(
        "a chain from paths",
        "a Counter of pairs",
        None,
        counted,
        "paths of {}, {:,} events",
        [(5, 10**4), (5, 10**6), (1000, 10**6)],
    ),
)


@pytest.mark.scaling
def test_a_second_thread_and_the_memory_of_a_batch(smallest, monkeypatch):
    batch, seconds = sq.ChainBatch(draws(10, 300 if smallest else 400_000, "C")), {}
    ask = partial(batch.value, np.arange(10.0), interest=0.03, horizon=STEPS)
    for threads in ("1", "2"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        seconds[threads] = min(timeit.repeat(ask, number=1, repeat=1 if smallest else 5))
    tracemalloc.start()
    answer = ask()
    extra = tracemalloc.get_traced_memory()[1] - answer.nbytes
    tracemalloc.stop()
    gain = seconds["1"] / seconds["2"]
    print(f"a second thread gains {gain:.2f}x, and a batch takes {extra / 1e6:.2f} MB more")
    assert near(batch[7].value(np.arange(10.0), interest=0.03, horizon=STEPS))(answer[7])
    assert smallest or (gain >= 1.7 and extra < 1e6)


@pytest.mark.scaling
@pytest.mark.parametrize("length", [2, 1000])
def test_a_million_events_take_under_a_second(length, smallest):
    call, is_right, _ = counted(length, 10**4 if smallest else 10**6)[FAST]
    assert is_right(call())
    seconds = min(timeit.repeat(call, number=1, repeat=2))
    print(f"paths of {length}: {seconds:.2f} s")
    assert smallest or seconds < 1
