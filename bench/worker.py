"""A process that runs our side of the jobs on one build of squareone, as the gate tells it to."""

import json
import math
import os
import resource
import select
import subprocess
import sys
import time
import timeit
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil
import pytest

from bench.race import FAST, checked

QUEUE = Path("/proc/thread-self/schedstat")  # Linux's second figure is the time spent queueing


class CannotRunError(Exception):
    pass


class SkippedError(CannotRunError):
    pass


class Worker:
    """The gate's end. `site` is the folder that has the build."""

    def __init__(self, site, hash_seed=0):
        self.site, self.process = site, None
        self.environment = {key: text for key, text in os.environ.items() if "DONTWRITE" not in key}
        self.environment |= {"PYTHONPATH": str(site), "PYTHONHASHSEED": str(hash_seed)}
        self.environment |= {"OMP_NUM_THREADS": "1"}

    def send(self, *request):
        """A process that has died is started again."""
        self.process = self.process or subprocess.Popen(
            [sys.executable, "-m", "bench.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[1],
            env=self.environment,
            bufsize=0,
        )
        with suppress(BrokenPipeError):
            self.process.stdin.write(f"{json.dumps(request)}\n".encode())

    def receive(self, patience=math.inf):
        """Gives up once it has worked for so many more seconds."""
        usage, limit = psutil.Process(self.process.pid), None
        while not select.select([self.process.stdout], [], [], 1)[0]:
            worked = sum(usage.cpu_times()[:2])
            if worked > (limit := limit or worked + patience):
                self.process.kill()
                self.close()
                raise CannotRunError(f"it takes over {patience:g} s longer than in this tree")
        if not (line := self.process.stdout.readline()):
            raise CannotRunError(f"it ended with status {self.close()}")
        outcome, answer = json.loads(line)
        if outcome != "done":
            raise (SkippedError if outcome == "skipped" else CannotRunError)(answer)
        return answer

    def close(self):
        process, self.process = self.process, None
        if process:
            process.communicate()
            return process.returncode


def clocks():
    """The seconds that this thread has run or slept, and has run, and that all have run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    own, everyone = time.thread_time(), time.process_time() + children.ru_utime + children.ru_stime
    if not QUEUE.exists():
        return own, own, everyone
    return time.perf_counter() - int(QUEUE.read_text().split()[1]) / 1e9, own, everyone


class Jobs:
    """The worker's end. Each method is a request."""

    def points(self, module):
        """Each one's job and label, and whether it is slow."""
        tests = vars(import_module(module)).values()
        jobs = [job for test in tests if callable(test) for job in getattr(test, "jobs", ())]
        self.grid = {(job.name, point.label): point for job in jobs for point in job.points}
        return [(job.name, label, label in job.slow) for job in jobs for label, *_ in job.points]

    def prepare(self, module, job, label):
        """Checks the answer, and notes the units of work in a call."""
        self.points(module)
        call, self.units = checked(
            self.grid.get((job, label)) or pytest.fail("no such point"), FAST
        )
        self.timer = timeit.Timer(call)

    def sample(self, calls):
        """The seconds for a call, and its units. Time spent waiting for the core is left out, and
        work in other threads or processes is timed by the CPU time of them all."""
        before = clocks()
        self.timer.timeit(calls)
        elapsed, own, everyone = (now - then for now, then in zip(clocks(), before, strict=True))
        seconds = everyone if everyone > 1.1 * own + 1e-4 else max(elapsed, own)
        return seconds / calls, self.units


def serve():
    answers, jobs = os.fdopen(os.dup(1), "w", buffering=1), Jobs()
    os.dup2(2, 1)  # what a job prints is no answer
    package = Path(import_module("squareone").__file__).parent
    assert package.parent.samefile(os.environ["PYTHONPATH"]), f"{package} is another build"
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        try:
            answer = "done", getattr(jobs, name)(*arguments)
        except pytest.skip.Exception as reason:
            answer = "skipped", str(reason)
        except (Exception, pytest.fail.Exception) as error:
            answer = "failed", f"{type(error).__name__}: {error}"
        print(json.dumps(answer), file=answers)


if __name__ == "__main__":
    serve()
