from collections.abc import Mapping
from fractions import Fraction

from .simulation import Walk

def final_money(
    stake: int, goal: int, p: Fraction | float, max_bets: int | None
) -> tuple[dict[int, float], float]: ...
def odds(goal: int, chances: Mapping[int, float]) -> dict[str, float | None]: ...
def walk(stake: int, goal: int, p: Fraction, max_bets: int | None) -> Walk: ...
