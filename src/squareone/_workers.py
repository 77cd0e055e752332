"""The task that a worker runs. Every release finds it by this name, with these arguments.

The job travels as bytes, so that a worker compares versions before it meets an unknown name.
"""

import pickle
from typing import Any

from ._support.errors import ClusterError
from .reference import stream

TASK_FORMAT = 3


def version() -> str:
    return f"{stream.VERSION} (task format {TASK_FORMAT})"


def play_remotely(run_version: object, job: bytes, trials: range) -> Any:
    if run_version != version():
        raise ClusterError(
            f"a worker has version {version()} of the random stream, but this run uses "
            f"version {run_version}; install the same squareone on every worker"
        )
    return pickle.loads(job).play_apart(trials)
