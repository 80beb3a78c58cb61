import inspect
import json
import pickle
import subprocess
import sys
import typing

import numpy as np
import pandas as pd
import polars as pl
import pytest

import jominy
from jominy import _core

QUICK = {"model": "gp"}


def command_line(*arguments):
    return subprocess.run([sys.executable, "-m", "jominy", *map(str, arguments)], capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(("command", "flags"), _core.flags())
def test_each_command_is_a_documented_function_that_types_every_flag(command, flags):
    function = getattr(jominy, command)
    (options,) = typing.get_args(inspect.signature(function).parameters["options"].annotation)
    assert function.__doc__
    expected = {flag.replace("-", "_") for flag in flags} - {"json", "no_descriptors"}
    assert options.__optional_keys__ == set(options.__annotations__) == expected


def test_a_frame_a_file_and_the_command_line_give_the_same_numbers(treatments, tmp_path):
    path = tmp_path / "t.csv"
    treatments.to_csv(path, index=False)
    printed = json.loads(command_line("fit", path, "--target", "hardness", "--model", "gp", "--json").stdout)
    for data in (path, treatments, pl.read_csv(path), treatments.to_dict("list")):
        assert jominy.fit(data, target="hardness", **QUICK)["targets"][0]["rmse"] == printed["targets"][0]["rmse"]


def test_frames_come_back_in_the_kind_that_went_in(treatments):
    fit, new = jominy.fit(treatments, target="hardness", **QUICK), treatments.iloc[:5, :3]
    as_pandas, as_polars = (
        jominy.predict(fit, new).frame,
        jominy.predict(fit.model, pl.DataFrame(new.to_dict("list"))).frame,
    )
    assert isinstance(as_polars, pl.DataFrame) and as_polars["quench"].to_list() == new["quench"].tolist()
    np.testing.assert_allclose(as_pandas["hardness (HV)_pred"], treatments["hardness (HV)"][:5], atol=2)
    assert as_polars["hardness (HV)_pred"].to_list() == as_pandas["hardness (HV)_pred"].tolist()


def test_an_array_names_its_columns_by_position(simulated):
    x, y = simulated(40)
    tuned = jominy.tune(np.c_[x, y], target="x4", model="svr", set={"C": (0.1, 100), "kernel": ["rbf", "linear"]})
    assert tuned["best"]["kernel"] == "rbf" and 0.1 <= tuned["best"]["C"] <= 100


def test_a_fitted_regressor_can_be_explained(treatments):
    x, y = treatments.iloc[:, :3], treatments.iloc[:, 3]
    regressor = jominy.Regressor("gp").fit(x, y)
    shares = jominy.explain(regressor, only="shap").frame[list(x)]
    assert shares.abs().mean().idxmax() == "temperature (°C)"
    predicted = regressor.predict(x)
    np.testing.assert_allclose(np.sort(shares.sum(axis=1)), np.sort(predicted - predicted.mean()), atol=1e-6)


def test_a_campaign_runs_on_frames(treatments, tmp_path):
    study = tmp_path / "study.toml"
    treatments.to_csv(tmp_path / "t.csv", index=False)
    jominy.init(tmp_path / "t.csv", maximize="hardness", output=study)
    batch = jominy.suggest(study, count=3, output=tmp_path / "next.xlsx", **QUICK).frame
    jominy.record(study, batch.assign(**{"hardness (HV)": [110, 111, None]}))
    status = jominy.status(study)
    assert (status["measured"], status["pending"]) == (42, 1)


def test_candidates_may_be_a_frame(treatments):
    done, pool = treatments[:25], treatments.iloc[25:, :3]
    picks = jominy.suggest(done, maximize="hardness", candidates=pool, count=2, **QUICK).frame
    assert len(picks[list(pool)].merge(pool.astype({"temperature (°C)": float}))) == 2


def test_a_result_draws_itself_and_survives_pickling(treatments, tmp_path):
    result = jominy.run(treatments.rename(columns={"quench": "<b>q"}), maximize="hardness", output=tmp_path, **QUICK)
    copy = pickle.loads(pickle.dumps(result))
    assert "<svg" in copy._repr_html_() and "<b>q" not in copy._repr_html_()
    assert repr(copy) == repr(result) and "can be predicted well" in repr(copy)
    assert copy.frame.equals(result.frame) and copy.model.targets == ["hardness (HV)"]


def test_an_exception_has_the_command_lines_message(treatments, tmp_path):
    treatments.to_csv(tmp_path / "t.csv", index=False)
    printed = command_line("fit", tmp_path / "t.csv", "--target", "hardnes")
    with pytest.raises(jominy.JominyError) as caught:
        jominy.fit(tmp_path / "t.csv", target="hardnes")
    assert (printed.returncode, printed.stderr) == (1, f"error: {caught.value}\n")
    with pytest.raises(jominy.JominyError, match="--target"):
        jominy.fit(treatments, taget="hardness")


def test_python_and_the_command_line_suggest_the_same_batch_as_a_run(treatments, tmp_path):
    treatments.to_csv(tmp_path / "t.csv", index=False)
    ask = ("--maximize", "hardness", "-n", 4, "--json")
    ran = json.loads(command_line("run", tmp_path / "t.csv", *ask, "-o", tmp_path / "run").stdout)
    assert (
        jominy.suggest(treatments, maximize="hardness", count=4)["experiments"]
        == ran["next"]["suggested"]["experiments"]
    )


def test_a_doubtful_role_is_refused_with_the_keywords_that_state_it(simulated):
    x, y = simulated(24)
    frame = pd.DataFrame({"power": x[:, 0], "feed": x[:, 1], "sag": x[:, 2], "UTS": y})
    with pytest.raises(jominy.JominyError, match=r'input="sag".*yes=True'):
        jominy.fit(frame, target="UTS", model="ridge")
    for answer, role in [({"result": "sag"}, "property"), ({"yes": True}, "input")]:
        assert jominy.fit(frame, target="UTS", model="ridge", **answer)["columns"][2]["role"] == role


def test_other_tables_may_be_frames_or_files(treatments, tmp_path):
    treatments[25:].to_csv(tmp_path / "old.csv", index=False)
    fit = jominy.fit(treatments[:10], target="hardness", also=[treatments[10:25], tmp_path / "old.csv"], **QUICK)
    lessons = fit["targets"][0]["lessons"]
    assert [(lesson["name"], lesson["rows"]) for lesson in lessons] == [
        ("<also 1>", 15),
        ("old.csv", len(treatments) - 25),
    ]
