"""What differs between operating systems: quoting, how a program ended, and locks on files."""

import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Literal

import portalocker

LOCK_SECONDS = 10  # ours are held for one read or one write
# Windows ends a crashed program with the exception's NTSTATUS code as its exit status.
CRASHES = {
    0x80000002: "misaligned data",
    0x80000003: "breakpoint",
    0xC0000005: "access violation",
    0xC0000017: "out of memory",
    0xC000001D: "illegal instruction",
    0xC000007B: "a DLL is damaged, or is for another CPU",
    0xC000008C: "array bounds exceeded",
    0xC000008E: "floating-point division by zero",
    0xC0000090: "invalid floating-point operation",
    0xC0000091: "floating-point overflow",
    0xC0000094: "integer division by zero",
    0xC0000095: "integer overflow",
    0xC0000096: "privileged instruction",
    0xC00000FD: "stack overflow",
    0xC0000135: "a DLL was not found",
    0xC0000139: "a function was not found in its DLL",
    0xC000013A: "stopped by Ctrl-C",
    0xC0000142: "a DLL failed to start",
    0xC0000374: "heap corruption",
    0xC0000409: "abort, or a stack buffer overrun",
    0xC0000417: "invalid argument to a C library function",
    0xE0434352: "uncaught .NET exception",
    0xE06D7363: "uncaught C++ exception",
}


def join_command(words: Sequence[str]) -> str:
    """The command as it can be pasted into this system's shell."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def describe_status(status: int) -> str:
    if status < 0:
        return f"signal {-status} ({signal.strsignal(-status)})"
    if status in CRASHES:
        return f"exception 0x{status:X} ({CRASHES[status]})"
    return f"exit status 0x{status:X}" if status >= 2**31 else f"exit status {status}"


def seconds_unqueued(process: subprocess.Popen[bytes], started: float) -> float | None:
    """Waits for its end, and gives its seconds less those in which it queued for a core. Only Linux
    tells, and only of the first thread, so the result is at least the CPU time if that fits."""
    if sys.platform == "linux":
        import resource

        with suppress(OSError):
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # which keeps its /proc
            seconds = time.perf_counter() - started
            queued = int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[1]) / 1e9
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            process.wait()
            working = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            return max(seconds - queued, min(seconds, working))
    return None


@contextmanager
def open_locked(path: Path, mode: Literal["rb", "a+b"]) -> Iterator[IO[bytes]]:
    """Opens a file, unbuffered, when no one else has it open in this way.

    An append is a seek and then a write on Windows and on NFS, so two at once can overlap.
    """
    lock = portalocker.Lock(path, mode, LOCK_SECONDS, check_interval=0.01, buffering=0)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(lock)
        except portalocker.LockException:  # there are no locks here, or it is held by `flock FILE`
            file = stack.enter_context(path.open(mode, buffering=0))
        yield file
