"""Simulated studies, and what a user does with the page."""

import random

from playwright.sync_api import expect

HARDNESS = "hardness (HV)"
SETTINGS = f'model.name = "ridge"\ntargets."{HARDNESS}" = {{ goal = "maximize", at_least = 90 }}\n'
# Firefox gives a made-up event a clipboard of its own.
PASTE = """(box, text) => {
    const event = new Event("paste", { cancelable: true });
    event.clipboardData = { getData: () => text };
    box.dispatchEvent(event);
}"""


def heats():
    """Hardness rises with Mg and ageing. Elongation is noise."""
    rng = random.Random(1)
    lines = [f"Al (wt%),Si (wt%),Mg (wt%),B (wt%),ageing (h),{HARDNESS},elongation (%)"]
    for _ in range(24):
        si, mg, boron = (round(rng.uniform(low, low + 0.4), 2) for low in (0.4, 0.8, 0))
        ageing = rng.randint(2, 10)
        hardness = 40 + 40 * mg + 1.5 * ageing + rng.gauss(0, 0.5)
        lines.append(f"Bal.,{si},{mg},{boron},{ageing},{hardness:.1f},{rng.uniform(8, 12):.1f}")
    return "\n".join(lines) + "\n"


def open_study(page, studies, tab, settings=SETTINGS, table=None):
    """Makes the study `heats` and opens one of its pages. Gives its study file."""
    folder = studies / "heats"
    folder.mkdir()
    (folder / "heats.csv").write_text(table or heats(), encoding="utf-8")
    (folder / "study.toml").write_text(f'data = "heats.csv"\n{settings}', encoding="utf-8")
    page.evaluate("tab => { location.hash = `#heats/${tab}`; }", tab)
    expect(page.locator(f"#tab-{tab}")).to_have_attribute("aria-current", "page")
    return folder / "study.toml"


def go(page, tab):
    page.locator(f"#tab-{tab}").click()
    expect(page.locator("main")).to_have_attribute("data-page", tab)


def by_id(page, name):
    return page.locator(f'[id="{name}"]')


def result_boxes(page):
    return page.locator("input[data-result]")


def suggest(page, count, first_id):
    page.locator("#count").fill(str(count))
    page.locator("#suggest").click()
    expect(page.locator(".entry tbody th", has_text=first_id)).to_be_visible()


def send(page, selector, name, text):
    page.locator(selector).set_input_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})


def download(page, selector):
    return page.request.get(page.locator(selector).evaluate("link => link.href")).body()
