"""Exported workbooks, filled down with other inputs and recalculated by LibreOffice, equal `predict`."""

import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.formula.translate import Translator

import jominy

ROWS = 12


def varied(table):
    """Training rows; then some with one input from another row, pushed out of range, or blank."""
    rows = table.head(ROWS).astype(object).reset_index(drop=True)
    for row in range(2, ROWS):
        column = row % rows.shape[1]
        other = table.iat[row + ROWS, column]
        rows.iat[row, column] = [other, other if isinstance(other, str) else other * 1.7, None][row % 3]
    return rows


def fill_down(path, rows):
    book = openpyxl.load_workbook(path)
    sheet = book.worksheets[0]
    for header, first in zip(sheet[1], sheet[2], strict=True):
        origin, formula = first.coordinate, first.value
        for at in range(len(rows)):
            cell = sheet.cell(at + 2, first.column)
            if header.value in rows:
                cell.value = rows[header.value][at]
            else:
                cell.value = Translator(formula, origin).translate_formula(cell.coordinate)
    book.save(path)


def test_recalculated_workbooks_equal_predict(treatments, examples, tmp_path):
    treatments = treatments.rename(columns={"time (h)": "=1+time"})
    heat = {"target": "hardness", "derive": {"soak": "max(temperature - 150, 0)^2 / -(-9) + (quench == 'air')"}}
    steels = pd.read_csv(examples / "steels.csv").head(40)
    alloy = {"target": "yield strength"}
    cases = [
        *((treatments, heat | {"model": model}) for model in ["equation", "ridge", "pls", "svr", "gp", "mlp"]),
        (treatments, heat | {"model": "svr", "set": {"kernel": "poly"}, "scale": {"hardness": "log"}}),
        (treatments, heat | {"model": "mlp", "set": {"layers": "4-3", "activation": "logistic"}, "bootstrap": 2}),
        (treatments[:24], {"target": "hardness", "model": "gp", "also": treatments[24:]}),
        (treatments[:24], {"target": "hardness", "model": "ridge", "also": treatments[24:]}),
        (steels, alloy | {"model": "equation"}),
        (steels, alloy | {"model": "ridge", "descriptors": True}),
    ]
    expected = []
    for at, (table, options) in enumerate(cases):
        model = jominy.fit(table, cv=2, **options).model
        path = tmp_path / f"{at}.xlsx"
        jominy.export(model, to="xlsx", output=path)
        rows = varied(table.drop(columns=model.targets))
        if table is steels:
            rows = rows.drop(columns=[column for column in rows if column.startswith("Fe")]).fillna(0)
        fill_down(path, rows)
        expected.append(jominy.predict(model, rows).frame[[f"{model.targets[0]}_pred", "outside"]])

    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", *tmp_path.glob("*.xlsx")]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    for at, right in enumerate(expected):
        found = pd.read_excel(tmp_path / "out" / f"{at}.xlsx")[right.columns]
        np.testing.assert_allclose(found.astype(float), right, rtol=1e-8, err_msg=str(cases[at][1]))
    assert 0 < expected[0]["outside"].sum() < ROWS
    headers = list(pd.read_excel(tmp_path / "out/0.xlsx").columns[:4])
    assert headers == ["temperature (°C)", "=1+time", "quench", "hardness (HV)_pred"]


def test_a_model_without_formulas_is_offered_the_best_that_has_them(treatments, tmp_path):
    saved = jominy.fit(treatments, target="hardness", cv=3)
    with pytest.raises(jominy.JominyError, match="--yes"):
        jominy.export(saved, output=tmp_path / "m.xlsx")
    assert not list(tmp_path.iterdir())
    offer = jominy.export(saved, output=tmp_path / "m.xlsx", yes=True)["stand_in"]
    rivals = ["equation", "ridge", "pls", "svr", "gp", "mlp"]
    best = jominy.compare(treatments, target="hardness", cv=3, model=rivals)["results"][0]
    assert (offer["model"], offer["rmse"]) == (best["model"], [best["rmse"]])
    assert offer["saved_rmse"] == [saved["targets"][0]["rmse"]]
