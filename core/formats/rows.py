"""Writing tables of results."""

import csv
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from .disk.writing import replacing, write_text


def as_text(cell: str) -> str:
    """A cell that no spreadsheet runs as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1] in ("\t", "\r") else cell


def write_json(path: Path, data: object) -> None:
    write_text(path, json.dumps(data, indent=1) + "\n")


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
