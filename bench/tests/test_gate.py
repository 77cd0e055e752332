"""The gate's verdicts: on times that the tests set, and on builds with faults put in."""

import pytest

pytest.importorskip("resource")

from bench import gate, releases, revisions

PLACE = gate.Place("bench.test_patterns", "coprime table", "n = 100")


def compare(rounds):
    """`rounds` has the tree's time over the base's, in each pair of processes."""

    class Fake:
        def __init__(self, site, number):
            self.seconds = 0.01 * (rounds[number] if site == "tree" else 1)

        def send(self, *request):
            pass

        def receive(self, patience):
            return self.seconds, 1

        close = send

    return gate.compare("tree", "base", [PLACE], start=Fake)


@pytest.mark.parametrize(
    ("rounds", "passes"),
    [
        ([1.05], True),
        ([0.5], True),
        ([1.9, 1, 1], True),
        ([1.3, 1.3, 1.3, 1, 1], True),
        ([1.3] * 4, False),
        ([1.12, 1.3, 1.3, 1.3, 1.3], False),
        ([1.3, 1, 1.3, 1.3, 1.3], False),
    ],
)
def test_a_slowdown_must_show_in_four_pairs_of_processes(rounds, passes):
    found = compare(rounds)
    assert (found.passed(), found.ratios[PLACE]) == (passes, pytest.approx(rounds))


def test_comparing_nothing_is_no_pass():
    assert not gate.compare("tree", "base", []).passed()


def build(folder, code):
    """A copy of this tree, with more code at the end of `patterns.py`."""
    with (revisions.copy_of_tree(folder) / "squareone/patterns.py").open("a") as file:
        file.write(f"\nimport os, time\nright = coprime_table\n{code}\n")
    return folder


def test_faults_in_real_builds(tmp_path, monkeypatch):
    """The tree sleeps at one size and is wrong at another. The base dies at a third, and spins at
    the last."""
    monkeypatch.setattr(gate, "MODULES", [PLACE.module, "bench.missing"])
    tree = "coprime_table = lambda n: time.sleep(0.02 * (n == 300)) or right(n + (n == 1000))"
    base = "def coprime_table(n):\n while n == 2000: pass\n"
    base += " return right(n) if n > 100 else os._exit(3)"
    monkeypatch.setattr(gate, "PATIENCE", 6)
    found = gate.compare(build(tmp_path / "tree", tree), build(tmp_path / "base", base))
    assert [place.label for place in found.slower()] == ["n = 300"]
    assert found.not_compared == {
        PLACE: "it ended with status 3",
        PLACE._replace(label="n = 2,000"): "it takes over 6 s longer than in this tree",
    }
    assert [place.label for place in found.broken] == ["every point", "n = 1,000"]
    assert [*gate.describe(found)][-1].startswith("FAIL: 1 points compared, of which 1 take over")


def test_releases_join_up_by_their_ratios():
    ratios = [{"old": 0.5}, {"old": 0.25, "new": 2}]
    curves = releases.speeds([{}, *({"time_over_previous": each} for each in ratios)])
    assert curves == {"old": {0: 1, 1: 2, 2: 8}, "new": {1: 1, 2: 0.5}}
