"""The command line on Windows."""

import csv
import json
import os
import re
import shutil
import subprocess
import tomllib
import zipfile

import pytest
from machine import ROOT, compile_c

TABLE = "时效 试验.csv"
QUICK = [TABLE, "--maximize", "硬度", "--model", "ridge"]
SYSTEM_LIBRARIES = (
    r"api-ms-win-core-.*|advapi32|bcrypt(primitives)?|combase|kernel32|msvcrt|ntdll|ole32|shell32|user32|userenv|ws2_32"
)


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_program_needs_only_windows_itself(windows):
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", windows.program], text=True)
    libraries = re.findall(r"dll name: (.+)\.dll", headers.lower())
    assert "kernel32" in libraries
    assert [name for name in libraries if not re.fullmatch(SYSTEM_LIBRARIES, name)] == []


def test_the_main_job_says_what_it_says_on_linux(windows, folder):
    job = ["run", "steels.csv", "--maximize", "yield strength", "--lang", "en"]
    on_windows = windows.jominy(folder, *job)
    assert (folder / "steels-run/report.html").stat().st_size > 50_000
    assert zipfile.is_zipfile(folder / "steels-run/next.xlsx")
    shutil.rmtree(folder / "steels-run")
    on_linux = subprocess.run([os.environ["JOMINY"], *job], cwd=folder, capture_output=True, text=True, check=True)
    assert on_windows.stdout.replace("\\", "/") == on_linux.stdout
    assert on_windows.stderr == on_linux.stderr


def play_a_round(windows, folder, within):
    study, sheet = (windows.path(within / name) for name in ["研究.toml", "第 1 轮.csv"])
    windows.jominy(folder, "init", *QUICK[:3], "-o", study)
    windows.jominy(folder, "suggest", study, "-n", "3", "-o", sheet)
    planned = rows(within / "第 1 轮.csv")
    (within / "第 1 轮.csv").write_bytes(f"id,硬度 (HV)\r\n{planned[0]['id']},80.5\r\nR1-02,失败\r\n".encode("gbk"))
    with windows.in_excel(within / "第 1 轮.csv"):
        windows.jominy(folder, "record", study, sheet)
    status = json.loads(windows.jominy(folder, "status", study, "--json").stdout)
    assert [status[state] for state in ["measured", "failed", "pending"]] == [25, 1, 1]


def test_a_round_is_recorded_and_its_study_opens_on_linux(windows, folder):
    play_a_round(windows, folder, folder / "新 文件夹")
    status = subprocess.check_output([os.environ["JOMINY"], "status", folder / "新 文件夹/研究.toml", "--json"])
    assert json.loads(status)["measured"] == 25


def test_a_round_is_recorded_beyond_260_characters(windows, folder):
    play_a_round(windows, folder, folder.joinpath(*["很长的 name " * 6 + "x"] * 6))


def test_a_table_that_is_far_from_its_study_is_named_as_explorer_names_it(windows, folder):
    windows.jominy(folder, "init", *QUICK[:3], "-o", r"C:\别处\study.toml")
    study = tomllib.loads((windows.drive / "别处/study.toml").read_text(encoding="utf-8"))
    assert study["data"] == windows.path(folder / TABLE)


def test_the_exports_hold_the_model(windows, folder):
    windows.jominy(folder, "fit", *QUICK, "-o", "模型.jominy")
    windows.jominy(folder, "export", "模型.jominy", "--to", "xlsx", "-o", "公式.xlsx")
    assert b"<f>" in zipfile.ZipFile(folder / "公式.xlsx").read("xl/worksheets/sheet1.xml")
    windows.jominy(folder, "export", "模型.jominy", "--to", "c", "-o", "model.c")
    (folder / "main.c").write_text(
        '#include <stdio.h>\n#include "model.h"\n'
        'int main(void) { double x[] = {150, 2}, y[1]; model_predict(x, y); printf("%.9f", y[0]); }\n'
    )
    compile_c(folder / "main.c", folder / "model.c", "-o", folder / "main.exe")
    windows.jominy(folder, "predict", "模型.jominy", TABLE, "-o", "预测.csv")
    predicted = float(rows(folder / "预测.csv")[0]["硬度 (HV)_pred"])
    assert float(windows.run(folder, "main.exe").stdout) == pytest.approx(predicted)


def test_a_figure_that_is_open_in_excel_does_not_cost_the_run(windows, folder):
    run = ["run", *QUICK, "-o", "out", "--force"]
    windows.jominy(folder, *run)
    held = min((folder / "out/figures").glob("*.csv"))
    (folder / "out/report.html").unlink()
    with windows.in_excel(held):
        assert f"figures/{held.name}` is open in another program" in windows.jominy(folder, *run).stderr
    assert (folder / "out/report.html").exists() and held.with_suffix(".png").exists()


def test_a_sheet_that_is_open_in_excel_is_not_replaced_and_no_round_is_issued(windows, folder):
    windows.jominy(folder, "init", *QUICK[:3])
    suggest = ["suggest", "study.toml", "-n", "2", "-o", "next.xlsx", "--force"]
    windows.jominy(folder, *suggest)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    with windows.in_excel(folder / "next.xlsx"):
        assert "`next.xlsx` is open in another program" in windows.jominy(folder, *suggest, status=1).stderr
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_the_console_shows_chinese(windows, folder):
    with windows.console(
        windows.path(windows.program), "inspect", windows.path(folder / TABLE), "--lang", "zh"
    ) as shown:
        shown.wait_for("时效温度")
        shown.wait_for("输入")


def test_a_png_is_lettered_in_chinese(windows, folder):
    def drawn(name):
        (folder / "t.csv").write_text((folder / TABLE).read_text("gbk").replace("硬度", name), encoding="utf-8")
        windows.jominy(folder, "fit", "t.csv", "--target", "C", "--model", "ridge", "--figures", name)
        return (folder / name / f"predicted-{name}.png").read_bytes()

    # A font without these characters draws the same empty box for each.
    assert drawn("硬度") != drawn("强度")


def test_a_checkout_on_windows_keeps_its_line_ends(tmp_path):
    checkout = ["git", "-c", "core.autocrlf=true", "checkout-index", "--all", f"--prefix={tmp_path}/"]
    subprocess.run(checkout, cwd=ROOT, check=True)
    for name in ["crates/model/src/export/evaluators.c", "scripts/test", "examples/data/steels.csv"]:
        assert b"\r" not in (tmp_path / name).read_bytes()
