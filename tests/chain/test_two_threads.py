"""Solving on two threads, which is forced here on small chains."""

import _thread
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import squareone as sq
from squareone._inputs.threads import is_worth_threads
from squareone._model.twins import SOLVING
from squareone.fast.support.threads import two_threads
from tests import chains
from tests.chains import forced
from tests.support import reaches

TWO = SOLVING._replace(is_worth_threads=lambda nanoseconds: True)
few_examples = settings(max_examples=max(settings().max_examples // 15, 3))
SHAPES = st.one_of(
    st.builds(chains.grid, st.integers(15, 25), st.integers(15, 25)),
    st.builds(chains.tangle, st.integers(200, 300), st.integers(4, 6), ending=st.just(0.2)),
)


@reaches("numeric: subtrees on two threads", "numeric: rows on two threads")
@few_examples
@given(SHAPES)
def test_elimination_gives_the_same_bits(matrix):
    cases = [(matrix, way) for way in ("floats", "doubles", "extended")]
    for matrix, way in [*cases, (chains.dense(90), "extended")]:
        one, two = (forced(sq.Chain.from_matrix(matrix, 0), way, each) for each in (SOLVING, TWO))
        assert (one.visits(), one.steps.mean()) == (two.visits(), two.steps.mean())


def test_ctrl_c_waits_for_the_other_thread_and_leaves_the_rest():
    done, started = [], threading.Event()

    def work(part):
        if threading.current_thread() is threading.main_thread():
            started.wait()
            _thread.interrupt_main()
        else:
            started.set()
            threading.Event().wait(0.05)
            done.append(part)

    with pytest.raises(KeyboardInterrupt), two_threads() as share:
        share(work, range(1000))
    assert 0 < len(done) < 500
    assert not [each for each in threading.enumerate() if each.name.startswith("squareone")]


def test_one_thread_if_numpy_is_held_to_one(monkeypatch):
    monkeypatch.setattr("squareone._inputs.threads.thread_count", lambda threads: 2)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert (is_worth_threads(1e9), is_worth_threads(1e6)) == (True, False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert not is_worth_threads(1e9)
