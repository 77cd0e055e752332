"""The promises and the layout."""

import ast
import enum
import inspect
import sys
from importlib import import_module
from pathlib import Path

import click
import pytest

import squareone as sq
from squareone._cli.commands import squareone as group
from tests.support import COMMAND, ROOT, cli
from tools.mutate import faults

TWINS = sorted(path.stem for path in ROOT.glob("fast/*.pyx") if path.stem != "simd")
JSON_SAMPLES = [
    "info",
    "board 0.5 --trials 9 --at 2",
    "gambler 2 4 99 2 --seed 1",
    "promo --trials 9",
    "sweep --stake 1 --goal 2 --trials 9",
    f"audit '{ROOT}/examples/promo-log.csv'",
    "stock --games 9",
    "coprime 4",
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
            made_by_users = thing in (sq.Board, sq.Gambler, sq.Promo)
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
    race = cli(["check", "checkerboard", "--race", "--json", "--", *COMMAND, "checkerboard"])
    yield from keys(race.json, "json check ")


def surface():
    return [*library_surface(), *command_surface(), *data_surface()]


@pytest.mark.programs
def test_the_public_surface_is_as_released():
    """A line may be added to the file. Changing or removing one breaks someone's program."""
    assert surface() == Path(__file__).with_name("surface.txt").read_text().splitlines()


def test_type_checkers_see_every_public_name():
    imports = ast.walk(ast.parse(Path(sq.__file__).read_text()))
    assert {node.asname for node in imports if isinstance(node, ast.alias)} - {None} == {
        *sq.__all__
    }


@pytest.mark.parametrize("name", TWINS)
def test_a_twin_keeps_the_names_and_adds_none(name):
    fast, reference = (import_module(f"squareone.{twin}.{name}") for twin in ("fast", "reference"))
    assert not fast.__file__.endswith(".py")
    stub = ast.parse((ROOT / f"fast/{name}.pyi").read_text())
    declared = {
        node.name: [each.arg for each in node.args.args]
        for node in stub.body
        if isinstance(node, ast.FunctionDef)
    }
    own = {key for key, value in vars(fast).items() if inspect.isroutine(value) and key[0] != "_"}
    assert {key for key in own if getattr(fast, key).__module__ == fast.__name__} == {*declared}
    for key, arguments in declared.items():
        for module in (fast, reference):
            assert [*inspect.signature(getattr(module, key)).parameters] == arguments


def test_imports_run_one_way():
    for path in ROOT.glob("reference/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 1 or (
                    not node.level and node.module.split(".")[0] in sys.stdlib_module_names
                )
            elif isinstance(node, ast.Import):
                assert {each.name for each in node.names} <= sys.stdlib_module_names
    for path in ROOT.glob("fast/*.pyx"):
        assert not any(text in path.read_text() for text in ("from ..", "squareone"))
    for path in ROOT.glob("src/squareone/**/*.py"):
        assert "_cli" in path.parts or path.stem == "__main__" or "_cli" not in path.read_text()


def test_every_planted_fault_still_fits_its_file():
    assert len(faults()) >= 25
    for name, file, _, right, _ in faults():
        assert (ROOT / "fast" / file).read_text().count(right) == 1, name
