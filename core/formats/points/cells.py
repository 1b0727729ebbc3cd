"""The cells of a row of text, and their numbers, as spreadsheets save them."""

import csv
import re

import numpy as np

from ..text import excerpt, number, plain_numbers

_MISSING = frozenset(
    ("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "inf", "-inf", "infinity", "-infinity", "∞", "-∞")
)
_NUMBER = re.compile(r"[-+\u2212]?(\d[\d., ]*|[.,]\d+)([eE][-+]?\d+)?")
# A spreadsheet may group a timestamp's thousands: 36,794,471.6 or 36.794.471,6, or with any kind of space.
_GROUPED = re.compile(r"(\d{1,3}([,.'\s])\d{3}(?:\2\d{3})*)(?!\2)[.,](\d+)|\d{1,3}(?:[,.'\s]\d{3}){2,}")


def cells_of(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return text.replace('"', "").split()
    try:
        cells = (
            next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            if '"' in text
            else text.split(delimiter)
        )
    except csv.Error:
        cells = text.split(delimiter)
    return [cell.strip() for cell in cells]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) and " " not in cell


def cell_number(cell: str, line: int) -> float:
    """NaN for one that is marked as missing."""
    if cell.lower() in _MISSING:
        return np.nan
    if grouped := _GROUPED.fullmatch(cell):
        cell = re.sub(r"\D", "", grouped.group(1) or cell) + "." + (grouped.group(3) or "0")
    return number(plain_numbers(cell) if _NUMBER.fullmatch(cell) else excerpt(cell), line)
