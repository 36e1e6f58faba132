"""The code in the README and the docs runs.

A page's `python` blocks are run in order as one script, in a folder that holds the tutorial's files, on
which the other pages build. These blocks are treated differently:

    python, beginning with `# app.py`   is written to that file, and not run
    after `<!-- run -->`                is a shell script; in `console`, lines without `$ ` are its output
    text                                is output

Each line of output must have been printed, with `...` standing for anything.

What a page takes for granted, such as a fake client, is in the file of its name in scaffolds/, and so are
assertions about its code. There, a line `# page: TEXT` stands for the page's next block, which must hold
that text.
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
FIRST_PAGES = ("README.md", "tutorial.md")
SCAFFOLDS = Path(__file__).with_name("scaffolds")
BLOCK = re.compile(r"(?ms)(^<!-- run -->\n)?^```(\w*)\n(.*?)^```")
FILE_NAME = re.compile(r"# (\S+\.py)\n")
PLACE = re.compile(r"(?m)^# page: (.*)")


def scaffold_of(page):
    return SCAFFOLDS / f"{page.stem.lower().replace('-', '_')}.py"


WITH_CODE = [
    page
    for page in PAGES
    if re.search("```python|<!-- run -->", page.read_text()) or scaffold_of(page).exists()
]


def execute(command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "SAGADSL_STORE"}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def python_blocks(page):
    return [code for _, language, code in BLOCK.findall(page.read_text()) if language == "python"]


def write_files(page, folder):
    for code in python_blocks(page):
        if name := FILE_NAME.match(code):
            (folder / name[1]).write_text(code)


def script_of(page):
    blocks = [code for code in python_blocks(page) if not FILE_NAME.match(code)]
    scaffold = scaffold_of(page)
    if not scaffold.exists():
        return "\n".join(blocks)

    def next_block(place):
        assert place[1] in blocks[0], f"{scaffold.name} expects another block of {page.name} here"
        return blocks.pop(0)

    script = PLACE.sub(next_block, scaffold.read_text())
    assert not blocks, f"{scaffold.name} has no place for these blocks of {page.name}"
    return script


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=[] if page.name in FIRST_PAGES else pytest.mark.slow) for page in WITH_CODE],
    ids=lambda page: page.name,
)
def test_the_code_on_a_page_runs(page, tmp_path, request, monkeypatch):
    script = script_of(page)
    if "TEMPORAL_ADDRESS" in script:
        monkeypatch.setenv("TEMPORAL_ADDRESS", request.getfixturevalue("dev_server").address)
    if 'environ["DATABASE_URL"]' in script:
        postgres = request.getfixturevalue("postgres")
        monkeypatch.setenv("DATABASE_URL", postgres.url(postgres.new_database()))
    if "from langgraph" in script:
        require_agent_frameworks()
    write_files(ROOT / "docs/tutorial.md", tmp_path)
    write_files(page, tmp_path)
    (tmp_path / "page.py").write_text(script)
    printed = execute([sys.executable, "page.py"], tmp_path)
    expected = []
    for is_run, language, code in BLOCK.findall(page.read_text()):
        if is_run and language == "console":
            printed += execute(["bash", "-c", "\n".join(re.findall(r"(?m)^\$ (.*)", code))], tmp_path)
            expected += [line for line in code.splitlines() if not line.startswith("$ ")]
        elif is_run:
            printed += execute(["bash", "-c", code], tmp_path)
        elif language == "text":
            expected += code.splitlines()
    for line in expected:
        assert re.search(".*".join(map(re.escape, line.strip().split("..."))), printed), printed


def test_every_scaffold_belongs_to_a_page():
    assert set(SCAFFOLDS.glob("*.py")) - set(map(scaffold_of, PAGES)) == set()


def anchors(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", ROOT / "examples/README.md"],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_each_source_file_that_the_architecture_names_is_one_file():
    files = [f"/{path.relative_to(ROOT)}" for path in (ROOT / "sagadsl").rglob("*.py")]
    named = set(re.findall(r"`([\w/]+\.py)`", (ROOT / "docs/architecture.md").read_text()))
    matches = {name: [file for file in files if file.endswith(f"/{name}")] for name in named}
    assert named
    assert {name: found for name, found in matches.items() if len(found) != 1} == {}


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text().partition("## Docs")[2]
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in table] == []
