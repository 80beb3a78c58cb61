"""The page shows the settings that are stored, or says that they are not."""

import re
import tomllib

import pytest
from playwright.sync_api import expect
from steps import HARDNESS, SETTINGS, by_id, go, heats, open_study, result_boxes, send, suggest

pytestmark = pytest.mark.usefixtures("refusals_expected")


def stored(page, study):
    expect(page.locator("#verdict")).to_have_text("All is in order, and saved.")
    return tomllib.loads(study.read_text(encoding="utf-8"))


def test_a_save_that_fails_or_is_refused_says_so_on_every_page(page, studies):
    study = open_study(page, studies, "goals")
    page.route("**/api/save?*", lambda route: route.abort(), times=1)
    by_id(page, f"at_least-{HARDNESS}").fill("95")
    expect(page.locator("#verdict")).to_contain_text("not saved")
    page.locator("#retry").click()
    assert stored(page, study)["targets"][HARDNESS]["at_least"] == 95
    # A server that was started again has another token.
    page.route(
        "**/api/save?*", lambda route: route.continue_(url=route.request.url.replace("token=", "token=0")), times=1
    )
    by_id(page, f"at_least-{HARDNESS}").fill("")
    expect(page.locator("#verdict")).to_contain_text("not saved")
    page.locator("#retry").click()
    assert "at_least" not in stored(page, study)["targets"][HARDNESS]
    by_id(page, f"at_least-{HARDNESS}").fill("95")

    by_id(page, f"at_most-{HARDNESS}").fill("80")
    expect(page.locator("#verdict")).to_contain_text("“At least” must be below “At most”")
    go(page, "data")
    page.locator("#role-3").select_option("ignored")
    expect(page.locator(".grid th.ignored .name")).to_have_text("B (wt%)")
    expect(page.locator("#unsaved")).to_contain_text("not saved")
    page.locator("#language").click()
    expect(page.locator("#unsaved")).to_contain_text("“不低于”")
    page.locator("#language").click()
    expect(page.locator("#unsaved")).to_contain_text("At least")
    go(page, "goals")
    expect(by_id(page, f"at_most-{HARDNESS}")).to_have_value("80")
    page.locator("#revert").click()
    assert stored(page, study)["table"]["ignore"] == ["B (wt%)"]

    study.write_text("seed = 3\n" + study.read_text(encoding="utf-8"), encoding="utf-8")
    by_id(page, f"at_least-{HARDNESS}").fill("96")
    expect(page.locator("#verdict")).to_contain_text("another tab")


def test_numbers_are_read_as_cells_are_and_nothing_half_typed_passes_for_saved(page):
    page.locator("#blank").fill("new")
    page.locator("#blank + datalist + button").dblclick()
    for box, name in [("#add-target", HARDNESS), ("#add-input", "ageing (h)"), ("#add-input", "Si (wt%)")]:
        page.locator(box).fill(name)
        page.keyboard.press("Enter")
        expect(page.get_by_role("rowheader", name=name)).to_be_visible()
    verdict = page.locator("#verdict")
    by_id(page, "values-ageing (h)").fill("2 4 8")
    expect(page.locator(".reading:visible")).to_have_text("= 2; 4; 8")
    by_id(page, "from-Si (wt%)").fill("12，5")
    expect(verdict).to_contain_text("both its ends")
    by_id(page, "to-Si (wt%)").fill("95-105")
    expect(by_id(page, "to-Si (wt%)")).to_have_attribute("aria-invalid", "true")
    by_id(page, "to-Si (wt%)").fill("150")
    expect(verdict).to_contain_text("cannot be 150")
    by_id(page, "to-Si (wt%)").fill("15")
    expect(verdict).to_contain_text("in order")

    page.locator("#add-input").fill("si")
    page.keyboard.press("Enter")
    expect(by_id(page, "from-Si (wt%)")).to_be_focused()
    expect(by_id(page, "from-Si (wt%)")).to_have_value("12.5")
    for name, formula in [("twice", "2 * Si"), ("more", "twice + 1")]:
        page.locator("#add-derived").fill(name)
        page.keyboard.press("Enter")
        by_id(page, f"derived-{name}").fill(formula)
    expect(verdict).to_contain_text("in order")

    page.locator(".brand").click()
    expect(page.locator(".known strong")).to_have_text(["new"])
    page.once("dialog", lambda dialog: dialog.accept("6061"))
    page.locator("#rename-new").click()
    expect(page.locator(".known strong")).to_have_text(["6061"])
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#remove-6061").click()
    expect(page.locator(".known")).to_have_count(0)


