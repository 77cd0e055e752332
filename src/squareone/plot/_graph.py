"""A chain's states and moves, as Graphviz draws them."""

import os
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._inputs.numbers import Chance, check_chance
from .._model import State
from .._support.errors import escape, refusal
from .._support.format import bad_value, format_percent
from .._support.limits import MAX_DRAWN
from .._support.words import format_total, short_chance
from .._twins.arithmetic import FAST
from ..chain import Chain, ContinuousChain
from ..decision import Strategy
from ._canvas import BLUE, GREY, RED, SKY

if TYPE_CHECKING:
    from ._dot import Drawing

Arrow = tuple[Any, Any, tuple[str, ...]]  # its ends, and its cost in words
LINE, LONGEST_NAME = 24, 72  # characters
ENDING = {"peripheries": "2", "fillcolor": SKY}
TRAP = {"style": "rounded,filled,dashed", "color": RED, "fillcolor": "#fbe3d0"}
RISE = {"color": BLUE, "weight": "100"}  # heavy, so that the levels stand in one line
FALL = {"color": RED, "fontcolor": RED, "constraint": "false"}
STAY = FALL | {"tailport": "w", "headport": "w"}  # on the side that has no falls


def graph(
    chain: Chain | ContinuousChain | Strategy,
    file: str | os.PathLike[str] | None = None,
    *,
    min_chance: Chance = 0,
) -> "Drawing":
    """The states that play can reach, and the moves between them with their chances and costs.

    It returns a `graphviz.Digraph`, which a notebook shows, and saves it to any `file` that ends
    in .svg, .png or .dot. Likelier moves are thicker, and those below `min_chance` are hidden. In
    continuous time, a move's chance is that of being the next jump. A `Strategy` is drawn as the
    chain that it plays, with each state's action under its name.
    """
    from ._dot import check_file

    least = check_chance("min_chance", min_chance)
    if isinstance(chain, Strategy):
        drawing = draw_graph(chain.chain, chain.actions, least)
    else:
        drawing = draw_graph(chain, {}, least)
    if file is not None:
        Path(file).write_bytes(drawing._picture(check_file("file", file)))
    return drawing


def draw_graph(
    game: Chain | ContinuousChain, notes: Mapping[State, object], least: Fraction
) -> "Drawing":
    """A state's note goes under its name."""
    from ._dot import Drawing, as_text

    chain = game._jumps if isinstance(game, ContinuousChain) else game
    if not isinstance(chain, Chain):
        raise bad_value("chain", chain, "be a Chain, a Ladder, a ContinuousChain or a Strategy")
    check_size("states", len(chain._solving.states))
    number = {state: str(index) for index, state in enumerate(chain.states)}
    endings, traps = (
        {chain._model.names[state] for state in states}
        for states in (chain._solving.endings, chain._solving.traps(FAST))
    )
    weights = read_arrows(game.moves, {*number} - endings)
    shares = shares_of(weights)
    arrows = {arrow: share for arrow, share in shares.items() if share >= least}
    check_size("moves", len(arrows))
    rises, common = find_rises([*number], arrows), common_costs(shares)
    traps = traps if len(traps) < len(number) else set()  # of a chain that is not meant to end
    key = ["double border: an ending"] * bool(endings)
    key += ["dashed: a trap, which play never leaves"] * bool(traps)
    key += ["each arrow shows its rate"] * (game is not chain)
    key += [f"moves with a chance below {format_share(least)} are hidden"] * (arrows != shares)
    if len(everywhere := {cost for *_, cost in shares}) == 1 and len(shares) > 1:
        key += [f"each move: {line}" for line in everywhere.pop()]
        common = dict.fromkeys(number, ())

    font = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": "11"}
    drawing = Drawing(name="chain")
    drawing.attr(rankdir="BT" if rises else "LR", ranksep="0.3", pad="0.15", **font)
    # Left to itself, dot spends minutes on straightening a few hundred long arrows.
    effort = (MAX_DRAWN["moves"] / max(len(arrows), 1)) ** 3
    drawing.attr(nslimit=f"{effort:.0f}", mclimit=f"{min(effort / 5, 1):.2g}")
    drawing.attr(label=as_text(key), fontcolor=GREY)
    drawing.attr("node", shape="box", style="rounded,filled", fillcolor="white", color=BLUE)
    drawing.attr("node", width="0.5", height="0.4", **font | {"fontsize": "13"})
    drawing.attr("edge", color=GREY, arrowsize="0.7", **font)
    drawing.node("start", "start", shape="plain", style="", fontcolor=GREY)
    drawing.edge("start", number[chain.start])
    for state, name in zip(number, name_states([*number]), strict=True):
        lines = textwrap.wrap(name, LINE) + textwrap.wrap(shorten(notes.get(state, "")), LINE)
        lines += common.get(state, ())
        look = ENDING if state in endings else TRAP if state in traps else {}
        drawing.node(number[state], as_text(lines), **look, group="levels" if rises else None)
    for (source, target, cost), share in arrows.items():
        tail, head, look = number[source], number[target], {}
        if rises:
            look = RISE if (source, target) in rises else STAY if head == tail else FALL
        words = (
            format_share(share) if game is chain else f"{float(weights[source, target, cost]):.4g}"
        )
        lines = [
            f" {line} " for line in (words, *cost * (source not in common))
        ]  # clear of the arrow
        drawing.edge(tail, head, as_text(lines), penwidth=f"{0.4 + 2.6 * share:.2f}", **look)
    return drawing


