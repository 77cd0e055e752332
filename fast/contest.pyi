from collections.abc import Iterable, Iterator
from types import ModuleType

def answers(
    chunks: Iterable[bytes], limits: ModuleType
) -> Iterator[int | tuple[str, int, str, int, int]]: ...
