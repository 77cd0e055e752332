"""From a question about a chain to the twin that answers it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar, cast

from .._inputs.numbers import Real
from .._inputs.rounding import warn_of_rounded
from .._support.arrays import Mask
from .._support.budget import Unproven
from .._support.errors import ApproximationWarning, LimitError, warn_of_input
from .._twins.arithmetic import FAST, REFERENCE, Method
from .._twins.backends import load
from ..reference import chain as reference
from .model import Model
from .rewards import STEPS, Amounts, Costs, Prices
from .twins import FastChain, ReferenceChain

T = TypeVar("T")
QUICK = 0.05  # of the reference's limit on work, which is a few seconds
SPREADS = reference.variance, reference.standard_deviation


class Solving:
    """A chain's model, with what has been worked out for its questions so far.

    If some endings are `given`, only the games of the `whole` chain that have one of them count.
    """

    lender: "Solving | None" = None  # of the fast twin's chain

    def __init__(
        self, model: Model, given: tuple[int, ...] = (), whole: "Solving | None" = None
    ) -> None:
        self.model, self.given = model, given
        self.whole = (whole or Solving(model)) if given else None
        self.kept: dict[object, Any] = {}

    def solve(self, rule: Callable[..., T], method: Method, *arguments: Any) -> T:
        """Answers a question of `reference.chain`. This is the one place that decides what to try:
        plain doubles where they can be proven, then the twin's solver, and last a warning."""
        if method is not FAST:
            return self.twin(method, is_asked=True).solve(rule, *arguments)
        if not self.given and (matrix := self.model.matrix) is not None:
            shortcut = getattr(load("fast", "chain.dense"), rule.__name__, None)
            if shortcut and (found := shortcut(matrix, *arguments)) is not None:
                return cast(T, found)
        elif rule is reference.after and not self.given:
            found = load("fast", "chain.stepping").after(self.model, *arguments)
            if found is not None:
                return cast(T, found)
        try:
            return self.fast.solve(rule, *arguments)
        except Unproven as unproven:
            # No number of digits proves a variance of 0, or one far below the rounding of the mean.
            if rule in SPREADS:
                with suppress(LimitError):
                    if not arguments[0].has_negative and self.is_constant(*arguments):
                        return cast(T, 0)
                with suppress(LimitError):
                    return self.reference(REFERENCE, QUICK).solve(rule, *arguments)
            return cast(T, with_a_warning(unproven))

    def twin(self, method: Method, is_asked: bool = False) -> FastChain | ReferenceChain:
        """If a user has asked for `exact`, it warns once of floats that look rounded."""
        if is_asked and method.exact and "rounding" not in self.kept:
            warn_of_rounded(self.model.chances, self.model.costs)
            self.kept["rounding"] = True
        return self.fast if method is FAST else self.reference(method)

    @cached_property
    def fast(self) -> FastChain:
        if self.lender:
            self.lender.fast.was_asked = True  # so that it keeps its solver for the other costs
            return self.lender.fast
        if self.whole:
            return self.fast_given()
        return FastChain(load("fast", "chain").Structure.of(self.model))

    def fast_given(self, **settings: bool) -> FastChain:
        assert self.whole
        whole = self.whole.fast
        try:
            moves = whole.solve(reference.given, self.given, **settings)
        except Unproven as unproven:
            moves = with_a_warning(unproven)
        return FastChain(cast(Any, moves), way=whole.way)

    def reference(self, method: Method, share: float = 1) -> ReferenceChain:
        """One that may take only a `share` of the limit on work is not kept."""
        chain: ReferenceChain | None = self.kept.get(method) if share == 1 else None
        if not chain and self.whole:
            whole = self.whole.reference(method, share)
            chain = whole.with_moves(whole.solve(reference.given, self.given), method)
        chain = chain or ReferenceChain(self.model, method, share)
        return cast(ReferenceChain, self.kept.setdefault(method, chain)) if share == 1 else chain

    def at_other_costs(self, model: Model) -> "Solving":
        """They share one factorization. The reference's depends on the digits that costs need."""
        other = Solving(model, self.given)
        other.lender = self
        return other

    # What play can reach takes no arithmetic of chances, so it is the same for both twins.

    @cached_property
    def reached(self) -> Mask:
        if self.lender:
            return self.lender.reached
        model = self.model
        return model.reached & model.leading_to(self.given) if self.given else model.reached

    @cached_property
    def states(self) -> list[int]:
        return [*self.reached.nonzero()[0].tolist()]

    @cached_property
    def endings(self) -> list[int]:
        return [*(self.reached & ~self.model.played).nonzero()[0].tolist()]

    def taken(self) -> Mask:
        """Whether each move can be made."""
        model, reached = self.model, self.reached
        taken: Mask = (reached & model.played)[model.sources] & reached[model.targets]
        return taken & model.possible

    # Totals. Each is of `STEPS` or of `costs`.

    @cached_property
    def costs(self) -> Costs:
        model, given = self.model, self.given  # and not self, which would make a cycle
        return Costs(model, lambda: Solving(model, given).reached)

    def prices(self, amounts: Amounts) -> Prices:
        if (key := ("prices", amounts)) not in self.kept:
            self.kept[key] = Prices(amounts.each, None if amounts is STEPS else self.taken())
        return cast(Prices, self.kept[key])

    def extremes(self, amounts: Amounts, method: Method) -> tuple[Real, Real, bool]:
        """The least total, the most that is finite, and whether it can grow for ever."""
        if (key := ("extremes", amounts, method)) not in self.kept:
            self.kept[key] = self.twin(method).solve(reference.extremes, amounts)
        return cast("tuple[Real, Real, bool]", self.kept[key])

    def is_constant(self, amounts: Amounts) -> bool:
        """Whether every game has the same total, where a float can tell the units apart."""
        least, most, endless = self.extremes(amounts, FAST)
        if endless or not most < 2**50 * (prices := self.prices(amounts)).unit:
            return False
        return prices.multiple(*least.as_integer_ratio()) == prices.multiple(
            *most.as_integer_ratio()
        )

    def traps(self, method: Method) -> set[int]:
        return cast("set[int]", self.twin(method).solve(reference.traps))


def with_a_warning(unproven: Unproven[T]) -> T:
    bound = f"a share of {2 * unproven.error:.0e}" if unproven.error < 0.1 else "all its digits"
    warn_of_input(
        f"this answer may be off by {bound}, where 1e-12 is usual; exact=True and "
        "backend='reference' keep more digits, on a smaller chain",
        ApproximationWarning,
    )
    return unproven.answer
