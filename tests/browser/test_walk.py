"""The web app, walked as a user would walk it."""

import io
import random
import re
import zipfile

import pytest
from playwright.sync_api import expect
from steps import PASTE, by_id, download, result_boxes, suggest

HEADERS = {
    "en": ["Al (wt%)", "Si (wt%)", "Mg (wt%)", "ageing (h)", "quench", "<b>shelf</b>", "hardness (HV)"],
    "zh": ["Al (wt%)", "Si (wt%)", "Mg (wt%)", "时效时间 (h)", "淬火方式", "<b>货架</b>", "硬度 (HV)"],
}
DROP = """(zone, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "dropped.csv"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


def upload(page, language="en"):
    """Simulated heats: hardness rises with Mg and ageing, and gains from water. One cell is only a bound."""
    rng = random.Random(1)
    lines = [",".join(HEADERS[language])]
    for row in range(24):
        si, mg, ageing = round(rng.uniform(0.4, 0.8), 2), round(rng.uniform(0.8, 1.2), 2), rng.randint(2, 10)
        quench = rng.choice(["water", "air"])
        hardness = 40 + 40 * mg + 1.5 * ageing + 5 * (quench == "water") + rng.gauss(0, 0.5)
        lines.append(f"Bal.,{'<0.8' if row == 3 else si},{mg},{ageing},{quench},{rng.randint(1, 9)},{hardness:.1f}")
    file = {"name": "heats.csv", "mimeType": "text/csv", "buffer": "\n".join(lines).encode()}
    page.locator("#upload").set_input_files(file)
    return HEADERS[language]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_from_a_spreadsheet_to_the_second_round(page, language):
    if language == "zh":
        page.locator("#language").click()
        expect(page.locator("h1")).to_contain_text("表格")
    *_, shelf, hardness = upload(page, language)

    expect(page.locator("td.doubt")).to_have_text("<0.8")
    expect(page.locator(".grid .name").nth(5)).to_have_text(shelf)
    page.locator("#role-5").select_option("ignored")
    expect(page.locator(".grid th.ignored .name")).to_have_text(shelf)

    page.locator("#next").click()
    by_id(page, f"goal-{hardness}").select_option("maximize")
    by_id(page, f"at_least-{hardness}").fill("90")
    page.locator("#add-constraint").click()
    page.locator("#constraint-0").fill("Mgg < 1.1")
    expect(page.locator("#constraint-0")).to_have_attribute("aria-invalid", "true")
    page.locator("#constraint-0").fill("Mg < 1.1")
    expect(page.locator("#constraint-0")).to_have_attribute("aria-invalid", "false")

    page.locator("#run-goals").click()
    report = page.frame_locator("#report")
    expect(report.locator(".facts").first).to_contain_text(hardness.split()[0], ignore_case=True)
    expect(report.locator("html")).to_have_attribute("lang", re.compile(language))
    expect(report.locator("figure svg").first).to_be_visible()

    page.locator("#tab-profiler").click()
    prediction, chance, balance = (page.locator("#readout .value").nth(index) for index in range(3))
    expect(page.locator(".panel")).to_have_count(4)
    before = float(prediction.inner_text())
    page.get_by_role("textbox", name="Si (wt%)").fill("0.5")
    page.get_by_role("slider", name="Mg (wt%)").press("Home")
    expect(page.locator(".panel.outside h3")).to_have_text("Mg (wt%)")
    expect(page.locator("#warnings")).to_contain_text("Mg")
    mg = float(page.get_by_role("textbox", name="Mg (wt%)").input_value())
    assert float(balance.inner_text()) == pytest.approx(100 - 0.5 - mg)
    assert float(prediction.inner_text()) < before - 5
    expect(chance).to_contain_text("%")

    page.locator("#tab-window").click()
    expect(page.locator("#window svg").first).to_be_visible()
    wide = page.locator("#window table").first.inner_text()
    by_id(page, f"at_least-{hardness}").fill("96")
    expect(page.locator("#window table").first).not_to_have_text(wide, use_inner_text=True)

    page.locator("#tab-experiments").click()
    suggest(page, 4, "R1-01")
    assert all(float(box.input_value()) < 1.1 for box in page.get_by_label(re.compile("R1.*Mg")).all())
    result_boxes(page).first.click()
    page.keyboard.type("101.5\n")
    expect(result_boxes(page).nth(1)).to_be_focused()
    result_boxes(page).nth(1).evaluate(PASTE, "99.1\r\n102.3\r\n100.4\r\n")
    page.locator("#save-results").click()
    expect(result_boxes(page)).to_have_count(0)
    expect(page.locator("#rounds svg").first).to_be_visible()

    suggest(page, 3, "R2-01")
    texts = zipfile.ZipFile(io.BytesIO(download(page, "#download-round-2"))).read("xl/sharedStrings.xml").decode()
    assert "R2-03" in texts and hardness in texts and "shelf" not in texts
    expect(page.locator("#download-round-1")).to_be_visible()
    filled = f"id,{hardness}\nR2-01,103\nR2-02,failed\n".encode()
    page.locator("#upload-results").set_input_files({"name": "filled.csv", "mimeType": "text/csv", "buffer": filled})
    expect(page.locator(".entry tbody tr:not(.finished) th")).to_have_text(["R2-03"])

    page.locator("#tab-report").click()
    expect(page.locator("#run-again")).to_be_visible()
    assert hardness in download(page, "#download-report").decode()
    expect(page.locator("#alert")).to_be_empty()


def test_a_first_design_from_nothing_by_keyboard(page):
    page.locator("#blank").fill("New alloy")
    page.keyboard.press("Enter")
    page.locator("#add-target").fill("hardness (HV)")
    page.keyboard.press("Enter")
    expect(by_id(page, "goal-hardness (HV)")).to_be_focused()
    for name, keys in [("Si (wt%)", ["0.4", "0.8"]), ("quench", ["", "", "", "water, air"])]:
        page.locator("#add-input").fill(name)
        page.keyboard.press("Enter")
        expect(by_id(page, f"from-{name}")).to_be_focused()
        for text in keys:
            page.keyboard.type(text)
            page.keyboard.press("Tab")
    page.locator("#next").press("Enter")
    suggest(page, 10, "R1-01")
    assert {box.input_value() for box in page.get_by_label(re.compile("R1.*quench")).all()} == {"water", "air"}
    assert all(0.4 <= float(box.input_value()) <= 0.8 for box in page.get_by_label(re.compile("R1.*Si")).all())


def test_a_dropped_file_that_is_no_table_is_explained_and_a_long_run_is_cancelled(page, refusals_expected):
    page.locator(".drop").evaluate(DROP, "")
    expect(page.locator("#alert")).to_contain_text("dropped.csv")

    page.locator("#example-concrete").click()
    page.locator("#run").click()
    expect(page.locator("#job progress")).to_be_visible()
    page.reload()
    page.locator("#cancel").click()
    expect(page.locator("#job")).to_be_empty()
    page.locator("#tab-report").click()
    expect(page.locator("#run-first")).to_be_enabled()


def test_a_second_tab_is_stopped_and_keeps_what_was_typed(page, refusals_expected):
    hardness = upload(page)[-1]
    page.locator("#role-5").select_option("ignored")
    expect(page.locator(".grid th.ignored")).to_be_visible()
    page.locator("#next").click()
    by_id(page, f"goal-{hardness}").select_option("maximize")
    page.locator("#tab-experiments").click()
    suggest(page, 2, "R1-01")
    other = page.context.new_page()
    other.goto(page.url)
    result_boxes(other).first.fill("99")
    other.locator(".brand").click()
    expect(other.locator(".drop")).to_be_visible()
    other.go_back()
    expect(result_boxes(other).first).to_have_value("99")
    result_boxes(page).first.fill("101")
    page.locator("#save-results").click()
    expect(page.locator(".entry .finished")).to_have_count(1)

    other.locator("#save-results").click()
    expect(other.locator("#refusal")).to_contain_text("keeps what you typed")
    expect(result_boxes(other).first).to_have_value("99")
    expect(other.locator(".entry")).to_contain_text("recorded: 101")


def test_a_doubtful_role_is_confirmed_before_the_first_run(page, refusals_expected):
    rng = random.Random(2)
    rows = [[rng.randint(100, 400), rng.randint(500, 900), rng.randint(10, 99)] for _ in range(24)]
    lines = [
        "power,feed,sag,UTS",
        *(f"{power},{feed},{sag},{power + feed + rng.randint(0, 9)}" for power, feed, sag in rows),
    ]
    page.locator("#upload").set_input_files(
        {"name": "welds.csv", "mimeType": "text/csv", "buffer": "\n".join(lines).encode()}
    )
    page.locator("#next").click()
    by_id(page, "goal-UTS").select_option("maximize")
    page.locator("#run-goals").click()
    expect(page.get_by_text("is in doubt")).to_be_visible()

    page.go_back()
    page.locator("#answer-0").select_option("property")
    page.locator("#confirm-roles").click()
    expect(page.locator("#confirm-roles")).to_have_count(0)
    expect(page.locator(".grid th.property .name")).to_have_text(["sag", "UTS"])
