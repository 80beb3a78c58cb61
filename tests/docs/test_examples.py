"""The worked examples at their small budget, judged against what the simulated lab is known to do."""

import csv
import itertools
import json
import runpy
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
LAB = runpy.run_path(str(EXAMPLES / "lab.py"))
NO_SCATTER = SimpleNamespace(gauss=lambda centre, _: centre)


@pytest.fixture
def example(shell, tmp_path):
    def run(name):
        shell(f"'{EXAMPLES / name}/run.sh' --small --json out", tmp_path)
        assert [path.name for path in tmp_path.iterdir()] == ["out"]
        return tmp_path / "out"

    return run


def answer(folder, step):
    return json.loads((folder / f"{step}.json").read_bytes())


def rows(folder, sheet):
    with (folder / sheet).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def errors(folder, step):
    return {(result["target"], result["model"]): result["rmse"] for result in answer(folder, step)["results"]}


def true_hardness(row):
    alloy = {element: float(row[element]) for element in ["Si", "Fe", "Cu", "Mn", "Mg", "Cr", "Zn", "Ti"]}
    return LAB["casting"](alloy, NO_SCATTER)["hardness 1"]


def test_active_learning_finds_harder_alloys_than_the_baseline(example):
    out = example("1-active-learning")
    assert len(rows(out, "descriptors.csv")) == 32
    for campaign in ["study", "spread", "error-input", "default"]:
        status = answer(out, f"status-{campaign}")
        assert (status["measured"], status["pending"]) == (48, 0)
    overlaid = answer(out, "campaigns")["beside"]
    assert [each["study"] for each in overlaid] == ["spread", "error-input", "default"]
    assert overlaid[2]["targets"][0]["scores"] == status["targets"][0]["scores"] != []
    start, baseline = (mean(map(true_hardness, rows(out, sheet))) for sheet in ["study-1.csv", "spread-2.csv"])
    for sheet in ["study-2.csv", "default-2.csv"]:
        assert mean(map(true_hardness, rows(out, sheet))) > max(start, baseline) + 5
    low, high = answer(out, "window")["ranges"]["Mg/Si"]
    assert low < 1.5 < high


def test_the_swarm_s_own_score_flatters(example):
    out = example("2-swarm-svr")
    compared = errors(out, "models")
    searches = answer(out, "swarm")["targets"]
    assert len(searches) == 3
    for search in searches:
        assert search["search_rmse"] < search["nested"]["rmse"] < compared[search["target"], "mean"]
        assert search["nested"]["rmse"] == pytest.approx(compared[search["target"], "svr"])
    assert {model for _, model in compared} == {"svr", "pls", "mlp", "pls-mlp", "mean"}


def test_the_c_program_predicts_as_the_tuned_model_does(example):
    out = example("3-boosting-to-c")
    assert answer(out, "evolution")["evaluations"] == 10
    skilled = {result["model"] for result in answer(out, "models")["results"] if result["r2"] > 0.7}
    assert skilled == {"tuned", "untuned", "svr", "network"}
    in_c = [float(line.split()[0]) for line in (out / "predicted-in-c.txt").read_text().splitlines()]
    predicted = [float(row["roughness (µm)_pred"]) for row in rows(out, "predicted.csv")]
    # In float, an input that lies on a tree's threshold may take the other branch.
    assert sum(abs(ours - theirs) < 1e-4 for ours, theirs in zip(in_c, predicted, strict=True)) >= 990


def test_every_corner_of_the_windows_truly_meets_the_specification(example):
    out = example("4-inverse-design")
    limits = [960, 920, 10, 20]
    for step in ["svr-window", "default-window"]:
        ranges = {header.split()[0]: ends for header, ends in answer(out, step)["ranges"].items()}
        assert ranges["V"][0] < ranges["V"][1]
        for corner in itertools.product(*ranges.values()):
            truth = LAB["tensile"](dict(zip(ranges, corner, strict=True)), NO_SCATTER).values()
            assert all(value >= limit for value, limit in zip(truth, limits, strict=True)), corner


def test_the_forest_ranks_current_first_and_flags_the_planted_reading(example):
    out = example("5-random-forest")
    assert answer(out, "importance")["results"][0]["importance"][0]["input"] == "current (kA)"
    flagged = [row for row in rows(out, "forest.csv") if row["pitting potential (V)_surprising"] == "1"]
    assert [row["pitting potential (V)"] for row in flagged] == ["0.53"]
