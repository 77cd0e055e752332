from collections.abc import Callable

from typing_extensions import Buffer

from ..simulation import Walk
from .structure import Structure

def resolve(moves: Structure, *, thresholds: Callable[[int], list[int]]) -> Structure: ...
def walk(
    moves: Structure, *, endings: list[int], costs: Buffer | None, mean_steps: float
) -> tuple[Walk, list[int]]: ...
def path(
    moves: Structure, seed: int, trial: int, steps: int, *, names: list[object]
) -> tuple[object, ...]: ...
