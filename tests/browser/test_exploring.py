"""The profiler, the window and the model's other uses."""

import random

import pytest
from playwright.sync_api import expect
from steps import HARDNESS, SETTINGS, by_id, download, go, heats, open_study, send

pytestmark = pytest.mark.usefixtures("refusals_expected")
ELEMENTS = ["Fe", "Cr", "Ni", "Co"]


def alloys():
    """Simulated formulas with no base element."""
    rng = random.Random(2)
    amounts = [[rng.randint(10, 40) for _ in ELEMENTS] for _ in range(24)]
    formulas = ["".join(f"{name}{amount}" for name, amount in zip(ELEMENTS, row, strict=True)) for row in amounts]
    hardness = [round(50 + 200 * row[1] / sum(row) + rng.gauss(0, 1), 1) for row in amounts]
    return f"formula,{HARDNESS}\n" + "".join(f"{a},{b}\n" for a, b in zip(formulas, hardness, strict=True))


def expect_recipe(page, amounts):
    for name, amount in zip(ELEMENTS, amounts, strict=True):
        expect(page.get_by_role("textbox", name=name).last).to_have_value(amount)


def test_a_recipe_can_be_typed_and_outlasts_slips_tabs_and_languages(page, studies):
    open_study(page, studies, "profiler", table=alloys())
    page.locator("#run-first").click()
    boxes = [page.locator(".panel", has=page.locator("h3", has_text=name)).get_by_role("textbox") for name in ELEMENTS]
    for box, amount in zip(boxes, ["40", "30", "20"], strict=False):
        box.fill(amount)
    boxes[2].blur()
    expect_recipe(page, ["40", "30", "20", "10"])
    boxes[1].fill("300")
    expect(page.locator(".panel .refusal", has_text="only to 40")).to_be_visible()
    boxes[1].blur()
    expect_recipe(page, ["40", "30", "20", "10"])

    page.locator("#formula").fill("FeCrNiCo")
    page.keyboard.press("Enter")
    expect_recipe(page, ["25"] * 4)
    page.locator("#formula").fill("Fe50Au50")
    page.keyboard.press("Enter")
    expect(page.locator("#alert")).to_contain_text("Au")
    page.locator("#undo-move").click()
    expect_recipe(page, ["40", "30", "20", "10"])
    go(page, "goals")
    page.locator("#language").click()
    go(page, "profiler")
    expect_recipe(page, ["40", "30", "20", "10"])


def test_the_readout_is_honest_and_covers_no_focused_slider(page, studies):
    settings = SETTINGS + 'targets."elongation (%)" = {}\ntargets.cost.at_most = 11\nderived.cost = "10 * Mg"\n'
    open_study(page, studies, "profiler", settings)
    page.set_viewport_size({"width": 768, "height": 600})
    page.locator("#run-first").click()
    expect(page.locator("#warnings")).to_contain_text("For elongation, the model was not clearly better")
    page.get_by_role("textbox", name="Mg").fill("1.2")
    expect(page.locator(".fact", has_text="cost ≤ 11").locator(".value")).to_have_text("0%")
    page.get_by_role("slider").last.focus()
    for _ in range(7):
        page.keyboard.press("Shift+Tab")
        readout = page.locator(".profiler aside").bounding_box()
        assert page.locator(":focus").bounding_box()["y"] >= readout["y"] + readout["height"]


def test_the_window_keeps_its_settings_and_the_model_predicts_and_is_compared(page, studies):
    open_study(page, studies, "window", SETTINGS.replace('goal = "maximize", at_least = 90', "aim = 90, within = 6"))
    page.locator("#run-first").click()
    page.locator("#probability").select_option("0.7")
    by_id(page, f"aim-{HARDNESS}").fill("88")
    expect(page.locator("#run-again")).to_be_visible()
    page.locator("#run-again").click()
    by_id(page, f"within-{HARDNESS}").focus()
    expect(page.locator("#run-again")).to_have_count(0)
    page.reload()
    expect(page.locator("#probability")).to_have_value("0.7")
    assert "70%" in download(page, "#download-window").decode()
    assert download(page, "#download-window-runs").startswith(b"PK")

    go(page, "model")
    send(page, "#upload-rows", "rows.csv", heats())
    expect(page.locator("#predictions table").first).to_be_visible()
    assert download(page, "#download-predictions").startswith(b"PK")
    page.locator("#compare").click()
    expect(page.locator("#comparison")).to_contain_text("RMSE")
