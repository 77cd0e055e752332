"""The user's arguments for reading a model, and the checks that every model gets."""

from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass

from .._inputs.chances import Chances, read_amounts
from .._inputs.containers import single
from .._inputs.rounding import read_computed
from .._inputs.tables import as_name, as_text
from .._model import Model, find_state
from .._support.arrays import Floats, Mask
from .._support.format import bad_value
from .rates import without_diagonal
from .slips import Place, check_actions, check_default_start, check_endings, check_sources
from .sums import check_sums

Names = tuple[str, ...]  # those that one column may have

ACTION = "action", "actions", "choice", "decision"
FROM = "from", "from state", "source"
TO = "to", "to state", "target", "next", "next state"
CHANCE = "chance", "chances", "probability", "prob", "p"
RATE = "rate", "rates", "intensity", "hazard", "lambda"
COST, REWARD = ("cost", "costs"), ("reward", "rewards")
DONE = "done", "is done", "terminated", "terminal", "is terminal", "absorbing", "is final"
# With no column of chances, these stand in, as pandas, Polars, R and Gephi name them.
WEIGHT = "count", "counts", "n", "freq", "frequency", "size", "len", "weight", "proportion"


@dataclass
class Request:
    """Moves that `act` make a decision process, and `rates` a chain in continuous time."""

    start: object = None
    normalize: bool = False
    endings: object = None
    columns: object = None
    costs: object = None
    act: bool = False
    rates: bool = False

    def __post_init__(self) -> None:
        """pandas takes normalize="columns", which must not pass for True."""
        if not isinstance(self.normalize, bool | int) and not isinstance(
            single("normalize", self.normalize), int
        ):
            raise bad_value("normalize", self.normalize, "be True or False")
        if isinstance(self.endings, str):
            self.endings = [self.endings]
        elif isinstance(self.endings, Iterable) and isinstance(self.endings, Sized):
            self.endings = [*self.endings]
        elif self.endings is not None:
            raise bad_value("endings", self.endings, "be a list of states")

    @property
    def names_columns(self) -> bool:
        return self.columns is not None or self.costs is not None

    def weights(self, name: Callable[[int], str], values: object) -> Chances:
        """Reads the chances, or rates, whose signs are checked later, with a generator's
        diagonal."""
        return (
            read_amounts(name, values, signed=True) if self.rates else read_computed(name, values)
        )

    def cost_names(self) -> list[str]:
        names = [as_text(name).strip() for name in _listed(self.costs)]
        if self.costs is not None and not 0 < len(names) == len({*map(as_name, names)} - {""}):
            rule = "be a list of the names of different columns, such as ['gold', 'items']"
            raise bad_value("costs", self.costs, rule)
        return names

    def headers(self) -> list[dict[str, Names]]:
        """The columns to look for, by their roles. The best header comes first.

        A named cost has the role "cost " and its name.
        """
        named = {f"cost {name}": (as_name(name),) for name in self.cost_names()}
        roles = ["from", "action", "to", "chance"] if self.act else ["from", "to", "chance"]
        choices: list[dict[str, Names]]
        if self.columns is not None:
            given = self._column_names(roles, [name for (name,) in named.values()])
            choices = [{role: (name,) for role, name in zip([*roles, "cost"], given, strict=False)}]
        else:
            kinds = [RATE] if self.rates else [CHANCE, WEIGHT]
            usual = {"from": (*FROM, *["state"] * self.act), "action": ACTION, "to": TO}
            choices = [usual | {"chance": names, "cost": COST} for names in kinds]
        headers = []
        for header in choices:
            taken = {name for names in (*named.values(), *header.values()) for name in names}
            if named:  # a column that is named as a cost is nothing else
                header = {
                    role: tuple(name for name in names if (name,) not in named.values())
                    for role, names in header.items()
                    if role != "cost"
                }
            others = {"done": DONE} if named else {"done": DONE, "reward": REWARD}
            others = {role: names for role, names in others.items() if taken.isdisjoint(names)}
            headers.append(header | named | others)
        return headers

    def needs(self, role: str) -> bool:
        """Whether a table must have that column."""
        optional = (
            "done",
            "reward",
            *["cost"] * (self.columns is None),
            *["action"] * (not self.act),
        )
        return role not in optional

    def _column_names(self, roles: list[str], costs: list[str]) -> list[str]:
        names = [as_name(as_text(name)) for name in _listed(self.columns)]
        counts = len(roles), len(roles) + (not costs)
        if len(names) in counts and len({*names} - {"", *costs}) == len(names):
            return names
        count = " or ".join(map(str, sorted({*counts})))
        roles = [*roles[:-1], "rate"] if self.rates else roles
        kinds = ", ".join(roles) + (", beside costs" if costs else " and optionally cost")
        raise bad_value(
            "columns", self.columns, f"be a list of {count} different names: those of {kinds}"
        )

    def checked(
        self,
        model: Model,
        place: Place | None = None,
        *,
        sums: Floats | None = None,
        gaps: Mask | None = None,
        zero_rows: Sequence[int] = (),
        enough: int | None = None,
    ) -> Model:
        """The model with its start. `place` names a move, and the others are for the checks."""
        if self.start is not None:
            model = model.changed(start=find_state("start", self.start, model.numbers))
        endings: Sequence[object] | None = self.endings  # type: ignore[assignment]
        if self.rates:
            model, place, zero_rows = *without_diagonal(model, place), ()
        check_endings(model, endings, zero_rows, place)  # first, as a slip can spoil a sum
        check_actions(model, place)
        if self.normalize:
            check_sources(model, None if self.start is None else model.start, place)
        if not self.rates:
            check_sums(model, self.normalize, place, sums, gaps)
        if self.start is None:
            check_default_start(model, enough)
        return model


def _listed(names: object) -> list[object]:
    if isinstance(names, Iterable) and isinstance(names, Sized):
        return [] if isinstance(names, str | set) else [*names]
    return []
