"""How a table is read: its sheets, and which columns count."""

from pathlib import Path

from playwright.sync_api import expect
from steps import open_study

BATCHES = Path(__file__).parents[2] / "crates/table/tests/fixtures/batches.xlsx"


def test_sheets_are_stacked_with_their_names_as_a_column(page):
    page.locator("#upload").set_input_files(BATCHES)
    rows = page.locator("table.grid tbody tr")
    expect(rows).to_have_count(8)
    page.locator("#stack-sheets").check()
    expect(rows).to_have_count(16)
    expect(rows.last.locator("td").last).to_have_text("air")


def test_the_inputs_can_be_fixed_as_they_stand(page, studies):
    table = "power,feed,test temperature,UTS\n" + "".join(f"{n},{n * n % 7},{n % 3},{n + 9}\n" for n in range(20, 40))
    study = open_study(page, studies, "data", "targets.UTS = {}\n", table)
    page.locator("#only-inputs").check()
    expect(page.locator(".grid th.input .why")).to_have_text(["as asked"] * 2)
    expect(page.locator(".grid th.condition .name")).to_have_text(["test temperature"])
    assert 'only_input = ["power", "feed"]' in study.read_text(encoding="utf-8")
