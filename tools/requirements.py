"""Prints what an extra of pyproject.toml needs, so that it can be installed without a build."""

import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from pathlib import Path

PROJECT = tomllib.loads(Path(__file__).parent.with_name("pyproject.toml").read_text())["project"]


def requirements(extra: str) -> Iterator[str]:
    for line in PROJECT["optional-dependencies"][extra]:
        if line.startswith("squareone["):
            for other in line.removeprefix("squareone[").removesuffix("]").split(","):
                yield from requirements(other)
        else:
            yield line
    if extra == "test" and not sysconfig.get_config_var("Py_GIL_DISABLED"):
        yield from requirements("test-gil")


if __name__ == "__main__":
    print(*PROJECT["dependencies"], *requirements(sys.argv[1]), sep="\n")
