"""Turns what earlier releases pickled into today's layouts. Nothing else reads the old ones.

Pickles of 1.0.0 also look for some names in `_errors`, `_stock`, `_audit` and `_run`.
"""

from typing import Any, NamedTuple

from ._support.arrays import np
from ._support.errors import InputError

CHAIN_FORMAT = 3  # of a chain, a ladder, a decision process and a strategy
RUN_FORMAT = 3


def upgraded_chain(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had at most one given ending, and no named costs."""
    _check_format("chain", stored["format"], CHAIN_FORMAT)
    if stored["format"] == 1:
        stored = stored | {"given": () if stored.get("given") is None else (stored["given"],)}
    if stored["format"] < 3 and "rules" in stored:  # a ladder's cost of 1 was the unstated one
        stored = stored | {"is_priced": stored["rules"][2] != 1}
    elif stored["format"] < 3 and stored["costs"]:
        stored = stored | {"costs": _without_default_loops(stored)}
    added = dict.fromkeys(("traps", "unexplored", "criterion"), ())
    return {**added, "named": {}, "doubt": "", "plan": None, **stored}


def _without_default_loops(stored: dict[str, Any]) -> tuple[bytes, object]:
    """A cost that was left out was stored as 1. On an ending's own loop, it is left out again, and
    so is not taken for a cost that goes on for ever."""
    first, targets = (np.frombuffer(stored[key], "<i4") for key in ("first", "targets"))
    sources = np.arange(len(first) - 1).repeat(np.diff(first))
    leaves = (sources != targets) & (np.frombuffer(stored["chances"][0], "<f8") > 0)
    costs, others = np.frombuffer(stored["costs"][0], "<f8").copy(), stored["costs"][1]
    if (costs != 1).any():
        costs[~np.isin(sources, sources[leaves]) & (costs == 1)] = np.nan
    return costs.tobytes(), others


def upgraded_run(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 2 lacked only the totals of named costs, which have a default."""
    if "format" not in stored:
        return stored["_totals"].upgraded(stored["game"])  # type: ignore[no-any-return]
    _check_format("run", stored["format"], RUN_FORMAT)
    return stored


def _check_format(kind: str, found: int, newest: int) -> None:
    if found not in range(1, newest + 1):
        raise InputError(f"this {kind} has format {found}; it needs a newer squareone")


class TotalsOfFormat1(NamedTuple):
    """Totals as 1.0.0 pickled them. A gain is the last state less the first; bytes are int64."""

    wins: int
    losses: int
    timeouts: int
    length: int
    length_squares: int
    shortest: int
    longest: int
    gain: int
    gain_squares: int
    gains: bytes
    lengths: bytes

    def upgraded(self, game: Any) -> dict[str, Any]:
        names = "length", "length_squares", "shortest", "longest", "score", "score_squares"
        totals = {
            "endings": (self.losses, self.wins, self.timeouts),
            **dict(zip(names, self[3:9], strict=True)),
        }
        if not self.lengths:
            return {"totals": totals, "records": None}
        gains = np.frombuffer(self.gains, np.int64)
        if hasattr(game, "stake"):
            endings = np.select([gains == game.goal - game.stake, gains == -game.stake], [1, 0], 2)
        else:  # a board or a promo, where only a loss goes backwards
            endings = np.where(gains < 0, 0, 1)
        records = {
            "ending": ("=i4", endings.astype("=i4").tobytes()),
            "length": ("=i8", self.lengths),
        }
        if kind := game._score_type:
            records["score"] = kind, (gains * (endings == 2)).astype(kind).tobytes()
        return {"totals": totals, "records": records}
