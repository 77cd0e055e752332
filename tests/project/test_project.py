"""The promises and the layout."""

import ast
import doctest
import enum
import inspect
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path
from unittest import mock

import click
import numpy as np
import pytest

import squareone as sq
from squareone import reference as spec
from squareone._cli.commands import squareone as group
from tests.chains import RELEASE
from tests.support import COMMAND, ROOT, cli, python
from tools.mutate import faults

TWINS = [
    path.stem for path in sorted(ROOT.glob("reference/[a-z]*.py")) if path.stem != "distribution"
]
TWINS += ["decision", "chain", "chain.draws", "chain.ladder"]
# Their functions take the rules in another form: a matrix or an expression, and no solver.
OTHER_FORMS = {
    "chain.dense": "chain",
    "chain.stepping": "chain",
    "chain.transform": "chain.transform",
}
OTHER_FORMS |= {"chain.phase_type": "distribution"}
# Each does for many games or boards at once what the spec's functions do for one.
IN_BULK = {"walk", "quick_means", "means_by_row", "resolve", "answers"}
IN_BULK |= {"excesses", "odds_by_row"}
JSON_SAMPLES = [
    "info",
    "board 0.5 --trials 9 --at 2",
    "gambler 2 4 99 2 --seed 1",
    "promo --trials 9",
    "sweep --stake 1 --goal 2 --trials 9",
    f"audit '{ROOT}/examples/promo-log.csv'",
    "stock --games 9",
    "coprime 4",
    "ladder 0.5 --cost 2 --trials 9 --at 2 --budget 4 --after 2",
    "ladder 0.5 --protect 2",
    f"chain '{ROOT}/examples/array.csv' --rates --at 2 --after 2 --table",
    f"decide '{ROOT}/examples/repairs.csv' --minimize cost --table --trials 9",
    f"chain '{ROOT}/examples/release.csv' --trials 9 --at 2 --budget 4 --after 2",
]


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def library_surface():
    for module in (sq, sq.plot, sq.testing):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            if not inspect.isclass(thing):
                yield path + signature(thing)
                continue
            bases = [base for base in thing.__mro__ if base.__module__.startswith("squareone")]
            errors = [
                base.__name__ for base in thing.__mro__[1:] if issubclass(base, BaseException)
            ]
            made_by_users = thing in (sq.Board, sq.Gambler, sq.Promo, sq.Chain, sq.Ladder)
            yield path + (
                signature(thing) if made_by_users else f" < {errors[0]}" if errors else ""
            )
            members = {
                key for base in bases for key in (*vars(base), *inspect.get_annotations(base))
            }
            for key in sorted(key for key in members if not key.startswith("_")):
                member = getattr(thing, key, None)
                value = f" = {member.value}" if isinstance(member, enum.Enum) else ""
                yield f"{path}.{key}{signature(member) if inspect.isfunction(member) else value}"


def command_surface():
    for name, command in group.commands.items():
        arguments = [
            each.name.upper() for each in command.params if isinstance(each, click.Argument)
        ]
        yield " ".join(["$", name, *arguments])
        yield from (
            f"$ {name} {each.opts[0]}" for each in command.params if isinstance(each, click.Option)
        )


def keys(value, path):
    if isinstance(value, dict):
        return [leaf for key, item in value.items() for leaf in keys(item, f"{path}.{key}")]
    tabular = isinstance(value, list) and value and isinstance(value[0], dict)
    return keys(value[0], f"{path}[]") if tabular else [path]


