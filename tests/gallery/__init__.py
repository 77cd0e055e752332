"""Right and faulty programs, and how each is checked. `make gallery` runs them all."""

import json
import re
import shutil
import subprocess
import sys
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import squareone as sq
from squareone import testing
from tests.support import COMMAND, ROOT

HERE = Path(__file__).parent
SETTINGS = {
    "gambler": "{stake} {goal} {p} {max_bets}",
    "promo": "{cells} {prizes} {red_cards} {need}",
    "board": "{chances}",
    "ladder": "{chances} {falls}",
}
SOLVERS = {"chain": "chains.c", "long-run": "shares.c", "decision": "values.c"}
GROUPS = {"chain": "chain solvers", "shares": "long-run solvers", "values": "decision solvers"}
COMPILERS = {".c": "cc", ".rs": "rustc"}
IN_RUST = ["right", "falls_of_8_bits", "lanes_drop_games_in_flight", "lanes_drop_from_1000_games"]
IN_RUST += ["two_lanes_drop_games_in_flight", "strict_two_threads_seeded_in_a_row"]
IN_RUST += ["strict_eight_threads_seeded_in_a_row"]
CHECKS = {
    "batch": testing.check_batch,
    "mean": testing.check_expected_turns,
    "rounded": testing.check_rounded_turns,
    "odds": testing.check_gambler_odds,
    "deck": testing.check_promo_odds,
    "simulator": partial(testing.check_simulator, game=sq.Gambler),
    "stream": partial(testing.check_simulator, game=sq.Gambler, stream=True),
    "coin": partial(testing.check_simulator, game=sq.Gambler, vary=["p"]),
    "chain": testing.check_chain_solver,
    "shares": testing.check_long_run_solver,
    "values": testing.check_decision_solver,
}
# The faults that a program of release 1.0.0 can have, which tells only the wins of a fair coin.
BY_WINS_ALONE = ["coin_of_0_501", "money_of_8_bits", "wins_of_16_bits", "cap_of_100000_bets"]
BY_WINS_ALONE += ["cap_of_a_million_bets", "remainder_of_8_dropped", "remainder_of_2_dropped"]
BY_WINS_ALONE += ["threads_share_a_seed", "one_lane_of_8_repeated", "goal_off_by_one"]
OWN_GAMES = {
    "gambler right": "stake=10 goal=30 p=0.48",
    "gambler gambler_one_bet_too_many": "stake=10 goal=30 max_bets=99 trials=50000",
    "promo right": "cells=52 prizes=4 red_cards=2 trials=1000",
    "ladder right": "chances=0.5,0.45x2,0.4x3,0.35x4",
    "ladder ladder_falls_twice": "falls=down",
    "board board_cap_on_turns": "chances=0.01,0.002",
}
IN_PYTHON = """import random, sys
stake, goal, trials = map(int, sys.argv[1:])
wins = 0
for _ in range(trials):
    money = stake
    while 0 < money < goal:
        money += 1 if random.random() < {} else -1
    wins += money == goal
print(wins, "wins of", trials)"""
IN_JAVASCRIPT = """
const words = require("fs").readFileSync(0, "utf8").trim().split(/\\s+/).map(Number);
let at = 0, out = "";
for (let n; (n = words[at++]); ) {
  let turns = 1;
  while (--n) turns = turns / words[at++] + 1;
  out += Math.floor(turns + 0.5) + "\\n";
}
process.stdout.write(out);"""


class Exhibit(NamedTuple):
    """A command for `squareone check`, which is built first if it has a source; or a function
    of the module that is its source. One with "strict" in its name is checked so."""

    group: str
    name: str
    options: str = ""
    command: tuple[str, ...] = ()
    source: str = ""
    flags: tuple[str, ...] = ()

    @property
    def is_right(self):
        return bool(re.search("right|warns", self.name))

    def check(self, seed, folder, *options):
        """The report as JSON."""
        if not self.options:
            function = getattr(import_module(f"tests.gallery.{self.source}"), self.name)
            strict = {"strict": True} if "strict" in self.name else {}
            try:
                CHECKS[self.name.split("_")[0]](function, seed=seed, **strict)
            except AssertionError as error:
                return {"passed": False, "summary": str(error), "cause": None}
            return {"passed": True, "summary": "", "cause": None}
        program = [self.build(folder)] if self.source else []
        strict = ["--strict"] * ("strict" in self.name)
        line = [*self.options.split(), *options, *strict, "--seed", str(seed), "--json"]
        done = subprocess.run(
            [*COMMAND, "check", *line, "--", *program, *self.command],
            capture_output=True,
            text=True,
        )
        assert done.returncode in (0, 1), done.stderr
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    @property
    def lacks(self):
        """The compiler that it needs, if that is not here."""
        if self.source == "jitted":
            return None if find_spec("numba") else "Numba"
        compiler = COMPILERS.get(Path(self.source).suffix)
        return compiler if compiler and not shutil.which(compiler) else None

    def build(self, folder):
        program = folder / re.sub(r"\W", "_", "".join([self.source, *self.flags]))
        flags = ["-O"] if self.source.endswith(".rs") else ["-O2", "-w", *self.flags, "-lm"]
        if not program.exists():
            compiler = COMPILERS[Path(self.source).suffix]
            subprocess.run([compiler, HERE / self.source, *flags, "-o", program], check=True)
        return str(program)


