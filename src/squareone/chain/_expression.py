"""Writes a total as the expression whose Laplace transform `fast.chain.transform` evaluates.

Eliminating the states writes T as an *expression*, as Kleene's method writes an automaton as a
regular expression. Each term is a random total, made from independent copies of earlier terms:

    term     is                                                   its transform
    COST     the reward c of one move                             exp(-sc)
    SUM      a, and then b                                        A B
    MIX      b with chance p, and otherwise a                     (1 - p) A + p B
    REPEAT   a, a geometric number of times whose mean is m       1 / (1 + m (1 - A))
"""

from collections import defaultdict
from functools import cache
from math import exp, expm1, inf, isfinite, log, log1p
from typing import NamedTuple

from ..reference.chain import Rewards, Structure, factorize
from ..reference.chain.rewards import endless
from ..reference.chain.structure import start_of, transient
from ..reference.linear.components import State
from ..reference.linear.elimination import Number

COST, SUM, MIX, REPEAT = range(4)
START, END = object(), object()
NEGLIGIBLE = 1e-300  # as a chance


class Term(NamedTuple):
    kind: int
    a: int = 0  # the places of earlier terms. That at place 0 is a cost of 0
    b: int = 0
    value: float = 0  # c, p or m. A p is at most 1/2, so that 1 - p has its digits too


def expression(moves: Structure, rewards: Rewards, most: float) -> list[Term]:
    """The last term is the total. It is empty if it would have more than `most` terms."""
    terms = [Term(COST)]
    # From one state to another: the chance to go there, and the term for what that costs.
    ways: dict[State, dict[State, tuple[Number, int]]] = defaultdict(dict)

    def new(kind: int, a: int = 0, b: int = 0, value: Number = 0) -> int:
        terms.append(Term(kind, a, b, float(value)))
        return len(terms) - 1

    def then(a: int, b: int) -> int:
        return new(SUM, a, b) if a and b else a or b

    def connect(source: State, target: State, chance: Number, term: int) -> None:
        (rare, b), (usual, a) = sorted([(chance, term), ways[source].get(target, (0, 0))])
        p = float(rare / (rare + usual))
        ways[source][target] = rare + usual, new(MIX, a, b, p) if a != b and p > NEGLIGIBLE else a

    price = cache(lambda cost: new(COST, value=cost) if cost else 0)
    passing, doomed = transient(moves), endless(moves, rewards)
    rows = {at: [(m.to, m.chance, rewards(m)) for m in passing[at]] for at in passing}
    for state, row in ({START: [(start_of(moves), 1, 0)]} | rows).items():
        for to, chance, cost in row:
            is_trapped = to in doomed and to not in passing
            connect(state, to if to in passing else END, chance, price(inf if is_trapped else cost))
    for state, sources, _, _ in factorize(moves):
        onward = ways.pop(state)
        staying, loop = onward.pop(state, (0, 0))
        leaving = sum(chance for chance, _ in onward.values())
        clique = len(sources.keys() & onward.keys())  # these all come to lead to each other
        if len(terms) + max(len(sources) * len(onward), clique**3 / 2) > most:
            return []
        m = float(staying / leaving)
        loops = new(REPEAT, loop, value=m) if loop and m > NEGLIGIBLE else 0
        for source in [*sources, *[START] * (state in ways[START])]:
            chance, term = ways[source].pop(state)
            term = then(term, loops)
            for target, (later, rest) in onward.items():
                connect(source, target, chance * later / leaving, then(term, rest))
    return [*terms, Term(SUM, ways[START][END][1])]


def _log_transform(term: Term, a: float, b: float) -> float:
    """Of a term that is no cost, from those of its parts. It is `inf` where the mean diverges."""
    kind, _, _, value = term
    if kind == SUM:
        return -inf if -inf in (a, b) else a + b
    if kind == REPEAT:
        growth = value * expm1(a) if a < 700 else inf
        return -log1p(-growth) if growth < 1 else inf
    if not isfinite(max(a, b)):
        return max(a, b)
    if b - a > -log(value):
        return b + log(value + (1 - value) * exp(a - b))
    return a + log1p(value * expm1(b - a))


def log_chance_of_least(terms: list[Term]) -> float:
    """That the total is the least that it can be."""
    found: list[tuple[float, float]] = []  # each term's least, and the logarithm of its chance
    for term in terms:
        if term.kind == COST:
            found.append((term.value, 0))
            continue
        a, b = found[term.a], found[term.b]
        least = {SUM: a[0] + b[0], MIX: min(a[0], b[0]), REPEAT: 0}[term.kind]
        logs = (chance if term.kind == SUM or own == least else -inf for own, chance in (a, b))
        found.append((least, _log_transform(term, *logs)))
    return found[-1][1]
