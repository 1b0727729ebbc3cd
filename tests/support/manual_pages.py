"""The manual, taken apart into its examples, its tables and the names that it sets as code."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
# The architecture's names are those of the code, and no user relies on them.
PAGES = {
    path.relative_to(CHECKOUT).as_posix().removeprefix("docs/"): path.read_text(encoding="utf-8")
    for path in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
    if path.name != "architecture.md"
}
# The pages whose commands tests/real_data/test_how_tos.py runs: those that only have to succeed, and all.
PLAIN_HOW_TOS = ["child.md", "style.md", "gesture.md", "joins.md", "points.md"]
ON_REAL_CAPTURES = [*PLAIN_HOW_TOS, "presets.md", "batches.md", "studies.md"]
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def blocks(language):
    """Each one's page and text. The language of a plain block is ""."""
    return [(page, code) for page, text in PAGES.items() for own, code in _BLOCK.findall(text) if own == language]


def shell_lines(program):
    """Each one's page and text."""
    lines = [(page, line) for page, code in blocks("sh") for line in code.replace("\\\n", "").splitlines()]
    return [(page, line) for page, line in lines if line.startswith(f"{program} ")]


def spans(text):
    """What is set as code outside the blocks."""
    return re.findall(r"`([^`\n]+)`", _BLOCK.sub("", text))


def all_spans():
    """Each one's page and text."""
    return [(page, span) for page, text in PAGES.items() for span in spans(text)]


def table(page, heading):
    """The rows of the table whose first column has this heading, each as the spans of its cells."""
    found = re.search(rf"^\| {re.escape(heading)} \|.*\n\|[-|]+\n((?:\|.*\n)+)", PAGES[page], re.MULTILINE)
    assert found, f"{page} has no table of '{heading}'"
    return [[spans(cell) for cell in row.split("|")[1:-1]] for row in found[1].splitlines()]
