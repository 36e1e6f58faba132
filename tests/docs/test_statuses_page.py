"""docs/reference/statuses.md follows the transition table. Run as a module, this file redraws its diagram."""

import re
from pathlib import Path

from sagadsl.core.status import TRANSITIONS, Status

PAGE = Path(__file__).parents[2] / "docs/reference/statuses.md"


def redrawn():
    moves = [f"    {source} --> {target}: {cause}" for (source, target), cause in TRANSITIONS.items()]
    diagram = "\n".join(["```mermaid", "stateDiagram-v2", f"    [*] --> {Status.RUNNING}", *moves, "```"])
    page, diagrams = re.subn(r"(?s)```mermaid\n.*?```", diagram, PAGE.read_text())
    assert diagrams == 1
    return page


def test_the_diagram_shows_the_transition_table():
    assert PAGE.read_text() == redrawn(), "Stale diagram. Run: python -m tests.docs.test_statuses_page"


def test_every_status_is_explained():
    assert sorted(re.findall(r"(?m)^\| `(\w+)` \|", PAGE.read_text().partition("```mermaid")[0])) == sorted(
        Status
    )


if __name__ == "__main__":
    PAGE.write_text(redrawn())
