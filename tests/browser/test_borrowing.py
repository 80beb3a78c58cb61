"""Another table is added, corrected and removed on the Data page, and the report says what it was worth."""

from playwright.sync_api import expect
from steps import HARDNESS, go, heats, open_study, send


def test_another_table_is_matched_corrected_learnt_from_and_removed(page, studies):
    header, *rows = heats().splitlines()
    study = open_study(page, studies, "data", table="\n".join([header, *rows[:9]]))
    send(page, "#add-other", "papers.csv", "\n".join([header.replace(HARDNESS, "result"), *rows[9:]]))
    expect(page.locator("main")).to_contain_text("papers.csv has no column for")
    expect(page.locator("#other-sheet-0")).to_have_count(0)
    page.locator("#other-columns-0").fill("hardness=result")
    expect(page.locator("main")).to_contain_text("papers.csv lends 15 rows")
    assert '{ data = "papers.csv", columns = { hardness = "result" } }' in study.read_text(encoding="utf-8")

    go(page, "goals")
    page.locator("#run-goals").click()
    expect(page.frame_locator("#report").locator("body")).to_contain_text("Error without it")

    go(page, "data")
    page.get_by_role("button", name="papers.csv").click()
    expect(page.locator("#other-columns-0")).to_have_count(0)
    assert "papers.csv" not in study.read_text(encoding="utf-8")
