from collections.abc import Callable, Sequence

_Totals = tuple[int, int, int, int, int, int, int, int, int, bytes, bytes]
_Heartbeat = Callable[[], object]

def words(seed: int, trial: int, first_block: int, blocks: int) -> Sequence[int]: ...
