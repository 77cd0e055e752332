"""Threads, processes, clusters and interruptions leave the result as it is."""

import asyncio
import enum
import json
import math
import multiprocessing
import os
import pickle
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from fractions import Fraction
from itertools import count

import numpy as np
import pytest
from distributed import Client, LocalCluster

import squareone as sq
from squareone._run import parts
from squareone.fast import gambler as fast
from tests.support import ROOT, cli, each_path, names_in, posix

GAME = sq.Gambler(5, 25, 0.49)
ENDLESS = sq.Gambler(10**9, 2 * 10**9)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(parts, "WORK_PER_PART", 2**18)
    monkeypatch.setattr(parts, "WORK_WORTH_THREADS", 2**18)


@pytest.mark.usefixtures("small_parts")
def test_user_threads_share_nothing():
    expected = [GAME.simulate(20_000, seed, threads=1) for seed in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert [
            *pool.map(lambda seed: GAME.simulate(20_000, seed, threads=3), range(6))
        ] == expected


def test_only_a_long_run_starts_threads():
    def threads_seen(trials):
        seen = set()
        GAME.simulate(trials, threads=2, progress=lambda _: seen.update(threading.enumerate()))
        return any(thread.name.startswith("squareone") for thread in seen)

    assert (threads_seen(100), threads_seen(10**6)) == (False, True)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.heavy
def test_memory_does_not_grow_with_the_trials():
    tracemalloc.start()
    GAME.simulate(3 * 10**7, threads=2)  # in over 10,000 parts
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < (10**6 if getattr(sys, "_is_gil_enabled", lambda: True)() else 5 * 10**6)


@pytest.mark.programs
@pytest.mark.parametrize("method", [pytest.param("fork", marks=posix), "spawn"])
def test_process_pools(method):
    expected = GAME.simulate(3 * 10**6, seed=1, threads=2)
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert pool.submit(GAME.simulate, 3 * 10**6, 1, threads=2).result() == expected
        assert GAME.simulate(3 * 10**6, seed=1, executor=pool) == expected
        kept = {"seed": 1, "first_trial": 7, "per_game": True}
        assert GAME.simulate(3 * 10**6, executor=pool, **kept) == GAME.simulate(3 * 10**6, **kept)
        assert sq.sweep(5, "10,20", 99, seed=1, executor=pool) == sq.sweep(5, "10,20", 99, seed=1)


def test_a_trillion_trials_make_few_tasks():
    class Counter(Executor):
        parts = ()

        def submit(self, function, version, job, trials):
            self.parts += (trials,)
            future = Future()
            future.set_result(function(version, job, trials[:1]))
            return future

    GAME.simulate(10**12, executor=(counter := Counter()))
    assert len(counter.parts) <= 1024
    assert sum(map(len, counter.parts)) == 10**12


def test_a_task_of_an_earlier_release_is_refused():
    stored = pickle.loads((ROOT / "tests/pickles/1.1.0-tasks.pickle").read_bytes())
    (function, *arguments), _ = stored[0]
    with pytest.raises(sq.ClusterError, match=r"uses version 1 .task format 2.; install the same"):
        function(*arguments)


def test_a_worker_of_any_release_can_load_a_task_and_compare_versions():
    class Worker(Executor):
        def submit(self, *task):
            assert names_in(pickle.dumps(task)) == {"squareone._workers", "builtins"}
            function, version, _, _ = task
            assert (function.__name__, version != 1) == ("play_remotely", True)
            raise sq.ClusterError("as a worker of 1.0.0 does")

    with pytest.raises(sq.ClusterError, match="as a worker"):
        GAME.simulate(9, executor=Worker())


@pytest.mark.parametrize("stake", [100, 10**9], ids=["crowd", "solo"])
def test_a_kernel_stops_when_its_heartbeat_raises(stake):
    for _ in each_path():
        with pytest.raises(ZeroDivisionError):
            fast.walk(stake, 2 * stake, Fraction(1, 2), None).tally(1, range(10**15), lambda: 1 / 0)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.slow
def test_ctrl_c_inside_one_enormous_game(threads, backend, monkeypatch):
    playing, play_part = threading.Event(), parts.play_part
    monkeypatch.setattr(parts, "play_part", lambda *part: playing.set() or play_part(*part))
    # On Windows, os.kill would end the process.
    send = signal.raise_signal if os.name == "nt" else lambda number: os.kill(os.getpid(), number)
    threading.Thread(target=lambda: playing.wait() and send(signal.SIGINT), daemon=True).start()
    with pytest.raises(sq.Interrupted) as caught:
        ENDLESS.simulate(2, threads=threads, backend=backend, max_draws=math.inf)
    assert (caught.value.finished, caught.value.next_trial) == (None, 0)
    for thread in threading.enumerate():
        if thread.name.startswith("squareone"):  # a pool does not wait for one that it was starting
            deadline = time.monotonic() + 10
            while thread in threading.enumerate() and time.monotonic() < deadline:
                time.sleep(0.01)  # join() refuses a thread that has yet to run
            assert not thread.is_alive()


def interrupt_after(trials):
    def progress(finished):
        if finished > trials:
            raise KeyboardInterrupt

    return progress


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("threads", [1, 3])
def test_an_interrupted_run_can_be_finished(threads):
    with pytest.raises(sq.Interrupted) as caught:
        GAME.simulate(10**5, seed=1, threads=threads, progress=interrupt_after(10**4))
    done, resume = caught.value.finished, caught.value.next_trial
    assert 10**4 < done.trials == resume < 10**5
    assert done + GAME.simulate(10**5 - resume, 1, first_trial=resume) == GAME.simulate(10**5, 1)


@pytest.mark.usefixtures("small_parts")
def test_an_interrupted_sweep_can_be_finished():
    lists = 5, [10, 20, 40], 10**5
    with pytest.raises(sq.Interrupted) as caught:
        sq.sweep(*lists, seed=1, progress=interrupt_after(120_000))
    before = caught.value.finished
    after = sq.sweep(*lists, seed=1, first_trial=caught.value.next_trial)
    first, second, third = sq.sweep(*lists, seed=1)
    assert (before[0], before[1].wins + after[0].wins, after[1]) == (first, second.wins, third)


class Failing(Executor):
    """Does some tasks, and then goes away in one of the ways that executors do."""

    def __init__(self, tasks, how):
        self.tasks, self.how = tasks, how

    def submit(self, function, *arguments):
        future, self.tasks = Future(), self.tasks - 1
        if self.tasks >= 0:
            future.set_result(function(*arguments))
        elif self.how == "cancelled":
            future.cancel()
        elif self.how == "shut down":
            raise RuntimeError("cannot schedule new futures after shutdown")
        else:
            future.set_exception(self.how)
        return future


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize(
    "how", ["cancelled", "shut down", BrokenExecutor(), asyncio.CancelledError()], ids=repr
)
def test_an_executor_that_goes_away_loses_nothing(how):
    with pytest.raises(sq.ClusterError, match="cluster or executor failed") as caught:
        GAME.simulate(10**5, per_game=True, executor=Failing(3, how))
    stop = pickle.loads(pickle.dumps(caught.value))
    assert 0 < stop.finished.trials == stop.next_trial < 10**5
    rest = GAME.simulate(
        10**5 - stop.next_trial, stop.seed, first_trial=stop.next_trial, per_game=True
    )
    assert stop.finished + rest == GAME.simulate(10**5, stop.seed, per_game=True)

    with pytest.raises(sq.ClusterError) as caught:
        sq.sweep(5, [10, 20, 40], 99, seed=1, executor=Failing(2, how))
    assert caught.value.finished.rows == sq.sweep(5, [10, 20], 99, seed=1).rows
    assert (caught.value.seed, caught.value.next_trial) == (1, 198)


def test_a_fault_in_the_callers_progress_is_not_the_clusters():
    with pytest.raises(ZeroDivisionError):
        GAME.simulate(9, executor=Failing(1, None), progress=lambda _: 1 / 0)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_batch_between_its_parts(threads, monkeypatch):
    calls = count()

    def first_is_interrupted(*_):
        return next(calls) or signal.raise_signal(signal.SIGINT) or True

    monkeypatch.setattr("squareone.fast.board.means_by_row", first_is_interrupted)
    with pytest.raises(KeyboardInterrupt):
        sq.expected_turns(np.broadcast_to(0.5, (10**6, 999)), threads=threads)
    assert next(calls) < 20  # of a thousand


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.mark.programs
@posix
def test_a_cluster(client):
    address, command = client.scheduler.address, "gambler 5 25 5e6 --seed 1 --json"
    assert cli(f"{command} --scheduler {address}").json == cli(command).json
    assert sq.sweep(5, "10,20", 99, seed=1, executor=client) == sq.sweep(5, "10,20", 99, seed=1)

    # Workers need no names of states.
    stage = enum.Enum("Stage", "draft done dropped")  # which no other process could import
    moves = [(stage.draft, to, "1/3", to.value) for to in stage]
    for chain in (sq.Chain(moves), sq.Chain(moves).given(stage.done)):
        run = chain.simulate(99, 1, per_game=True, executor=client)
        assert (run, run.outcomes[0] in stage) == (chain.simulate(99, 1, per_game=True), True)

    # The rest spoils the workers, so it comes last.
    victims = list(client.run(os.getpid).values())[:1]

    def kill_a_worker(_):
        if victims:
            os.kill(victims.pop(), signal.SIGKILL)

    run = GAME.simulate(3 * 10**7, seed=1, executor=client, progress=kill_a_worker)
    assert not victims
    assert run == GAME.simulate(3 * 10**7, seed=1)

    client.wait_for_workers(2, timeout=60)
    client.run(exec, "import squareone.reference.stream as s; s.VERSION = 2", {})
    status, _, err = cli(f"{command} --scheduler {address}")
    assert status == 2
    assert "a worker has version 2 (task format 3) of the random stream, but this run uses" in err


@pytest.mark.programs
def test_the_command_says_how_to_go_on_when_its_cluster_goes():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    settings["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    code = """if True:
        import sys
        from squareone.__main__ import main
        from squareone._run.totals import Totals
        plus = Totals.plus
        def pause(*totals):  # once, when two parts have come back
            Totals.plus = plus
            print("paused", flush=True), sys.stdin.read()
            return plus(*totals)
        Totals.plus = pause
        sys.exit(main())
    """
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with LocalCluster(n_workers=1, threads_per_worker=1, protocol="tcp", **settings) as cluster:
        words = f"gambler 5 25 2e10 --seed 1 --json --scheduler {cluster.scheduler_address}".split()
        process = subprocess.Popen([sys.executable, "-c", code, *words], text=True, **pipes)
        assert process.stdout.readline() == "paused\n"
    out, err = process.communicate(timeout=100)
    done = json.loads(out)["simulation"]
    assert (process.returncode, "Traceback" in err) == (2, False), err
    assert "error: the cluster or executor failed" in err
    again = shlex.split(err.splitlines()[-1])
    assert int(again[4]) + done["trials"] == 2 * 10**10
    assert again[again.index("--first-trial") + 1] == str(done["trials"])


@pytest.mark.programs
def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr("squareone._cli.running.CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:  # bound, so that nothing else can listen there
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        status, out, err = cli(f"promo --trials 10 --scheduler {address}")
    assert (status, out) == (2, "")
    assert f"error: cannot reach a Dask scheduler at {address}" in err
