"""Choosing clips by their names, or by patterns with * and ?."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from ..errors import MotionError, suggestion


def matches(name: str, pattern: str) -> bool:
    """In any letter case. FBX puts a rig's name before a take's, as in Armature|Walk, and the take's will do."""
    parts = (name, *name.split("|")[1:2])
    return any(part == pattern or fnmatchcase(part.casefold(), pattern.casefold()) for part in parts)


def chosen(names: Sequence[str], patterns: Sequence[str], named: Callable[[str], str]) -> list[str]:
    """All if there are no patterns. `named` finds the one clip that a plain name stands for, or refuses."""
    found: list[str] = []
    for pattern in patterns:
        own = [pattern] if pattern in names else [name for name in names if matches(name, pattern)]
        is_plain = set(pattern).isdisjoint("*?[")
        if not (own or is_plain):
            raise MotionError(f"No action matches '{pattern}'. {suggestion(pattern, names)}")
        found += [named(pattern)] if is_plain and len(own) != 1 else own
    return list(dict.fromkeys(found if patterns else names))
