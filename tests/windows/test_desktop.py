"""The web app, as a double click and a dropped file start it."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CTRL_C = "\x03"

expect.set_options(timeout=120_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        yield page


def test_a_double_click_opens_the_web_app_on_a_folder_under_documents(windows, page):
    with windows.console(windows.path(windows.program)) as console:
        page.goto(windows.address_opened())
        expect(page.locator("main")).to_contain_text(f" {windows.path(windows.documents / 'jominy')}")
        assert console.press(CTRL_C) == 0


def test_the_bare_name_at_a_prompt_gives_the_help(windows):
    with windows.console("cmd", "/c", windows.path(windows.program)) as console:
        console.wait_for("Usage")


def test_a_dropped_spreadsheet_is_run_and_its_round_recorded(windows, folder, page):
    study = windows.documents / "jominy/时效 试验"
    dropped = folder / "时效 试验.csv"
    with windows.in_excel(dropped), windows.console(windows.path(windows.program), windows.path(dropped)):
        page.goto(windows.address_opened())
        page.locator("#next").click()
        page.locator('[id="goal-硬度 (HV)"]').select_option("maximize")
        page.locator("#run-goals").click()
        expect(page.frame_locator("#report").locator(".facts").first).to_contain_text("硬度")

        page.locator("#tab-experiments").click()
        page.locator("#suggest").click()
        page.locator("input[data-result]").first.fill("80.5")
        page.locator("#save-results").click()
        expect(page.locator(".entry .finished")).to_have_count(1)

        held = min((study / "latest-run/figures").glob("*.csv"))
        with windows.in_excel(held):
            page.locator("#run").click()
            expect(page.locator(".toolbar .stale")).to_contain_text(f"{held.name} is open in another program")


def test_the_window_stays_open_on_a_dropped_file_that_is_no_table(windows, folder):
    (folder / "空.csv").touch()
    with windows.console(windows.path(windows.program), windows.path(folder / "空.csv")) as console:
        console.wait_for("Enter")
        assert console.process.poll() is None
        assert console.press("\r") == 1
