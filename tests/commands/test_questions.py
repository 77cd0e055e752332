"""`--budget`, `--after` and named costs, in `ladder` and `chain`."""

import pytest

import squareone as sq
from tests.support import ROOT, cli

LADDER = "ladder 90% 60% 30% --fall down"
FORGE = f"chain '{ROOT}/examples/forge.csv' --costs 'gold, scrolls'"
OZ = b"from,to,p\nrain,rain,1/2\nrain,dry,1/2\ndry,rain,1\n"


def test_real_prices_are_approximated_and_the_report_says_so(tmp_path):
    line = "ladder 0.3 0.3 0.3 --fall down --cost 36514500,43008300,50185100 --budget 3.8006e9"
    data = cli(f"{line} --json").json
    assert data["quantiles"][1]["cost"] == pytest.approx(1.2215e9, rel=1e-3)
    assert data["budgets"][0]["chance_within"] == pytest.approx(0.9, abs=1e-3)
    assert data["approximated"] == [
        {"table": table, "name": "cost", "tolerance": 0.001} for table in ("budgets", "quantiles")
    ]
    text = cli(f"{line} --plot {tmp_path / 'cost.svg'}")
    assert (text.out.count("are approximate"), text.err) == (2, "")
    assert "within 0.1%" in (tmp_path / "cost.svg").read_text()
    assert "within 0.1%" in cli(f"{line} --csv").err
    assert cli(f"{line} --exact").status == 2
    assert cli(f"{LADDER} --cost 10,20,50 --json").json["approximated"] == []


def test_a_budget_is_of_the_cost():
    cost = sq.Ladder([0.9, 0.6, 0.3], "down", [10, 20, 50]).cost
    rows = cli(f"{LADDER} --cost 10,20,50 --budget 300 --budget 79.5 --json").json["budgets"]
    assert rows == [
        {"budget": 300, "chance_within": cost.cdf(300), "chance_over": cost.sf(300)},
        {"budget": 79.5, "chance_within": 0, "chance_over": 1},
    ]
    assert cli(f"{LADDER} --budget 3 --exact --csv").out.splitlines()[1].startswith("3,")


def test_a_game_in_a_free_trap_does_not_finish():
    table = b"from,to,p,cost\na,win,0.25,3\na,x,0.75,3\nx,y,1,0\ny,x,1,0\n"
    assert cli("chain - --budget 3 --csv", table).out.splitlines()[1] == "3,0.25,0.75"
    assert cli("chain - --budget 3 --csv", OZ).out.splitlines()[1] == "3,0.0,1.0"


def test_named_costs():
    line = f"{LADDER} --cost gold=10,20,50 --fail-cost items=0,1x2 --trials 1000 --seed 1"
    data = cli(f"{line} --budget items=0 --exact --json").json
    assert data["exact"]["expected_items"] == data["levels"][0]["items_to_come"] == "41/9"
    assert data["simulation"]["total_costs"]["gold"] == 323480
    assert data["simulation"]["estimates"]["expected_gold"]["value"] == 323.48
    assert data["budgets"][0]["chance_within"] == "9/50"
    assert "gold within  items within" in cli(line).out
    assert cli(f"{FORGE} --json").json["exact"]["expected_scrolls"] == 2.5


def test_where_play_is():
    out = cli("chain - --after 1,2 --exact", OZ).out
    assert "state  after 1  after 2  long run\nrain       1/2      3/4       2/3" in out
    assert (
        cli("chain - --after 1e18 --csv", OZ).out.splitlines()[1].startswith(f"{10**18},rain,0.666")
    )


def test_falls_in_words():
    levels = cli("ladder 0.5x5 --fall stayx2,down,bottom,2 --json").json["levels"]
    assert [row["fall"] for row in levels] == [0, 1, 1, 0, 2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{FORGE} --budget 5", "must name some of the costs ['gold', 'scrolls']"),
        (f"{LADDER} --cost 5 --cost gold=1", "a name of its own"),
        (f"{LADDER} --cost a=1,a=2", "a name of its own"),
        (f"{LADDER} --cost 5 --fail-cost items=1", "other costs have names"),
        (f"{LADDER} --after 1.5", "--after is 3/2, but it must be a whole number"),
        (f"{LADDER} --cost 1,2,3.0000001 --budget 9 --exact", "; leave out --exact"),
        ("ladder 0.5x3 --fall stay,down", "fall has 2 values"),
    ],
)
def test_mistakes(line, message):
    status, _, err = cli(line)
    assert (status, message in err) == (2, True), err


@pytest.mark.parametrize(
    "line", [f"{LADDER} --protect 1", f"decide '{ROOT}/examples/repairs.csv' --minimize cost"]
)
def test_the_csv_of_a_strategy_ignores_no_option(line, tmp_path):
    assert cli(f"{line} --csv --plot {tmp_path / 'a.svg'}") == cli(f"{line} --csv")
    assert (tmp_path / "a.svg").exists()
    assert "trials is 0, but" in cli(f"{line} --csv --trials 0").err


def test_a_chain_that_never_ends_leads_with_the_long_run(tmp_path):
    table = b"from,to,chance\nin,a,1\na,b,1\nb,a,1\n"
    out = cli("chain -", table).out
    assert "inf" not in out
    assert out.index("long-run share") < out.index("transient") < out.index("recurrent       2")
    assert cli("chain - --csv", table).out == "state,share\nin,0.0\na,0.5\nb,0.5\n"
    classes = cli("chain - --json", table).json["classes"]
    assert classes[1] == {"states": ["a", "b"], "recurrent": True, "period": 2}
    assert "--after" in cli(["chain", "-", "--plot", tmp_path / "a.svg"], table).err
    assert cli(["chain", "-", "--after", 9, "--plot", tmp_path / "a.svg"], table).status == 0
    assert "Where play is" in (tmp_path / "a.svg").read_text()


def test_rates():
    table = b",up,down\nup,-0.001,0.001\ndown,0.1,-0.1\n"
    found = cli("chain - --rates --after 10,0.5 --json", table).json
    assert found["after"][0] == {
        "time": 10,
        "state": "up",
        "chance": pytest.approx(0.9937051384116),
    }
    assert found["long_run"][0]["share"] == pytest.approx(100 / 101)
    found = cli("chain - --rates --horizon 2.5 --json", table).json
    assert found["exact"]["total_time"] == pytest.approx(2.5)
    found = cli("chain - --rates --at 2 --quantiles 0.5 --json", b"from,to,rate\na,b,0.5").json
    assert found["law"][0]["sf"] == pytest.approx(0.36787944117144233)
    assert found["quantiles"] == [{"level": 0.5, "time": pytest.approx(1.3862943611198906)}]
    assert "--rates" in cli("chain -", table).err
    assert "--trials cannot be used" in cli("chain - --rates --trials 9", table).err
