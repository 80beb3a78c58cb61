"""A server of the tests' own on the loopback address, and the system's browser to walk it with."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def context():
    """Chromium or, with JOMINY_BROWSER=firefox, Firefox. Tests share it, since each server's port is a site apart."""
    name = os.environ.get("JOMINY_BROWSER", "chromium")
    program = next(filter(None, map(shutil.which, [name, f"{name}-browser", f"{name}-esr"])), None)
    assert program, f"these tests need {name} on PATH"
    with sync_playwright() as playwright:
        channel = "moz-firefox" if name == "firefox" else None
        browser = getattr(playwright, name).launch(executable_path=program, channel=channel)
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.set_default_timeout(60_000)
        # A window closes with its last tab, and a new one is slow to open.
        context.new_page()
        yield context


@pytest.fixture
def studies(tmp_path):
    return tmp_path / "studies"


@pytest.fixture
def address(studies):
    program = os.environ.get("JOMINY") or Path(__file__).parents[2] / "target/debug/jominy"
    command = [program, "serve", studies, "--no-open", "--lang", "en"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0


@pytest.fixture
def complaints():
    """The console's errors, uncaught exceptions and requests that leave the server. Each fails the test."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def refusals_expected(complaints):
    """Chromium logs every request that is refused, and Firefox every refusal that the page shows at its top."""
    yield
    complaints[:] = [text for text in complaints if not text.startswith(("Failed to load resource", "Refused:"))]


@pytest.fixture
def page(context, address, complaints):
    origin = address.split("/?")[0]
    listeners = {
        "console": lambda message: message.type == "error" and complaints.append(message.text),
        "weberror": lambda failure: complaints.append(f"{failure.error.name}: {failure.error}"),
        "request": lambda request: request.url.startswith(origin) or complaints.append(request.url),
    }
    for event, listener in listeners.items():
        context.on(event, listener)
    page = context.new_page()
    page.goto(address)
    expect(page.locator(".drop")).to_be_visible()
    yield page
    for tab in context.pages[1:]:
        tab.close()
    for event, listener in listeners.items():
        context.remove_listener(event, listener)