def data_surface():
    for sample in JSON_SAMPLES:
        name = sample.split()[0]
        yield from keys(cli(f"{sample} --json").json, f"json {name} ")
        if name not in ("info", "coprime"):
            yield f"csv {name} {cli(f'{sample} --csv').out.splitlines()[0]}"
    with (
        mock.patch("squareone._cli.check.RACE_SECONDS", 0),
        mock.patch("squareone._cli.bench.SECONDS", 0),
        tempfile.TemporaryDirectory() as folder,
    ):
        rows = (
            "import sys; n = int(sys.argv[1])\nfor i in range(n): print(' ' * (i % 2) + '* ' * n)"
        )
        race = cli(["check", "checkerboard", "--race", "--json", "--", sys.executable, "-Sc", rows])
        solver = [*COMMAND, "solve"]
        line = ["bench", "solve", "--json", "--history", f"{folder}/speed.jsonl"]
        yield from keys(
            cli([*line, "--against", shlex.join(solver), "--", *solver]).json, "json bench "
        )
    yield from keys(race.json, "json check ")


def compiled_surface():
    header = Path(sq.get_include(), "squareone.h").read_text()
    for declaration in re.findall(r"^static inline ([^{]*?[a-z]\([^)]*\))", header, re.MULTILINE):
        yield f"c {' '.join(declaration.split())}"
    names = re.findall(
        r'(\w+) ?(?:"\w+"|\(\))', Path(sq.get_include(), "squareone.pxd").read_text()
    )
    yield from (f"cimport {name}" for name in names)


def surface():
    return [*library_surface(), *command_surface(), *data_surface(), *compiled_surface()]


def parameters(line):
    """Of a signature: the names that go by position, and each name's default or None."""
    given = ast.parse(f"def f({line.partition('(')[2]}: pass").body[0].args
    defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults + given.kw_defaults
    pairs = zip(given.args + given.kwonlyargs, defaults, strict=True)
    return [each.arg for each in given.args], {
        each.arg: value and ast.dump(value) for each, value in pairs
    }


def takes_every_call(new, old):
    if "(" not in old or new.partition("(")[0] != old.partition("(")[0]:
        return False
    (order, defaults), (old_order, old_defaults) = parameters(new), parameters(old)
    kept = all(
        name in defaults and value in (None, defaults[name]) for name, value in old_defaults.items()
    )
    optional = all(defaults[name] for name in defaults.keys() - old_defaults.keys())
    return order[: len(old_order)] == old_order and kept and optional


@pytest.mark.programs
def test_the_public_surface_is_as_released():
    """Lines may be added to the file. Changing or removing one breaks someone's program."""
    today, listed = surface(), (ROOT / "tests/surface.txt").read_text().splitlines()
    assert [line for line in today if line not in listed] == []
    for line in {*listed} - {*today}:
        assert any(takes_every_call(new, line) for new in today), line


@pytest.mark.parametrize(
    "new", ["f(b, a=1)", "f(a, b=2)", "f(a, b)", "f(a, *, b=1)", "f(a, b=1, *, c)", "g(a, b=1)"]
)
def test_a_changed_signature_is_noticed(new):
    assert not takes_every_call(new, "f(a, b=1)")
    assert takes_every_call("f(a=0, b=1, *, c=2)", "f(a, b=1)")


def test_type_checkers_see_every_public_name():
    imports = ast.walk(ast.parse(Path(sq.__file__).read_text()))
    assert {node.asname for node in imports if isinstance(node, ast.alias)} - {None} == {
        *sq.__all__
    }


@pytest.mark.parametrize("name", TWINS)
def test_a_twin_keeps_the_names_and_adds_none(name):
    fast, reference = (import_module(f"squareone.{twin}.{name}") for twin in ("fast", "reference"))
    functions = {
        key: value
        for key, value in vars(fast).items()
        if inspect.isroutine(value) and key[0] != "_" and value.__module__.startswith("squareone")
    }
    assert functions
    assert not any(map(inspect.isfunction, functions.values())), "each must be compiled"
    for key in functions.keys() - IN_BULK:
        assert positional(functions[key]) == positional(getattr(reference, key))
    if hasattr(reference, "play"):
        assert [*positional(fast.walk), "words"] == positional(reference.play)


@pytest.mark.parametrize("name", OTHER_FORMS)
def test_a_twin_of_another_form_keeps_the_names(name):
    fast, spec = import_module(f"squareone.fast.{name}"), f"squareone.reference.{OTHER_FORMS[name]}"
    own = {key for key, x in vars(fast).items() if getattr(x, "__module__", "") == fast.__name__}
    functions = {key for key in own if inspect.isroutine(getattr(fast, key))}
    assert set() < functions <= {*vars(import_module(spec))}


