"""Calling squareone from Numba, Cython and C. `make test-wheel` runs this on the installed
wheel."""

import os
import shutil
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

import squareone as sq
from squareone.reference import stream
from tests.support import ROOT, python

pytestmark = [pytest.mark.programs, pytest.mark.compilers]
needs_cc = pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
PLACES = [(0, 0, 0), (1, 2**32 - 1, 2**32), (2**64 - 1, 2**63, 2**64 - 1)]
IN_C = r"""
#include <stdio.h>
#include "squareone.h"
int main(void) {
    uint32_t w[4];
    const double good[] = {0.5, 0.25}, bad[] = {0.5, 1.5};
    squareone_stream_block(UINT64_MAX, 1ULL << 63, UINT64_MAX, w);
    printf("%u %u %u %u %g %d %d %d", w[0], w[1], w[2], w[3], squareone_expected_turns(good, 2),
           isnan(squareone_expected_turns(bad, 2)) != 0, SQUAREONE_API_VERSION,
           SQUAREONE_STREAM_VERSION);
    const double chances[] = {1.0 / 3, 1, 0x1p-33};
    for (int i = 0; i < 3; i++) printf(" %.0f", (double)squareone_threshold(chances[i]));
}
"""


@pytest.fixture
def numba():
    return pytest.importorskip("numba")


@cache
def own_game():
    """The total of examples/own_game.py, by the stream's own rule for a chain of its moves."""
    faces = range(1, 7)
    chain = sq.Chain.from_rule(
        0, lambda total: [(0 if die == 1 else total + die, "1/6") for die in faces] * (total < 100)
    )
    return chain.simulate(100_000, seed=1).total_steps


