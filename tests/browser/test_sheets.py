"""A workbook with a sheet for each condition."""

from pathlib import Path

from playwright.sync_api import expect

BATCHES = Path(__file__).parents[2] / "crates/table/tests/fixtures/batches.xlsx"


def test_sheets_are_stacked_with_their_names_as_a_column(page):
    page.locator("#upload").set_input_files(BATCHES)
    rows = page.locator("table.grid tbody tr")
    expect(rows).to_have_count(8)
    page.locator("#stack-sheets").check()
    expect(rows).to_have_count(16)
    expect(rows.last.locator("td").last).to_have_text("air")
