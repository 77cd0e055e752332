"""One of every public object. As a script, it stores those of the installed release.

This file must run on every release, so a sample that needs a later name is guarded.
"""

import io
import math
import pickle
from pathlib import Path

import squareone as sq

FOLDER = Path(__file__).parent
GAMES = {
    "board": lambda: sq.Board([0.5, "1/3"]),
    "empty board": lambda: sq.Board([]),
    "gambler": lambda: sq.Gambler(5, 25),
    "limited gambler": lambda: sq.Gambler(5, 10, p="4/9", max_bets=7),
    "rich gambler": lambda: sq.Gambler(10**17, 10**18, max_bets=99),
    "gambler with no goal": lambda: sq.Gambler(0, 0),
    "ruined gambler": lambda: sq.Gambler(0, 5),
    "promo": lambda: sq.Promo(12, 4, 2, 3),
}
LOG = "result,moves\nwin,5\nlose,1\nlose,\nwin,2\nlose,8\n"


def raised(call):
    try:
        call()
    except BaseException as error:
        return error
    raise AssertionError("nothing was raised")


def samples():
    found = {}
    for name, make in GAMES.items():
        found[name] = make()
        found[f"{name}, totals"] = make().simulate(40, seed=7, first_trial=3)
        found[f"{name}, per game"] = make().simulate(40, seed=7, first_trial=3, per_game=True)
    for name in ("gambler", "limited gambler", "promo"):
        found[f"{name}, exact odds"] = GAMES[name]().odds(exact=True)
    sweep = sq.sweep(2, [4, 8], 50, p=["1/2", 1], max_bets=[None, 4], seed=1)
    if hasattr(sq, "Distribution"):
        found["distribution"] = GAMES["limited gambler"]().bets
        found["odds of one gambler"] = sq.gambler_odds(5, 25)
        found["exact sweep"] = sq.sweep(2, [4, 8])
    if hasattr(sq, "Chain"):
        moves = [
            ("a", ("b", 1), "1/3", 0.1),
            ("a", 2, "2/3", "1/7"),
            (("b", 1), "a", 0.5, 1),
            (("b", 1), None, 0.5, 1),
        ]
        chains = {"chain": sq.Chain(moves), "chain, given": sq.Chain(moves).given(None)}
        chains["matrix"] = sq.Chain.from_matrix([[0.75, 0.25], [0, 1]], cost=math.pi)
        chains["ladder"] = sq.Ladder([0.5, "1/3"], "down", [1, math.e], 2, 1)
        for name, chain in chains.items():
            found |= {name: chain, f"{name}, cost": chain.cost}
            found[f"{name}, totals"] = chain.simulate(40, seed=7, first_trial=3)
            found[f"{name}, per game"] = chain.simulate(40, seed=7, first_trial=3, per_game=True)
        found["missing extra error"] = sq.MissingExtraError("plotting needs the 'plot' extra")
        found["functions of 1.1"] = [sq.gambler_odds, sq.get_include, sq.stream_block]
    if hasattr(sq, "DecisionProcess"):
        process = sq.DecisionProcess(
            [
                ("a", 0, "a", 1, 1),
                ("a", ("b", 1), "a", "1/3", 0.1),
                ("a", ("b", 1), 2, "2/3", "1/7"),
            ]
        )
        found |= {"process": process, "strategy": process.reach(2)}
        found["exact strategy"] = process.minimize(exact=True)
    if hasattr(sq, "Chain") and hasattr(sq.Chain, "priced"):
        ladder = sq.Ladder([0.5, "1/3"], "down", {"gold": [1, math.e]}, {"items": 1})
        prizes = sq.Chain([(0, to, 1, {"gold": to}) for to in range(4)], normalize=True)
        for name, chain in {"named ladder": ladder, "given two": prizes.given(1, 2)}.items():
            found |= {name: chain, f"{name}, gold": chain.costs["gold"].approximate(0.01)}
            found[f"{name}, per game"] = chain.simulate(40, seed=7, per_game=True)
    if hasattr(sq, "ContinuousChain"):
        rates = sq.ContinuousChain([("a", "b", 0.1, -3), ("b", "a", "1/3", 1), ("b", 2, 5, 0)])
        found |= {"rates": rates, "rates, time": rates.time, "class": rates.classes()[0]}
        found["batch"] = sq.ChainBatch([[[0.75, 0.25], [0, 1]]] * 2, states=["a", "b"])
        found["plan"] = found["process"].maximize({"a": -1}, discount=0.9, horizon=3)
    if hasattr(sq, "ApproximationWarning"):
        found["approximation warning"] = sq.ApproximationWarning("this answer may be off")
    return found | {
        "gambler, odds": sq.Gambler(3, 10, max_bets=7).odds(),
        "promo, odds": sq.Promo(2, 1, 1, 1).odds(),
        "audit of counts": sq.audit(3, 40),
        "audit of losses": sq.audit(0, 15, "1/3", confidence=0.99),
        "audit of a log": sq.audit(log=io.StringIO(LOG)),
        "endings": sq.audit(log=io.StringIO(LOG)).endings,
        "sweep": sweep,
        "sweep row": sweep[3],
        "estimate": found["gambler, totals"].win_chance(),
        "outcome": sq.Outcome.TIMEOUT,
        "input error": raised(lambda: sq.Gambler(6, 5)),
        "limit error": raised(lambda: sq.Promo().simulate(1, seed=2**64, max_draws=math.inf)),
        "contest error": raised(lambda: sq.solve("2\n0.5\n2\n1.5\n")),
        "not kept error": raised(lambda: found["promo, totals"].lengths),
        "cluster error": sq.ClusterError("a worker has gone"),
        "input warning": sq.InputWarning("input is empty"),
        "interrupted run": sq.Interrupted(found["gambler, per game"], 43),
        "interrupted sweep": sq.Interrupted(sweep, 400),
        "functions": [sq.audit, sq.expected_turns, sq.prize_stock, sq.solve, sq.sweep],
        "more functions": [sq.checkerboard, sq.trials_needed],
    }


if __name__ == "__main__":
    stored = {name: pickle.dumps(sample) for name, sample in samples().items()}
    (FOLDER / f"{sq.__version__}.pickle").write_bytes(pickle.dumps(stored))
