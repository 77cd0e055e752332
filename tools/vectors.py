"""Prints the test vectors for ports, made by the reference alone. docs/stream.md explains them."""

import json
from fractions import Fraction
from itertools import count
from typing import Any

import squareone as sq
from squareone._judge.simulators import KINDS, RunRequest
from squareone._judge.simulators.streams import long_games, on_thresholds
from squareone._support.format import format_rounded
from squareone.reference import stream

SPEC: dict[str, Any] = {"backend": "reference"}
BOARDS = [[], ["1"], ["0.5", "0.25"], ["0.4"], ["0.00064"], ["0.4", "0.28"], ["0.1"] * 20]
BOARDS += [["0.97"] * (squares - 1) for squares in (8, 9, 16, 17, 33, 64, 65, 66)]
GAMBLERS = [(5, 25, "1/2", None), (5, 10, "0.45", 7), (3, 10, "1/2", 7), (5, 25, "0.49", None)]
GAMBLERS += [(8, 16, "1/2", bets) for bets in (31, 32, 33, 127, 128, 129)]
GAMBLERS += [(0, 4, "1/2", None), (4, 4, "1/2", None), (2, 4, "0", None), (2, 4, "1", None)]
GAMBLERS += [(2, 4, "0.5000000001", None)]
PROMOS = [(9, 3, 1, 3), (4, 3, 1, 3), (5, 2, 0, 2), (20, 6, 2, 4)]
RELEASE = ["build test 0.9 2", "build build 0.1 2", "test shipped 0.7 10", "test build 0.25 10"]
CHAINS = [[*RELEASE, "test dropped 0.05 10"], ["a b 1 0", "b a 1/3 0.1", "b c 0 1", "b d 2/3 0.25"]]
CHAINS += [[f"wheel {to} 1/7 {cost}" for cost, to in enumerate(["wheel", *"abc", "wheel", *"ad"])]]
CHAINS += [[f"a {to} 0.333333333 1" for to in "abc"]]
RUNS = [(1, 0, 1000), (0, 0, 1), (2**64 - 1, 2**32 - 8, 17), (2**32 + 5, 2**64 - 3, 3)]


def runs(game: Any, *counts: str) -> list[dict[str, object]]:
    return [
        {"seed": str(seed), "first_trial": str(first), "trials": trials}
        | {name: getattr(run, name) for name in (*counts, "shortest", "longest")}
        for seed, first, trials in RUNS
        for run in [game.simulate(trials, seed, first_trial=first, threads=1, **SPEC)]
    ]


def odds(game: Any, *names: str) -> dict[str, str | None]:
    values = {name: getattr(game.odds(exact=True), name) for name in names}
    return {name: None if value is None else str(value) for name, value in values.items()}


def board(probabilities: list[str]) -> dict[str, object]:
    game = sq.Board(probabilities)
    mean = Fraction(game.expected_turns(exact=True))
    return {
        "probabilities": probabilities,
        "expected_turns": str(mean),
        "expected_turns_float": float(mean),
        "rounded_turns": str(game.rounded_turns(**SPEC)),
        "runs": runs(game, "total_turns") if mean < 300 else [],
    }


def gambler(stake: int, goal: int, p: str, max_bets: int | None) -> dict[str, object]:
    game = sq.Gambler(stake, goal, p, max_bets)
    money = "expected_money", "expected_money_if_timeout"
    return {"stake": stake, "goal": goal, "p": p, "max_bets": max_bets} | {
        "odds": odds(game, "win", "lose", "timeout", "expected_bets", *money),
        "runs": runs(game, "wins", "losses", "timeouts", "total_bets"),
    }


def promo(*deck: int) -> dict[str, object]:
    game = sq.Promo(*deck)
    return vars(game) | {
        "odds": odds(game, "win", "lose", "expected_moves"),
        "runs": runs(game, "wins", "losses", "total_moves"),
    }


def chain(lines: list[str]) -> dict[str, object]:
    game = sq.Chain(moves := [line.split() for line in lines])
    return {
        "moves": moves,
        "endings": {name: str(chance) for name, chance in game.endings(exact=True).items()},
        "expected_steps": str(game.steps.mean(exact=True)),
        "expected_cost": str(game.cost.mean(exact=True)),
        "runs": runs(game, "endings", "total_steps", "total_cost"),
    }


def block(seed: int, trial: int, number: int) -> dict[str, object]:
    words = [f"{word:08x}" for word in stream.block(seed, trial, number)]
    return {"seed": str(seed), "trial": str(trial), "block": str(number), "words": words}


def edge(request: RunRequest, why: str) -> dict[str, object]:
    game, trials, seed, _ = request
    kind = next(kind for kind in KINDS.values() if isinstance(game, kind.type))
    run = game.simulate(trials, seed, threads=1, **SPEC)
    settings = json.loads(json.dumps(kind.values(game), default=lambda p: format_rounded(p, "f")))
    counts = {name: getattr(run, name) for name in kind.counts}
    return {"why": why, "game": kind.name, **settings, "seed": str(seed), "trials": trials} | counts


def vectors() -> str:
    """JSON with one game on each line."""
    places = [(0, 0, 0), (1, 0, 0), (1, 0, 1), (1, 1, 0), (2**32, 2**32, 2**32), (2**64 - 1,) * 3]
    sections = {
        "blocks": [block(*place) for place in places],
        "boards": [*map(board, BOARDS)],
        "gamblers": [gambler(*rules) for rules in GAMBLERS],
        "promos": [promo(*deck) for deck in PROMOS],
        "chains": [*map(chain, CHAINS)],
        "edges": [edge(request, "threshold") for request in on_thresholds(1)]
        + [edge(request, "long") for request in long_games(count(1))],
    }
    parts = [f'"format_version": 1,\n"stream_version": {stream.VERSION}']
    for name, entries in sections.items():
        parts.append(f'"{name}": [\n' + ",\n".join(map(json.dumps, entries)) + "\n]")
    return "{\n" + ",\n".join(parts) + "\n}\n"


if __name__ == "__main__":
    print(vectors(), end="")
