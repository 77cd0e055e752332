"""Chains with slow and fast parts, from a ready matrix to the answer."""

import time
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import bicgstab

import squareone as sq
from bench.race import FAST, PEER, Entry, Job, Point, near, race
from tests.chains import matrix
from tests.clusters import clusters, mean_of_ring, parts, wells


def mean(chances):
    return sq.Chain.from_matrix(chances, 0).steps.mean()


def share(chances):
    return sq.Chain.from_matrix(chances, 0).long_run()[0]


def mean_by_scipy(chances):
    size = chances.shape[0] - 1
    equations = sparse.identity(size, format="csr") - chances[:size, :size]
    return bicgstab(equations, np.ones(size), rtol=1e-13, maxiter=5000)[0][0]


def share_by_scipy(chances):
    """From the visits of an excursion."""
    equations = sparse.identity(chances.shape[0] - 1, format="csr") - chances[1:, 1:].T
    first = chances[[0], 1:].toarray().ravel()
    return 1 / (1 + bicgstab(equations, first, rtol=1e-13, maxiter=5000)[0].sum())


def ring(count, size, coupling):
    return clusters(count, size, coupling), mean, mean_of_ring(count, coupling)


def ending_anywhere(size, coupling, ending):
    """Two clusters."""
    states, inner = 2 * size, clusters(2, size, coupling, 0) * (1 - ending)
    return inner + matrix([np.full(states, states)], [ending]), mean, 1 / ending


def repaired(count, slowest):
    return parts(count, slowest), share, (2 / 3) ** count


def landscape(side):
    walk, shares = wells(side, 3, 20)
    return walk, share, shares[0]


def against_scipy(make):
    chances, ask, answer = make()

    def peer():
        call = partial(mean_by_scipy if ask is mean else share_by_scipy, chances)
        with np.errstate(all="ignore"):
            if not near(answer, 1e-5)(call()):
                pytest.skip("the answer of bicgstab lacks 5 digits")
        return Entry(call, near(answer, 1e-5))

    return {FAST: Entry(partial(ask, chances), near(answer, 1e-12)), PEER: peer}


RACES = {
    "2 clusters of 3,000, coupled by 0.001": (6000, partial(ring, 2, 3000, 1e-3)),
    "2 clusters of 30,000, coupled by 0.001": (60_000, partial(ring, 2, 30_000, 1e-3)),
    "2 clusters of 30,000, coupled by 1e-6": (60_000, partial(ring, 2, 30_000, 1e-6)),
    "5 clusters of 8,000, coupled by 0.1": (40_000, partial(ring, 5, 8000, 0.1)),
    "5 clusters of 8,000, coupled by 1e-4": (40_000, partial(ring, 5, 8000, 1e-4)),
    "15 parts, at paces down to 0.01": (2**15, partial(repaired, 15, 1e-2)),
    "15 parts, at paces down to 1e-4": (2**15, partial(repaired, 15, 1e-4)),
    "18 parts, at paces down to 1e-4": (2**18, partial(repaired, 18, 1e-4)),
}
test_speed = race(
    Job(
        "chains with slow and fast parts",
        "SciPy's bicgstab",
        0.5,
        [Point(label, partial(against_scipy, make), n) for label, (n, make) in RACES.items()],
        slow=["18 parts, at paces down to 1e-4"],
    )
)

# Each takes a size in hundredths of the usual one.
JOBS = {
    **{
        f"{count:,} clusters in a ring, coupled by {coupling:g}": partial(
            lambda count, coupling, size: ring(count, 400 * size // count, coupling),
            count,
            coupling,
        )
        for count in (20, 2, 200)
        for coupling in (0.01, 0.1, 1e-6, 1e-15)
    },
    "2 clusters with a mean of 1e12": lambda size: ending_anywhere(300 * size, 1e-9, 1e-12),
    "parts at paces down to 1e-4": lambda size: repaired((328 * size).bit_length() - 1, 1e-4),
    "parts at paces down to 1e-15": lambda size: repaired((328 * size).bit_length() - 1, 1e-15),
    "8 wells in three dimensions": lambda size: landscape(round((500 * size) ** (1 / 3))),
}


@pytest.mark.scaling
@pytest.mark.parametrize("job", JOBS)
def test_3_seconds_and_a_minute_for_ten_times_the_states(job, smallest):
    for size, most_seconds in [(2, None)] if smallest else [(100, 3), (1000, 60)]:
        chances, ask, answer = JOBS[job](size)
        started = time.perf_counter()
        found, seconds = ask(chances), time.perf_counter() - started
        print(f"\n{job}, {chances.shape[0]:,} states: {seconds:.2f} s", end="")
        assert near(answer, 1e-12)(found)
        assert smallest or seconds <= most_seconds
