"""Runs someone's program under limits, and leaves nothing of it behind."""

import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .._errors import InputError, format_value

MAX_OUTPUT = 16 * 2**20  # eight times the largest right answer
MARK = "SQUAREONE_CHECK_RUN"  # in the environment, to find children that leave the process group


class Fault(Exception):
    """What a program did wrong. Faults of one `kind` count as the same while shrinking."""

    def __init__(self, kind: str, text: str) -> None:
        super().__init__(text)
        self.kind = kind


class Program(NamedTuple):
    command: Sequence[str]
    timeout: float

    def run(self, arguments: Sequence[object] = (), stdin: str = "") -> tuple[str, float]:
        """What it printed, and the seconds it took. Raises `Fault` if it misbehaved."""
        mark = os.urandom(16).hex()
        with tempfile.TemporaryFile() as source:
            source.write(stdin.encode())
            source.seek(0)
            started = time.perf_counter()
            try:
                process = subprocess.Popen(
                    [*self.command, *map(str, arguments)],
                    stdin=source,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env={**os.environ, MARK: mark},
                    start_new_session=True,
                )
            except OSError as error:
                raise InputError(cannot_start(self.command[0], error)) from None
        with process:
            try:
                output, errors = collect(process, started + self.timeout)
                seconds = time.perf_counter() - started
            except subprocess.TimeoutExpired:
                raise Fault("hang", f"it was still running after {self.timeout:g} s") from None
            finally:
                kill_all(process.pid, mark)
        if process.returncode:
            raise Fault("crash", describe_crash(process.returncode, errors))
        return output.decode("utf-8-sig", "replace").replace("\r\n", "\n"), seconds


def collect(process: "subprocess.Popen[bytes]", deadline: float) -> tuple[bytearray, bytearray]:
    """Reads both outputs until the program ends, even if a child of it keeps them open."""
    assert process.stdout
    assert process.stderr
    output, errors = bytearray(), bytearray()
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, output)
        selector.register(process.stderr, selectors.EVENT_READ, errors)
        while selector.get_map() and time.perf_counter() < deadline:
            ended = process.poll() is not None
            ready = selector.select(0.02)
            if ended and not ready:
                break
            for key, _ in ready:
                if not (data := os.read(key.fd, 2**16)):
                    selector.unregister(key.fileobj)
                key.data.extend(data)
            if len(output) > MAX_OUTPUT:
                raise Fault("flood", f"it flooded its output, with over {MAX_OUTPUT >> 20} MB")
            del errors[2**12 : -(2**12)]  # debugging output is no fault; keep its two ends
    process.wait(max(deadline - time.perf_counter(), 0))
    return output, errors


def kill_all(group: int, mark: str) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    for environment in Path("/proc").glob("[0-9]*/environ"):  # Linux only
        with suppress(OSError):
            if f"{MARK}={mark}".encode() in environment.read_bytes():
                os.kill(int(environment.parent.name), signal.SIGKILL)


def describe_crash(status: int, errors: bytearray) -> str:
    how = (
        f"exit status {status}" if status > 0 else f"signal {-status} ({signal.strsignal(-status)})"
    )
    lines = errors.decode(errors="replace").expandtabs(4).strip().splitlines()
    lines = lines if len(lines) <= 8 else [*lines[:4], "...", *lines[-4:]]
    quoted = "".join(
        f"\n  {line[:200] if line.isprintable() else repr(line[:200])}" for line in lines
    )
    return f"it crashed with {how}" + (f", and said:{quoted}" if lines else "")


def cannot_start(name: str, error: OSError) -> str:
    hint = ""
    if isinstance(error, FileNotFoundError) and os.path.isfile(name) and os.sep not in name:
        hint = f"; for the file in this folder, write ./{name}"
    elif " " in name:
        hint = "; no shell is involved, so give each word of the command unquoted"
    return f"cannot run {format_value(name)}: {error.strerror}{hint}"