def run(*words, **options):
    return subprocess.run([*words], check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_the_stream_from_python(backend):
    assert [sq.stream_block(*place, backend=backend) for place in PLACES] == [
        stream.block(*place) for place in PLACES
    ]
    with pytest.raises(sq.InputError, match="trial is -1"):
        sq.stream_block(0, -1, 0)


def test_nobody_else_pays_for_numba():
    code = "import sys, squareone as sq; sq.expected_turns([0.5]), sq.stream_block(1, 2, 3)"
    assert (
        python(f"{code}; print({{'numba', 'squareone._compiled.numba'}} & {{*sys.modules}})")
        == "set()\n"
    )


def test_the_stream_in_numba(numba):
    block = numba.njit(lambda seed, trial, number: sq.stream_block(seed, trial, block=number))
    for place in PLACES:
        assert block(*map(np.uint64, place)) == stream.block(*place)
    assert block(np.int32(5), 2**40, np.uint8(7)) == stream.block(5, 2**40, 7)
    with pytest.raises(sq.InputError, match="must be from 0"):
        block(1, -1, 0)
    with pytest.raises(numba.TypingError, match="three integers"):
        block(1.5, 0, 0)


def test_the_mean_in_numba(numba):
    mean = numba.njit(lambda chances: sq.expected_turns(chances))
    batch = np.random.default_rng(1).uniform(0.98, 1, (5, 999))
    rows = [
        batch[0],
        batch[0, :0],
        batch[0, ::-3],
        batch[:, 7],
        batch[0].astype("f"),
        np.ones(9, int),
    ]
    for given in (*rows, batch, batch.T):
        assert np.allclose(mean(given), sq.expected_turns(given), rtol=1e-12, atol=0)
    assert mean(np.full(400, 0.1)) == np.inf
    for bad in (0, 1.5, np.nan):
        with pytest.raises(sq.InputError, match="above 0 and at most 1"):
            mean(np.array([0.5, bad]))
    with pytest.raises(numba.TypingError, match="takes an array"):
        mean(0.5)


def test_the_mean_in_prange(numba):
    @numba.njit(parallel=True)
    def means(boards):
        out = np.zeros(len(boards))
        for row in numba.prange(len(boards)):
            out[row] = sq.expected_turns(boards[row])
        return out

    boards = np.random.default_rng(1).uniform(0.9, 1, (999, 70))
    assert np.allclose(means(boards), sq.expected_turns(boards), rtol=1e-12, atol=0)
    assert means.get_metadata(means.signatures[0])["parfors"]


@pytest.mark.parametrize("layer", ["omp", "workqueue"])
def test_bad_values_in_a_first_prange_spoil_only_their_rows(layer, numba):
    """Under OpenMP, the calling thread does the first rows itself."""
    if layer == "omp":
        pytest.importorskip("numba.np.ufunc.omppool", exc_type=ImportError)
    code = """if True:
        import numba, numpy as np, squareone as sq

        @numba.njit(parallel=True)
        def answers(boards, trials):
            means, words = np.zeros(len(boards)), np.zeros(len(boards), np.int64)
            for row in numba.prange(len(boards)):
                means[row] = sq.expected_turns(boards[row])
                words[row] = sq.stream_block(1, trials[row], 0)[0]
            return means, words

        boards, trials = np.full((100, 1), 0.5), np.arange(100)
        boards[[1, 90]], trials[[3, 95]] = 0, -1
        for _ in range(2):
            means, words = answers(boards, trials)
            right = [sq.stream_block(1, trial % 2**64, 0)[0] for trial in trials.tolist()]
            print(np.isnan(means).nonzero()[0].tolist(), sum(means == 3), words.tolist() == right)
    """
    settings = {"NUMBA_THREADING_LAYER": layer, "NUMBA_NUM_THREADS": "2"}
    assert python(code, env=os.environ | settings) == "[1, 90] 98 True\n" * 2


def test_a_caller_can_be_cached(numba, tmp_path):
    lines = ["import numba, numpy, squareone as sq", "@numba.njit(cache=True)", "def f(x):"]
    lines += ["    return sq.expected_turns(x)", "print(f(numpy.ones(2)), len(f.stats.cache_hits))"]
    (tmp_path / "cached.py").write_text("\n".join(lines))
    assert [run(sys.executable, tmp_path / "cached.py") for _ in range(2)] == ["3.0 0\n", "3.0 1\n"]


def test_the_optimizer(numba):
    before, after = run(sys.executable, ROOT / "examples/optimizer.py").split()[1:4:2]
    assert float(after) < float(before) == round(sq.expected_turns([0.8] * 10), 2)


def test_a_game_in_numba(numba):
    printed = run(sys.executable, ROOT / "examples/own_game.py").split()[1::3]
    assert [*map(int, printed)] == [own_game()] * 2


@needs_cc
def test_a_game_in_cython(tmp_path):
    shutil.copytree(ROOT / "examples/cython", tmp_path, dirs_exist_ok=True)
    run(sys.executable, "setup.py", "-q", "build_ext", "--inplace", cwd=tmp_path)
    code = "import numpy, own_game as game; print(game.mean(numpy.array([0.5, 0.25])))"
    printed = python(
        f"{code}; print(*(game.total_rolls(1, 100_000, n) for n in (1, 2)))", cwd=tmp_path
    )
    assert printed.split() == ["13.0", *[str(own_game())] * 2]


@needs_cc
@pytest.mark.parametrize("language", [("cc", "c", "c99"), ("c++", "c++", "c++17")])
def test_the_header_stands_alone(language, tmp_path):
    compiler, name, standard = language
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    flags = ["-x", name, f"-std={standard}", "-Wall", "-Wextra", "-Werror", "-pedantic"]
    run(compiler, *flags, f"-I{sq.get_include()}", "-", "-o", tmp_path / "a", input=IN_C)
    expected = (*stream.block(*PLACES[-1]), 13, 1, 1, stream.VERSION, 1431655765, 2**32, 1)
    assert tuple(map(int, run(tmp_path / "a").split())) == expected


def test_numba_refuses_a_bad_chance_under_fastmath(numba):
    """In a process of its own, as Numba keeps the overload that its first caller compiled."""
    code = """if True:
        from itertools import product
        import numba, numpy as np, pytest, squareone as sq
        mean = numba.njit(fastmath=True)(lambda chances: sq.expected_turns(chances))
        for shape, bad in product([2, 99, (2, 2)], [1.5, 0, np.nan, np.inf]):
            (chances := np.full(shape, 0.5)).flat[1] = bad
            with pytest.raises(sq.InputError, match="not above 0 and at most 1"):
                mean(chances)
        print(mean(np.array([0.5, 0.25])))
    """
    assert python(code) == "13.0\n"
