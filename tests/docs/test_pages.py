"""The code in the README and the docs runs.

A page's `python` blocks are run in order as one script, in a folder that holds the tutorial's files, on
which the other pages build. Comments in the page, which its readers do not see, steer this:

    <!-- setup            code that the page takes for granted, such as a fake client
    ...
    -->
    <!-- file: app.py --> the next block is written to that file, not run
    <!-- run -->          the next block is a shell script; in a `console` block, the lines after `$ `
    <!-- output -->       the lines of the next block must have been printed; `...` stands for anything
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agents import require_agent_frameworks
from tests.support.servers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WITH_CODE = [page for page in PAGES if re.search("```python|<!-- run -->", page.read_text())]
FIRST_PAGES = ("README.md", "tutorial.md")
PART = re.compile(r"(?ms)^<!-- setup\n(.*?)^-->|(?:^<!-- ([^\n]*) -->\n+)?^```(\w*)\n(.*?)^```")


def execute(command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "SAGADSL_STORE"}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def write_files(page, folder):
    for _, comment, _, code in PART.findall(page.read_text()):
        if comment.startswith("file: "):
            (folder / comment.removeprefix("file: ")).write_text(code)


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=[] if page.name in FIRST_PAGES else pytest.mark.slow) for page in WITH_CODE],
    ids=lambda page: page.name,
)
def test_the_code_on_a_page_runs(page, tmp_path, request, monkeypatch):
    if "TEMPORAL_ADDRESS" in page.read_text():
        monkeypatch.setenv("TEMPORAL_ADDRESS", request.getfixturevalue("dev_server").address)
    if 'environ["DATABASE_URL"]' in page.read_text():
        postgres = request.getfixturevalue("postgres")
        monkeypatch.setenv("DATABASE_URL", postgres.url(postgres.new_database()))
    if "from langgraph" in page.read_text():
        require_agent_frameworks()
    write_files(ROOT / "docs/tutorial.md", tmp_path)
    write_files(page, tmp_path)
    script, shell, expected = [], [], []
    for setup, comment, language, code in PART.findall(page.read_text()):
        if comment == "run":
            shell.append("\n".join(re.findall(r"(?m)^\$ (.*)", code)) if language == "console" else code)
        elif comment == "output":
            expected += code.splitlines()
        elif setup or (language == "python" and not comment.startswith("file: ")):
            script.append(setup or code)
    (tmp_path / "page.py").write_text("\n".join(script))
    printed = execute([sys.executable, "page.py"], tmp_path)
    printed += "".join(execute(["bash", "-c", commands], tmp_path) for commands in shell)
    for line in expected:
        assert re.search(".*".join(map(re.escape, line.strip().split("..."))), printed), printed


def anchors(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "examples/README.md"], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text().partition("## Docs")[2]
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in table] == []
