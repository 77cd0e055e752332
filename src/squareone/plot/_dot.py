"""What goes between us and Graphviz. It is loaded when a graph is first drawn."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from .._inputs.files import check_folder
from .._support.errors import format_value, missing_extra, refusal
from .._support.format import bad_value
from .._support.limits import DOT_SECONDS

try:
    import graphviz
except ImportError as error:
    raise missing_extra("drawing a graph", "plot") from error

# The Graphviz inside pygraphviz's wheel. It gets a process of its own, which can be stopped.
DRAW = """
import sys
sys.path[:] = sys.argv[3:]
from pygraphviz import AGraph
graph = AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(prog=sys.argv[1], format=sys.argv[2]))
"""


class Drawing(graphviz.Digraph):  # type: ignore[misc]
    """A `graphviz.Digraph` that needs no `dot` program to show itself, and waits only so long."""

    def _repr_mimebundle_(self, *_: object, **__: object) -> dict[str, str]:
        return {"image/svg+xml": self._picture("svg").decode()}

    def _picture(self, kind: str) -> bytes:
        source = bytes(self.source, "utf-8")
        if kind == "dot":
            return source
        command = layout_command(self.engine, kind)
        try:
            done = subprocess.run(command, input=source, capture_output=True, timeout=DOT_SECONDS)
        except subprocess.TimeoutExpired:
            cause = f"the graph is too tangled to lay out in {DOT_SECONDS} s"
        else:
            if not done.returncode:
                return bytes(done.stdout)
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            cause = f"Graphviz failed: {format_value(said)}"
        raise refusal(cause, "save it to a .dot file")


def layout_command(engine: str = "dot", kind: str = "svg") -> list[str]:
    """pygraphviz has no wheels for free-threaded Python, where an installed `dot` stands in."""
    if find_spec("pygraphviz"):
        return [sys.executable, "-I", "-c", DRAW, engine, kind, *map(str, sys.path)]
    if dot := shutil.which("dot"):
        return [dot, f"-K{engine}", f"-T{kind}"]
    raise missing_extra("drawing a graph", "plot")


def check_file(name: str, file: str | os.PathLike[str]) -> str:
    """Gives its format, if a graph can be saved to it."""
    path = Path(file) if isinstance(file, str | os.PathLike) else Path()
    if (kind := path.suffix[1:].lower()) not in ("svg", "png", "dot"):
        raise bad_value(name, file, "end in .svg, .png or .dot")
    check_folder(name, path)
    if kind != "dot":
        layout_command()
    return kind


def as_text(lines: Iterable[str]) -> str:
    """A label in which Graphviz sees no escape, entity or HTML."""
    escaped = (graphviz.escape(line.replace("&", "&amp;")) for line in lines)
    label: str = graphviz.nohtml(r"\n".join(escaped))
    return label
