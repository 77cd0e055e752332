from .stream import _Heartbeat, _Totals

def odds(cells: int, prizes: int, red_cards: int, need: int) -> tuple[list[float], list[float]]: ...
def simulate(
    cells: int,
    prizes: int,
    red_cards: int,
    need: int,
    seed: int,
    trials: range,
    per_game: bool,
    heartbeat: _Heartbeat,
) -> _Totals: ...
