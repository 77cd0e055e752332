"""A game with many endings and a cost for each step needs no change to the shared machinery."""

import pickle
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

import squareone as sq
from squareone._run.game import Game
from squareone._run.players import ReferencePlayer
from squareone._run.totals import Result
from squareone.fast.support import simd
from squareone.reference import stream
from tests.support import ROOT

LAST, DEAR = 9, 2**29


def play(words):
    """A die moves the player by -1 to 4, until square 0 or one of the four past the last."""
    square = 1
    while 0 < square <= LAST:
        die = next(words) % 6
        square += die - 1
        yield square, DEAR + die


@dataclass(frozen=True)
class Dice(Game):
    _run_type, _ending_count, _score_type = sq.Run, 6, "int64"

    def _prepare(self, backend):
        return ReferencePlayer(play, self._judge, self._ending_count), 6

    def _judge(self, steps):
        squares, costs = zip(*steps, strict=True)
        return Result(max(squares[-1] - LAST, 0), len(squares), sum(costs))


def run(trials, **settings):
    return Dice().simulate(trials, 1, backend="reference", per_game=True, **settings)


def test_totals_however_the_run_is_split():
    games = [[*play(stream.words(1, trial))] for trial in range(300)]
    whole = run(300, threads=1)
    assert Counter(max(game[-1][0] - LAST, 0) for game in games) == dict(
        enumerate(whole._totals.endings[:5])
    )
    assert whole._totals.score == sum(cost for game in games for _, cost in game)
    with ThreadPoolExecutor(2) as pool:
        assert run(300, threads=2) == run(100, executor=pool) + run(200, first_trial=100) == whole
    assert pickle.loads(pickle.dumps(whole)) == whole


@pytest.mark.programs
@pytest.mark.compilers
@pytest.mark.parametrize("path", simd.available())
def test_the_kernels_play_it_alike(path, tmp_path):
    build = ["cc", "-O1", f'-DPATH="{path}.c"', f"-I{ROOT}/fast/kernels", ROOT / "tests/dice.c"]
    subprocess.run([*build, "-lm", "-o", tmp_path / "dice"], check=True)
    for trials in (1, 4200):
        printed = subprocess.check_output([tmp_path / "dice", str(trials)], text=True)
        (*totals, low, high), *games = ([*map(int, line.split())] for line in printed.splitlines())
        expected = run(trials)
        assert [*totals, high << 64 | low] == [*expected._totals.endings, *expected._totals[1:-1]]
        assert games == [[*game] for game in zip(*expected._records.columns.values(), strict=True)]
