"""The Analysis page, from an orthogonal array to its tables, an equation and a workbook."""

import io
import zipfile

from playwright.sync_api import expect
from steps import download

L9 = """temperature,time,alkali,hardness (HV)
80,90,5,31\n80,120,6,54\n80,150,7,38\n85,90,6,53\n85,120,7,49\n85,150,5,42\n90,90,7,57\n90,120,5,62\n90,150,6,64
"""


def table(text):
    return {"name": "l9.csv", "mimeType": "text/csv", "buffer": text.encode()}


def test_an_array_is_analysed_tested_and_exported(page):
    page.locator("#upload").set_input_files(table(L9))
    page.locator("#next").click()
    page.locator('[id="goal-hardness (HV)"]').select_option("maximize")
    page.locator("#run-goals").click()
    expect(page.frame_locator("#report").locator("body")).to_contain_text("Range analysis")

    page.locator("#tab-analysis").click()
    result = page.locator("#analysis")
    page.locator("#pool").fill("time")
    page.locator("#analyse").click()
    expect(result).to_contain_text("Pooled into the error: time")
    page.locator("#language").click()
    expect(result).to_contain_text("极差分析")
    page.locator("#language").click()

    page.locator("#task-equation").click()
    page.locator("#analyse").click()
    expect(result).to_contain_text("hardness = ")

    page.locator("#tab-model").click()
    page.locator("#layout summary").click()
    page.locator("#columns").fill("time=minutes")
    page.locator("#upload-rows").set_input_files(table(L9.replace("time", "minutes")))
    expect(page.locator("#predictions")).to_contain_text("trained on 9 of these rows")

    page.locator("#variants").fill("loose=ridge alpha=0.01; stiff=ridge alpha=99")
    page.locator("#test").fill("3, 7")
    page.locator("#compare").click()
    expect(page.locator("#comparison")).to_contain_text("Tested on rows 3 and 7")

    page.locator("#tab-analysis").click()
    page.locator("#task-offer").click()
    page.locator("#analyse").click()
    expect(result).to_contain_text("stands in for it")
    for name, part in [("formulas", "sheet3.xml"), ("tables", "sheet9.xml"), ("figures", ".pdf"), ("c", "model.h")]:
        archive = zipfile.ZipFile(io.BytesIO(download(page, f"#download-{name}[download]")))
        assert any(own.endswith(part) for own in archive.namelist())
