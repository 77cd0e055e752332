"""Collects the times, prints the table, and keeps the baseline."""

from pathlib import Path

import pytest

from bench import baseline, picture, table
from squareone._cli.saving import write_file

RESULTS = {}
BUILD = Path(__file__).parent.parent / "build"


def pytest_addoption(parser):
    parser.addoption("--baseline", choices=["check", "save"], help="use bench/ratios.json")


@pytest.fixture
def results():
    return RESULTS


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_sessionfinish(session):
    yield
    mode = session.config.getoption("--baseline", None)
    if mode == "save" and not session.exitstatus:
        baseline.save(RESULTS)
    elif mode == "check" and not baseline.holds(RESULTS):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    if RESULTS:
        BUILD.mkdir(exist_ok=True)
        write_file(BUILD / "points.txt", "\n".join(table.details(RESULTS)).encode())
        picture.draw(RESULTS, BUILD / "speed.png")
        print(f"\n{table.render(RESULTS)}")
