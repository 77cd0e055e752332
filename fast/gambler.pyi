from fractions import Fraction

from .stream import _Heartbeat, _Totals

def odds(
    stake: int, goal: int, p: Fraction, max_bets: int | None
) -> tuple[dict[int, float], float]: ...
def simulate(
    stake: int,
    goal: int,
    p: Fraction,
    max_bets: int | None,
    seed: int,
    trials: range,
    per_game: bool,
    heartbeat: _Heartbeat,
) -> _Totals: ...
