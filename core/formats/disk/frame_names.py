"""Names such as walk_####.png, which stand for a picture of each frame."""

import re
from pathlib import Path


def _parts(pattern: str) -> tuple[str, int, str]:
    """What comes before the number, its least count of digits, and what comes after."""
    before, _, after = pattern.partition("#")
    return before, pattern.count("#"), after.replace("#", "")


def is_pattern(path: Path) -> bool:
    return "#" in path.name and path.suffix.lower() == ".png"


def of_frame(path: Path, frame: int) -> Path:
    before, digits, after = _parts(path.name)
    return path.with_name(f"{before}{frame:0{digits}}{after}")


def at_stake(path: Path) -> list[Path]:
    """The files that a render to this name may replace."""
    if not is_pattern(path):
        return [path]
    before, digits, after = _parts(path.name)
    numbered = re.compile(rf"{re.escape(before)}\d{{{digits},}}{re.escape(after)}", re.IGNORECASE)
    return [other for other in path.parent.glob("*") if numbered.fullmatch(other.name)]
