"""Runs someone's program under limits, on any system, and leaves nothing of it behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import TIMEOUT_MAX, Event, Thread
from typing import IO, NamedTuple

import psutil

from .._support.errors import format_value
from .._support.limits import WAKE_SECONDS
from .commands import cannot_start, first_line_fault
from .report import CannotRunError, Fault
from .system import describe_status, seconds_unqueued

MAX_OUTPUT = 16 * 2**20  # eight times the largest right answer
MARK = "SQUAREONE_CHECK_RUN"  # in the environment, to find children wherever they have gone
# On Windows, only a wait that ends lets Ctrl-C in. Elsewhere such a wait polls, and spoils timings.
WAIT_SECONDS = WAKE_SECONDS if sys.platform == "win32" else None
PATIENCE = 31  # times the usual timeout, for a timed run
GRACE_SECONDS = 0.1  # for a child of the program to finish its output
FIRST_PIECES = 1, 3, 100  # bytes of a pipe that come alone, so that a read returns short


class Output(NamedTuple):
    text: str
    seconds: float


class Program(NamedTuple):
    command: Sequence[str]
    timeout: float
    memory: int | None = None  # bytes

    def run(
        self,
        arguments: Sequence[object] = (),
        stdin: str | Path = "",
        *,
        piped: bool = False,
        extra_seconds: float = 0,
        timed: bool = False,
    ) -> Output:
        """Raises `Fault` if it misbehaves. Its input is a file, unless that is to be `piped`.

        A `timed` run may take far longer, and its seconds leave out its wait for a free core.
        """
        timeout = self.timeout * (PATIENCE if timed else 1) + extra_seconds
        with ExitStack() as stack:
            source: int | IO[bytes] = subprocess.PIPE if piped else subprocess.DEVNULL
            if isinstance(stdin, Path):
                source = stack.enter_context(stdin.open("rb"))
            elif stdin and not piped:
                source = stack.enter_context(tempfile.TemporaryFile())
                source.write(stdin.encode())
                source.seek(0)
            run = Execution([*self.command, *map(str, arguments)], source)
            try:
                if piped:
                    start(feed, run.process.stdin, str(stdin).encode())
                seconds = run.wait(timeout, self.memory, timed)
            finally:
                run.end()
        if run.fault:
            raise run.fault
        if run.process.returncode:
            raise Fault("crash", describe_crash(run.process.returncode, run.errors))
        return Output(run.output.decode("utf-8-sig", "replace").replace("\r\n", "\n"), seconds)


def program_for(command: Sequence[str], timeout: float, memory: int | None) -> Program:
    if sys.platform != "win32" and (cause := first_line_fault(command[0])):
        raise CannotRunError(f"cannot run {format_value(command[0])}: {cause}")
    return Program(command, timeout, memory)


class Execution:
    """One process. Threads read its output and watch its limits, as pipes cannot be polled on
    Windows, and a wait with no timeout is the only exact one."""

    def __init__(self, words: list[str], source: int | IO[bytes]) -> None:
        self.mark, self.before = os.urandom(16).hex(), {*psutil.pids()}
        self.output, self.errors, self.over = bytearray(), bytearray(), Event()
        self.fault: Fault | None = None
        self.family: set[psutil.Process] = set()
        self.started = time.perf_counter()
        try:
            self.process = subprocess.Popen(
                words,
                bufsize=0,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, MARK: self.mark},
                # A process group of its own, so that Ctrl-C comes to us alone.
                start_new_session=sys.platform != "win32",
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise CannotRunError(cannot_start(words[0], error)) from None

    def wait(self, timeout: float, memory: int | None, timed: bool) -> float:
        readers = [
            start(self.read, self.process.stdout, self.output),
            start(self.read, self.process.stderr, self.errors),
        ]
        start(self.watch, timeout, memory)
        unqueued = seconds_unqueued(self.process, self.started) if timed else None
        while self.process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(WAIT_SECONDS)
        seconds = unqueued or time.perf_counter() - self.started
        self.over.set()
        for reader in readers:
            reader.join(GRACE_SECONDS)
        self.end()
        for reader in readers:  # whatever held the pipes open is gone now
            reader.join(10 * GRACE_SECONDS)
        return seconds

    def read(self, pipe: IO[bytes], into: bytearray) -> None:
        with pipe:
            while data := pipe.read(2**16):
                into += data
                if into is self.errors:
                    del into[2**12 : -(2**12)]  # debugging output is no fault; keep its two ends
                elif len(into) > MAX_OUTPUT:
                    self.stop("flood", f"it flooded its output, with over {MAX_OUTPUT >> 20} MB")
                    return

    def watch(self, timeout: float, memory: int | None) -> None:
        pause = 0.0005 if memory else min(timeout, TIMEOUT_MAX)
        while not self.over.wait(pause):
            if (elapsed := time.perf_counter() - self.started) >= timeout:
                self.stop("timeout", f"it was still running after {timeout:.3g} s")
            elif memory and (used := self.resident(memory)) > memory:
                sizes = (f"{size / 2**20:,.1f} MiB" for size in (used, memory))
                self.stop("memory", "it used {} of memory, and the limit is {}".format(*sizes))
            pause = min(max(elapsed / 20, 0.0005), 0.02)

    def resident(self, limit: int) -> int:
        """Pages that processes share count once. That is slow to find, so only past the limit."""
        sizes = self.measure(lambda process: process.memory_info().rss)
        if len(sizes) < 2 or sum(sizes) <= limit:
            return sum(sizes)
        once = sum(self.measure(own_share))
        time.sleep(0.005)  # while a child starts or ends, the shares may add up to too much
        return max(*sizes, min(once, sum(self.measure(own_share))))

    def measure(self, size_of: Callable[[psutil.Process], int]) -> list[int]:
        sizes = []
        for process in self.processes():
            with suppress(psutil.Error):
                sizes.append(size_of(process))
        return sizes

    def processes(self) -> list[psutil.Process]:
        """The program, and each new process that has its session, its mark or a parent in these."""
        found = []
        for pid in sorted({*psutil.pids()} - self.before):
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if (
                    process in self.family
                    or (pid == self.process.pid and self.process.returncode is None)
                    or (sys.platform != "win32" and os.getsid(pid) == self.process.pid)
                    or process.parent() in self.family
                    or process.environ().get(MARK) == self.mark
                ):
                    self.family.add(process)
                    found.append(process)
        return found

    def stop(self, kind: str, text: str) -> None:
        self.fault = self.fault or Fault(kind, text)
        self.kill()

    def kill(self) -> None:
        self.over.set()
        if sys.platform != "win32":  # this also gets those that have changed their environment
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()

    def end(self) -> None:
        if self.mark:
            self.kill()
            self.process.wait()
            self.mark = ""


def own_share(process: psutil.Process) -> int:
    """Linux divides each shared page among its users. Elsewhere such pages are left out."""
    memory = process.memory_full_info()
    return int(getattr(memory, "pss", memory.uss))


def start(work: Callable[..., object], *arguments: object) -> Thread:
    thread = Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def feed(pipe: IO[bytes], data: bytes) -> None:
    left = memoryview(data)
    with suppress(OSError), pipe:  # it need not read to the end
        for size in FIRST_PIECES:
            left = left[pipe.write(left[:size]) :]
            time.sleep(0.03)
        while left:
            left = left[pipe.write(left) :]


def describe_crash(status: int, errors: bytearray) -> str:
    how = describe_status(status)
    lines = errors.decode(errors="replace").expandtabs(4).strip().splitlines()
    lines = lines if len(lines) <= 8 else [*lines[:4], "...", *lines[-4:]]
    quoted = "".join(
        f"\n  {line[:200] if line.isprintable() else repr(line[:200])}" for line in lines
    )
    return f"it crashed with {how}" + (f", and said:{quoted}" if lines else "")
