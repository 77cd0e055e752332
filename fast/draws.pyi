from collections.abc import Callable

from typing_extensions import Buffer

from .graph import Graph
from .simulation import Walk

def resolve(moves: Graph, thresholds: Callable[[int], list[int]]) -> Graph: ...
def walk(
    moves: Graph, *, endings: list[int], costs: Buffer | None, mean_steps: float
) -> tuple[Walk, list[int]]: ...