def check_size(things: str, count: int) -> None:
    if count > MAX_DRAWN[things]:
        raise refusal(
            f"a graph of {count:,} {things} is too large to read; the most is {MAX_DRAWN[things]}",
            "draw a smaller chain, such as Chain.until() gives",
            *["hide the unlikely ones with min_chance"] * (things == "moves"),
        )


def read_arrows(moves: Iterable[tuple[Any, ...]], played: set[State]) -> dict[Arrow, Fraction]:
    """The chance or rate of each. Moves that are alike make one arrow."""
    weights: dict[Arrow, Fraction] = defaultdict(Fraction)
    for source, target, chance, *cost in moves:
        if source in played:
            weight = Fraction(repr(chance) if isinstance(chance, float) else chance)
            weights[source, target, describe_cost(*cost) if cost else ()] += weight
    return weights


def shares_of(weights: dict[Arrow, Fraction]) -> dict[Arrow, Fraction]:
    sums: dict[State, Fraction] = defaultdict(Fraction)
    for (source, *_), weight in weights.items():
        sums[source] += weight
    return {arrow: weight / sums[arrow[0]] for arrow, weight in weights.items()}


def common_costs(arrows: Iterable[Arrow]) -> dict[State, tuple[str, ...]]:
    """Where several moves from a state all cost the same, that goes under its name."""
    costs = defaultdict(list)
    for source, _, cost in arrows:
        costs[source].append(cost)
    return {state: each[0] for state, each in costs.items() if len({*each}) == 1 < len(each)}


def find_rises(states: list[Any], arrows: Iterable[Arrow]) -> set[tuple[State, State]]:
    """The moves up, if it is a ladder: its states are numbers, and each rises to the next alone."""
    if not all(type(state) is int for state in states):
        return set()
    rises = {(source, target) for source, target, _ in arrows if target > source}
    return rises if rises == {*pairwise(sorted(states))} else set()


def describe_cost(cost: Any) -> tuple[str, ...]:
    """A line for each resource that is spent."""
    named = cost if isinstance(cost, Mapping) else {"cost": cost}
    return tuple(
        f"{shorten(name)} {format_total(float(Fraction(amount)), 10)}"
        for name, amount in named.items()
        if amount or named is not cost
    )


def format_share(share: Fraction) -> str:
    is_extreme = 0 < share < 1e-6 or 0 < 1 - share < 1e-6
    return short_chance(share) if is_extreme else format_percent(float(share))


def name_states(states: Sequence[State]) -> list[str]:
    """Text gets quotes where it could be misread, and names that still look alike get numbers."""
    names = [shorten(state) for state in states]
    uses = Counter(names)
    for index, (state, name) in enumerate(zip(states, [*names], strict=True)):
        if isinstance(state, str) and (uses[name] > 1 or name != name.strip() or not name):
            names[index] = shorten(repr(str(state)))
    uses = Counter(names)
    return [f"{name} #{n}" if uses[name] > 1 else name for n, name in enumerate(names, 1)]


def shorten(thing: object) -> str:
    text, half = str(thing), LONGEST_NAME // 2
    return escape(text if len(text) <= LONGEST_NAME else f"{text[:half]}…{text[-half:]}")
