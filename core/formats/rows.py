"""Writing tables of results."""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from .disk.writing import replacing, write_text

_LIST_OF_NUMBERS = re.compile(r"\[\n([-+.\deE,\s]+)\]")  # goes on one line. No text in JSON has a line break


def as_text(cell: str) -> str:
    """A cell that no spreadsheet runs as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1] in ("\t", "\r") else cell


def write_json(path: Path, data: object) -> None:
    text = _LIST_OF_NUMBERS.sub(lambda found: f"[{' '.join(found[1].split())}]", json.dumps(data, indent=1))
    write_text(path, text + "\n")


def write_rows(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """As JSON if the name ends so, and else as CSV, a row at a time."""
    if path.suffix.lower() == ".json":
        write_json(path, list(rows))
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        for number, row in enumerate(rows):
            if number == 0:
                writer.writerow(map(as_text, row))
            writer.writerow([as_text(cell) if isinstance(cell, str) else cell for cell in row.values()])
