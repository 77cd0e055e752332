"""What the benchmarks add to pytest-benchmark: one thread, the vector path, and `--smallest`."""

import os

import pytest

from squareone.fast.support import simd

os.environ.setdefault("OMP_NUM_THREADS", "1")  # BLAS reads it when NumPy is first imported


def pytest_addoption(parser):
    parser.addoption("--smallest", action="store_true", help="run each job at its smallest point")


def pytest_configure(config):
    config.addinivalue_line("markers", "scaling: holds a large job to a limit of time or memory")
    config.addinivalue_line("markers", "larger: any point of a job but its smallest")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("scaling") and "smallest" not in item.fixturenames:
            raise pytest.UsageError(
                f"{item.nodeid} must take the fixture `smallest`. If that is true, it should do a "
                "small job and check only the answer"
            )
    if config.getoption("--smallest", False):
        config.hook.pytest_deselected(items=[*filter(is_larger, items)])
        items[:] = [item for item in items if not is_larger(item)]


def is_larger(item):
    """The smallest point of a scaling test is its first case."""
    if item.get_closest_marker("scaling") and hasattr(item, "callspec"):
        cases = (each for each in item.session.items if each.function is item.function)
        return item is not next(cases)
    return bool(item.get_closest_marker("larger"))


@pytest.fixture
def smallest(request, monkeypatch):
    """Whether a scaling test should only show that it runs. It may use every thread."""
    monkeypatch.delenv("OMP_NUM_THREADS")
    return request.config.getoption("--smallest", False)


def pytest_benchmark_update_machine_info(machine_info):
    machine_info["vector_path"] = simd.current()
    # The clock rate changes all the time, and would make every saved run one of another machine.
    machine_info["cpu"] = {
        key: fact for key, fact in machine_info["cpu"].items() if "hz" not in key
    }