def test_the_twins_of_the_solver_share_its_name_and_add_no_function():
    modules = pkgutil.iter_modules(import_module("squareone.fast.linear").__path__)
    for each in (import_module(f"squareone.fast.linear.{module.name}") for module in modules):
        own = [x for x in vars(each).values() if getattr(x, "__module__", "") == each.__name__]
        assert [x for x in own if inspect.isroutine(x)] == []
    assert sq.fast.linear.solver.Solver.__name__ == spec.linear.elimination.Solver.__name__


def test_no_two_classes_of_the_layer_share_a_name():
    sources = (path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"^class (\w+)", text, re.M))
    assert [name for name, uses in names.items() if uses > 1] == []


def test_each_module_of_the_spec_has_a_twin_of_its_name():
    def modules(tree):
        paths = [*ROOT.glob(f"{tree}/**/[a-z]*.p[xy]*"), *ROOT.glob(f"{tree}/[a-z]*/")]
        return {
            path.relative_to(ROOT / tree).with_suffix("") for path in paths if path.suffix != ".pyc"
        }

    assert modules("reference") <= modules("fast")


def positional(function):
    parameters = inspect.signature(function).parameters.values()
    names = (each.name for each in parameters if each.kind != each.KEYWORD_ONLY)
    unread = {"model": "process", "costs": "rewards"}  # which sweeps take straight from the layer
    is_swept = function.__module__.startswith("squareone.fast.decision")
    return [unread.get(name, name) if is_swept else name for name in names if name != "budget"]


@pytest.mark.programs
@pytest.mark.parametrize(
    "name", ["board", "gambler", "promo", "patterns", "contest", "chain", "chain.ladder"]
)
def test_a_game_of_the_spec_needs_no_other(name, tmp_path):
    needed = {name.partition(".")[0], "stream", "linear"}
    shutil.copytree(ROOT / "reference", tmp_path / "spec")
    for path in (tmp_path / "spec").glob("[a-z]*"):
        if path.stem not in needed:
            path.rename(path.with_name(f"no {path.name}"))
    code = f"import doctest, spec.{name} as rules; print(*doctest.testmod(rules))"
    bare = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=tmp_path, text=True)
    failed, attempted = map(int, bare.split())
    assert failed == 0 < attempted


@pytest.mark.programs
def test_the_reference_backend_never_loads_the_fast_twin():
    code = """if True:
        import sys
        sys.modules["squareone.fast"] = None  # importing it would raise
        import numpy, squareone as sq
        from squareone.__main__ import _dispatch
        spec = {"backend": "reference"}
        board = sq.Board([0.5, 0.25])
        for game in (board, sq.Gambler(2, 5), sq.Gambler(2, 5, 0.4, 9), sq.Promo()):
            game.simulate(9, per_game=True, **spec), game.replay(1, **spec)
        sq.expected_turns(numpy.full((2, 2), 0.5), **spec), sq.expected_turns([0.5], **spec)
        sq.solve("2 0.4 0", **spec), sq.coprime_table(3, **spec), sq.count_coprime_pairs(3, **spec)
        for command in (
            "board 0.5 0.4 --at 3 --trials 9",
            "gambler 2 5 9 7 --log --law",
            "promo --trials 9",
            "sweep --stake 1 --goal 2,3 --trials 9",
            "sweep --stake 1 --goal 2,3 --margin 1%",
            "checkerboard 2",
            "ladder 0.5 0.4 --cost 1,2 --at 3 --trials 9",
            "chain examples/release.csv --given dropped --trials 9",
        ):
            assert _dispatch([*command.split(), "--backend", "reference"]) == 0
        print("finished")
    """
    assert python(code, cwd=ROOT).endswith("finished\n")


