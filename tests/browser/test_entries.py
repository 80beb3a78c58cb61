"""Typed, pasted and uploaded results are recorded, or stay on screen with the reason."""

import io
import zipfile

import pytest
from playwright.sync_api import expect
from steps import HARDNESS, PASTE, SETTINGS, download, open_study, result_boxes, send, suggest

pytestmark = pytest.mark.usefixtures("refusals_expected")


@pytest.fixture
def batch(page, studies):
    open_study(page, studies, "experiments")
    suggest(page, 4, "R1-01")
    return result_boxes(page)


def values(boxes):
    return [box.input_value() for box in boxes.all()]


def save(page):
    page.locator("#save-results").click()
    expect(page.locator("#save-results")).to_be_disabled()


def test_a_refusal_keeps_the_text_and_a_doubt_gets_a_question(page, batch):
    for box, text in zip(batch.all(), ["101", "118..9", "cracked", "95.3 ± 2.1"], strict=True):
        box.fill(text)
    page.locator("#save-results").click()
    expect(page.locator("#refusal")).to_contain_text(f"R1-02 {HARDNESS}: 118..9")
    expect(page.locator(".entry [aria-invalid]")).to_have_count(2)
    page.reload()
    expect(batch.nth(2)).to_have_value("cracked")

    batch.nth(1).fill("1024")
    batch.nth(2).fill("")
    page.locator("#save-results").click()
    expect(page.locator("#refusal")).to_contain_text("1024")
    batch.nth(1).fill("102,4")
    page.get_by_label("R1-02: Mg").fill("1.125")
    page.get_by_label("R1-02: Si").fill("0,5")
    page.get_by_label("R1-02: B ").fill("0")
    save(page)
    assert values(batch) == ["101", "102.4", "", "95.3 ± 2.1"]
    expect(page.get_by_label("R1-02: Mg")).to_have_value("1.125")
    expect(page.locator(".entry .computed").nth(1)).to_have_text("98.375")


def test_nothing_is_lost_to_a_slow_save_a_double_click_or_a_state(page, batch):
    page.get_by_label("R1-01: State").select_option("failed")
    page.get_by_label("R1-02: State").select_option("skipped")
    held = []
    page.route("**/api/record?*", lambda route: held.append(route), times=1)
    page.locator("#save-results").dblclick()
    batch.nth(2).fill("99")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.locator("#last-change")).to_contain_text("2 experiments were updated")
    expect(batch.nth(2)).to_have_value("99")
    expect(page.locator("#refusal")).to_have_count(0)

    batch.first.fill("98")
    page.get_by_label("R1-02: State").select_option("waiting")
    save(page)
    assert values(page.locator(".entry select")) == ["measured", "waiting", "measured", "waiting"]
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#undo").click()
    expect(batch.first).to_have_value("")
    page.locator("#redo").click()
    expect(batch.first).to_have_value("98")


def test_a_paste_lands_on_its_own_rows(page, batch):
    batch.nth(1).fill("92")
    save(page)
    # Excel ends every line, and quotes a cell with a line break. WPS may leave the last line open, and pad with tabs.
    for text, expected in [
        ('"hardness\n(HV)"\r\n91\r\n\r\n93\r\n94\r\n', ["91", "92", "93", "94"]),
        (f"{HARDNESS}\t\r\n81\t\r\n82\t\r\n83\t", ["81", "82", "83", "94"]),
        ("R1-04\t74\nR1-01\t71\n", ["71", "82", "83", "74"]),
    ]:
        batch.first.evaluate(PASTE, text)
        assert values(batch) == expected
    for text in ["Vickers\r\n1\r\n2\r\n", "1\n2\n3\n4\n5\n"]:
        batch.first.evaluate(PASTE, text)
        expect(page.locator("#alert")).not_to_be_empty()
        assert values(batch) == expected

    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#discard").click()
    expect(batch.first).to_have_value("")
    batch.first.evaluate(PASTE, f"ID\t{HARDNESS}\tnotes\r\nR1-02\t97\tporous\r\nR1-03\t96\t\r\n")
    expect(page.locator("#refusal")).to_contain_text("92 → 97")
    page.locator("#agree").click()
    expect(page.locator("#last-change")).to_contain_text("notes")
    assert values(batch) == ["", "97", "96", ""]


def test_a_partly_measured_row_stays_and_every_kind_of_batch_can_be_had(page, studies):
    study = open_study(page, studies, "experiments", SETTINGS + 'targets."elongation (%)" = {}\n')
    page.locator("#strategy").select_option("explore")
    page.locator("#count").fill("1")
    send(page, "#upload-pool", "pool.csv", "Al,Si,Mg,B,ageing\nBal.,0.55,1.11,0.1,7\n")
    expect(page.get_by_label("R1-01: Mg")).to_have_value("1.11")
    result_boxes(page).first.fill("95")
    save(page)
    expect(page.get_by_label("R1-01: State")).to_have_value("incomplete")
    expect(page.locator("#rounds")).to_contain_text("explore")

    page.locator("#add-own").click()
    page.get_by_label(f"extra-1: {HARDNESS}").fill("90")
    page.locator("#save-results").click()
    expect(page.get_by_label("extra-1: ageing")).to_have_attribute("aria-invalid", "true")
    for name, text in [("Si", "0.5"), ("Mg", "1"), ("ageing", "6")]:
        page.get_by_label(f"extra-1: {name}").fill(text)
    save(page)
    expect(page.locator("#last-change")).to_contain_text("your own")

    (study.parent / "round-1.xlsx").unlink()
    texts = zipfile.ZipFile(io.BytesIO(download(page, "#download-round-1"))).read("xl/sharedStrings.xml").decode()
    assert "R1-01" in texts and "extra-1" not in texts
