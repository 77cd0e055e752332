"""Collects the times, prints the table, and keeps the baseline."""

import pytest

from bench import baseline, table

RESULTS = {}


def pytest_addoption(parser):
    parser.addoption("--baseline", choices=["check", "save"], help="use bench/ratios.json")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    config.option.benchmark_quiet = True  # its own tables would bury ours
    config.option.benchmark_min_rounds = 2
    config.option.benchmark_max_time = "0.2"
    config.option.benchmark_min_time = "0.0005"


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
    elif not mode and RESULTS:
        print(f"\n{table.render(RESULTS)}")