def variants(source):
    return dict.fromkeys(
        re.findall(r"IS\((\w+)\)", (HERE / source).read_text().partition("#name")[2])
    )


def simulator(name, kind, variant, stream=False, wins_only=False):
    flags = (f'-DVARIANT="{variant}"', *["-DSTREAM"] * stream, *["-DWINS_ONLY"] * wins_only)
    settings = "{stake} {goal} 0.5 1000000000000000000" if wins_only else SETTINGS[kind]
    command = f"{kind} {{trials}} {{seed}} {'{first_trial}' if stream else 0} {settings}"
    group, options = ("ports", f"{kind} --stream") if stream else ("simulators", kind)
    return Exhibit(group, name, options, tuple(command.split()), "games.c", flags)


def exhibits():
    lenient = "solve --lenient-ties"
    for name in ("right", *variants("solver.c")):
        yield Exhibit(
            "solvers", f"solver {name}", lenient, (), "solver.c", (f'-DVARIANT="{name}"',)
        )
    yield Exhibit(
        "solvers", "right in fractions", "solve", (sys.executable, str(ROOT / "examples/right.py"))
    )
    if shutil.which("node"):
        yield Exhibit("solvers", "right in JavaScript", lenient, ("node", "-e", IN_JAVASCRIPT))
        early = ("node", "-e", IN_JAVASCRIPT.replace("out);", "out.slice(0, 2 ** 18));"))
        yield Exhibit("solvers", "output cut short in JavaScript", lenient, early)

    for kind, source in SOLVERS.items():
        for name in ("right", *variants(source)):
            flags = (f'-DVARIANT="{name}"',)
            yield Exhibit(f"{kind} solvers", f"{kind} {name}", kind, (), source, flags)

    for kind in SETTINGS:
        yield simulator(f"{kind} right", kind, "")
        yield simulator(f"{kind} port right", kind, "", stream=True)
    for name in variants("games.c"):
        kind = name.split("_")[0]
        if kind == "port":
            yield simulator(name, "promo" if "card" in name else "gambler", name, stream=True)
        else:
            yield simulator(name, "gambler" if kind == "right" else kind, name)
    for name in ("port_blocks_of_16_bits", "port_threshold_truncated"):
        yield simulator(f"board {name}", "board", name, stream=True)
    yield simulator("promo port_blocks_of_16_bits", "promo", "port_blocks_of_16_bits", stream=True)
    for name in ("right", *BY_WINS_ALONE):
        yield simulator(f"wins alone, {name}", "gambler", f"gambler_{name}", wins_only=True)
    for name in IN_RUST:
        command = name, "{trials}", "{seed}", "{chances}", "{falls}"
        yield Exhibit("simulators", f"in Rust, {name}", "ladder", command, "lanes.rs")
    for name, fixed in OWN_GAMES.items():
        kind, _, variant = name.partition(" ")
        options = " ".join([kind, *(f"--set {each}" for each in fixed.split())])
        yield simulator(f"own {name}", kind, variant)._replace(options=options)
    own = ("lanes_drop_games_in_flight", "100", "{seed}", "0.01", "0")
    options = "ladder --set chances=0.01 --set trials=100"
    yield Exhibit("simulators", "own game with lanes in Rust", options, own, "lanes.rs")
    echo = 'echo "$(( $3 * $1 / $2 )) wins of $3"'
    yield Exhibit("simulators", "the mean in a shell", "gambler", ("sh", "-c", echo, "sh"))
    for name, coin in [("right in Python", 0.5), ("coin of 0.501 in Python", 0.501)]:
        yield Exhibit(
            "simulators", name, "gambler", (sys.executable, "-S", "-c", IN_PYTHON.format(coin))
        )

    for module in ("functions", "jitted", "markov"):
        names = re.findall(r"^def (([a-z]+)_\w+)", (HERE / f"{module}.py").read_text(), re.M)
        for name, check in names:
            if check in CHECKS:
                yield Exhibit(GROUPS.get(check, "functions"), name, source=module)
