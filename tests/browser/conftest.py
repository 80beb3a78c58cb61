"""A server of the tests' own on the loopback address, and the system's Chromium to walk it with."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def address(tmp_path):
    program = os.environ.get("JOMINY") or Path(__file__).parents[2] / "target/debug/jominy"
    command = [program, "serve", tmp_path / "studies", "--no-open", "--lang", "en"]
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
def page(browser, address, complaints):
    origin = address.split("/?")[0]
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(60_000)
    context.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    context.on("weberror", lambda failure: complaints.append(str(failure.error)))
    context.on("request", lambda request: request.url.startswith(origin) or complaints.append(request.url))
    page = context.new_page()
    page.goto(address)
    yield page
    context.close()
