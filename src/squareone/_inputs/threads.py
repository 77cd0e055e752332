"""How many threads to use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from .._support.limits import MAX_THREADS
from .numbers import check_integer


def thread_count(threads: object) -> int:
    """The number asked for, or else the cores that this process may use."""
    if threads is not None:
        return check_integer("threads", threads, 1, MAX_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, cpu_quota("/"))


def threads_for_solving() -> int:
    """Only one where NumPy's are told to use one."""
    return 1 if os.getenv("OMP_NUM_THREADS") == "1" else thread_count(None)


def is_worth_threads(nanoseconds: float) -> bool:
    """Whether a solve should use threads."""
    return nanoseconds > 3e8 and threads_for_solving() > 1


@cache
def cpu_quota(root: str) -> int:
    """The cores' worth of time that Linux control groups allow, as in a container. Rounded up."""
    quotas = [MAX_THREADS]
    for folder in control_groups(Path(root)):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # versions 2 and 1
            with suppress(OSError, ValueError, ZeroDivisionError):  # no such file, or "max"
                time, period = " ".join((folder / name).read_text() for name in files).split()
                if int(time) > 0:
                    quotas.append(math.ceil(int(time) / int(period)))
    return min(quotas)


def control_groups(root: Path) -> Iterator[Path]:
    """This process's groups and those above them, as any may have the quota."""
    with suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = Path(path.lstrip("/"))
                for mount in {controllers, controllers and "cpu"}:
                    yield from (
                        root / "sys/fs/cgroup" / mount / up for up in (group, *group.parents)
                    )
