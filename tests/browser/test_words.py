"""A result that is a word, from the Goals page to the profiler."""

import tomllib

from playwright.sync_api import expect
from steps import by_id, go, open_study


def test_a_ticked_word_is_a_limit_and_its_chance_is_profiled(page, studies):
    rows = [f"{at / 4},{at % 5},{300 + 2 * at},{'yes' if at > 15 else 'no'}" for at in range(30)]
    table = "\n".join(["power (kW),speed (mm/s),strength (MPa),crack", *rows])
    settings = 'targets = { "strength (MPa)" = { goal = "maximize" }, crack = {} }\n'
    study = open_study(page, studies, "goals", settings, table)
    with page.expect_response("**/api/save?*"):
        by_id(page, "is-crack-no").check()
    assert tomllib.loads(study.read_text(encoding="utf-8"))["targets"]["crack"]["is"] == ["no"]

    page.locator("#run-goals").click()
    expect(page.locator("iframe")).to_be_visible(timeout=60_000)
    go(page, "profiler")
    expect(page.locator("#readout")).to_contain_text("P(crack = no)")
