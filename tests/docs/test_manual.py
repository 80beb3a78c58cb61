"""The manual's commands run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = MANUAL + sorted(ROOT.glob("examples/**/*.md"))

# Every command in an `sh` block is run, but for those that install, build, serve, test or benchmark.
NOT_RUN = re.compile(r"(cargo|pip|git|jominy serve|examples/\S+/run\.sh)\b|(python3? |\./)?(scripts|benchmarks)/")
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text(page):
    return page.read_text(encoding="utf-8")


def name(page):
    return str(page.relative_to(ROOT))


def commands(page):
    blocks = "".join(body for language, body in FENCED.findall(text(page)) if language == "sh")
    return [line for line in blocks.replace("\\\n", "").splitlines() if not NOT_RUN.match(line)]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", FENCED.sub("", text(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


@pytest.mark.parametrize("page", [page for page in MANUAL if commands(page)], ids=name)
def test_a_page_s_commands_run_in_order(page, shell, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    assert shell("\n".join(commands(page)), tmp_path).strip()


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_a_page_s_links_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", FENCED.sub("", text(page)))
    assert [link for link in links if not leads_somewhere(link, page)] == []