def test_passing_over_a_role_or_a_goal_wipes_nothing(page, studies):
    settings = SETTINGS + 'inputs."Si (wt%)".range = [0.5, 0.7]\nconditions."ageing (h)" = 6\ntable.group = "B (wt%)"\n'
    study = open_study(page, studies, "goals", settings)
    before = stored(page, study)
    for goal in ["aim", "unused", "maximize"]:
        by_id(page, f"goal-{HARDNESS}").select_option(goal)
    page.locator("#add-target").fill("Hardness")
    page.keyboard.press("Enter")
    expect(by_id(page, f"goal-{HARDNESS}")).to_be_focused()
    go(page, "data")
    for role in ["condition", "property", "group", "ignored", "input"]:
        page.locator("#role-1").select_option(role)
        expect(page.locator(".grid thead th").nth(2)).to_have_class(role)
    for role in ["group", "property"]:
        page.locator("#role-6").select_option(role)
        expect(page.locator(".grid thead th").nth(7)).to_have_class(role)
    go(page, "goals")
    after = stored(page, study)
    assert all(after[key] == before[key] for key in ["inputs", "targets"])
    assert after["table"]["group"] == "B (wt%)"
    by_id(page, "held-ageing (h)").fill("")
    expect(page.locator("#verdict")).to_contain_text("needs a value")


def test_settings_and_results_follow_a_renamed_column(page, studies):
    settings = 'constraints = ["B < 0.3"]\n' + SETTINGS + "inputs = { B.range = [0, 0.2], ageing.step = 1 }\n"
    study = open_study(page, studies, "experiments", settings)
    suggest(page, 2, "R1-01")
    result_boxes(page).first.fill("99")
    page.locator("#save-results").click()
    expect(page.locator("#save-results")).to_be_disabled()
    go(page, "data")
    newer = heats().replace("B (wt%)", "B sol. (wt%)").replace(HARDNESS, "Vickers (HV)")
    send(page, "#replace", "newer.csv", re.sub(r"(?m),[^,]*(,[^,]*,[^,]*)$", r"\1", newer))
    expect(page.locator("#move-0")).to_have_value("B sol. (wt%)")
    expect(page.locator("main")).to_contain_text("B sol. (wt%), Vickers (HV)")
    assert "newer" not in study.read_text(encoding="utf-8")
    page.locator("#move-2").select_option("Vickers (HV)")
    page.locator("#apply-replacement").click()
    expect(page.locator("main")).to_contain_text("The newer file is in use")
    go(page, "goals")
    spec = stored(page, study)
    assert [*spec["inputs"], *spec["targets"]] == ["B sol. (wt%)", "Vickers (HV)"]
    assert spec["constraints"] == ["`B sol. (wt%)` < 0.3"]
    go(page, "experiments")
    expect(page.get_by_label("R1-01: Vickers")).to_have_value("99")
    expect(page.locator("#rounds")).to_contain_text("RMSE")


def test_the_controls_that_hints_point_to_are_on_the_page(page, studies):
    table = heats() + ",,,,,88,9\nBal.,0.5,1,0.1,5,too hard,9\n"
    study = open_study(page, studies, "data", table=table)
    for label in ["A blank means as above", "Words among the numbers"]:
        expect(page.locator(".hint", has_text=f"“{label}”")).to_be_visible()
        page.get_by_text(label, exact=True).click()
    page.locator("#add-word").fill("too hard")
    page.keyboard.press("Enter")
    by_id(page, "word-too hard").fill(">120")
    go(page, "goals")
    assert stored(page, study)["table"] == {"fill_down": True, "words": {"too hard": ">120"}}