def entered(work):
    """The functions of the reference and of `fractions` that make or change a value."""
    names = set()

    def note(frame, event, _):
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        if module.startswith("squareone.reference") or (module, name) == ("fractions", "__new__"):
            names.add(f"{module}.{name}")

    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
    return names


@pytest.mark.parametrize("holder", [list, np.array])
def test_the_fast_backend_runs_no_reference_code_and_makes_no_fractions(holder):
    chances = holder([0.9, 1 / 3, 1, 0.999999, 0.5])
    games = [sq.Gambler(5, 25), sq.Gambler(5, 10, 0.45, 7), sq.Gambler(5, 9, 0.3, 2000), sq.Promo()]

    def work(**how):
        board = sq.Board(chances)
        sq.expected_turns(chances, **how), sq.expected_turns([chances] * 2, **how)
        board.rounded_turns(**how), board.variance(**how), board.table(range(9), **how)
        board.cdf(99, **how), board.quantile(0.5, **how), board.quantile([0, 0.1, 0.99], **how)
        sq.solve("3 0.5 0.25 0", **how), sq.coprime_table(9, **how)
        for game in (board, *games):
            game.simulate(9, per_game=True, **how), game.replay(1, **how)
        for game in games:
            game.odds(**how)
        for lengths in (
            board.turns,
            *(getattr(game, "bets", None) or game.moves for game in games),
        ):
            (
                lengths.var(**how),
                lengths.sf([3, 9.5], **how),
                lengths.isf(0.1, **how),
                lengths.rvs(3, **how),
            )
        sq.gambler_odds(5, [25, 30], chances[:2], **how)
        ladder = sq.Ladder(chances, "down", [1, 2, 3, 4, 5], 2)
        for chain in (ladder, sq.Chain(RELEASE), sq.Chain(RELEASE).given("dropped")):
            chain.table(**how), chain.simulate(9, **how), chain.replay(1, **how)
            chain.steps.std(**how), chain.steps.sf(9, **how), chain.cost.ppf(0.9, **how)
        ladder.sensitivity(**how)

    assert entered(work) == set()
    assert {"fractions.__new__", "squareone.reference.board.play"} < entered(
        lambda: work(backend="reference")
    )


@pytest.mark.programs
def test_only_a_test_of_endings_loads_scipy():
    commands = [sample for sample in JSON_SAMPLES if "log" not in sample] + [
        "audit --wins 1 --games 9"
    ]
    code = f"""if True:
        import shlex, sys, squareone.__main__ as command
        assert not any(command._dispatch(shlex.split(line)) for line in {commands})
        print("scipy" in sys.modules)
    """
    assert python(code).endswith("False\n")


def test_the_examples_of_every_module():
    names = [module.name for module in pkgutil.walk_packages(sq.__path__, "squareone.")]
    names += [each.name for each in pkgutil.walk_packages(spec.__path__, "squareone.reference.")]
    modules, runner = map(import_module, ("squareone", *names)), doctest.DocTestRunner()
    found = (each for module in modules for each in doctest.DocTestFinder().find(module))
    results = {each.name: runner.run(each) for each in found if each.examples}
    assert [name for name, result in results.items() if result.failed] == []
    assert results["squareone.reference.chain"].attempted


@pytest.mark.parametrize("name", sq.__all__)
def test_the_examples_of_a_public_name(name):
    """They report `squareone` as their module, which hides them from that of their file."""
    names = vars(sq) | {key: getattr(sq, key) for key in sq.__all__}
    for examples in doctest.DocTestFinder().find(getattr(sq, name), module=False, globs=names):
        assert not doctest.DocTestRunner().run(examples).failed


def test_every_planted_fault_still_fits_its_file():
    assert len(faults()) >= 25
    for name, file, _, right, _ in faults():
        assert (ROOT / "fast" / file).read_text().count(right) == 1, name


def test_the_api_page_has_every_public_name():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    names = [*sq.__all__, *sq.plot.__all__, *sq.testing.__all__]
    assert [name for name in names if f"`{name}`" not in page] == []
