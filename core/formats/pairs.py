"""Pairing neutral clips with styled ones, given as two lists or as two folders."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..notes import listed
from ..settings import Setting
from .files import READABLE, kind, split_reference

MOST_PAIRS = 50
_NAMES = Setting("clips", str, (), True, "")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")


def clip_list(value: Any) -> tuple[str, ...]:
    """Commas separate names, unless the text is a file's or a folder's."""
    is_one = isinstance(value, str) and os.path.exists(split_reference(value)[0])
    return (value,) if is_one else tuple(_NAMES.parse(value))


def _words(name: str) -> list[str]:
    place, clip = split_reference(name)
    return [word.casefold() for word in _WORD.findall(clip or Path(place).stem)]


def matched_by_name(neutral: Sequence[str], styled: Sequence[str]) -> list[tuple[str, str]]:
    """Names match if they are the same but for words that all on their side have, as walk_plain and Sad_Walk do."""

    def by_action(names: Sequence[str], others: Sequence[str]) -> dict[tuple[str, ...], str]:
        shared = set.intersection(*(set(_words(name)) for name in names)) - {
            word for own in others for word in _words(own)
        }
        return {tuple(word for word in _words(name) if word not in shared): name for name in names}

    plain = by_action(neutral, styled)
    return [(plain[action], name) for action, name in by_action(styled, neutral).items() if action in plain]


def from_folders(neutral: Sequence[str], styled: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The two lists, with the files of a folder in its place. Each styled one must have its neutral one."""

    def files(names: Sequence[str]) -> list[str] | None:
        if len(names) != 1 or not os.path.isdir(names[0]):
            return None
        if not (
            found := sorted(
                str(own) for own in Path(names[0]).glob("[!.]*") if kind(own) in READABLE and kind(own) != ".txt"
            )
        ):
            raise UsageError(f"The folder {names[0]} holds no motion files. Put the clips directly in it.")
        return found

    plain, acted = files(neutral), files(styled)
    if plain is None:
        return tuple(neutral), tuple(acted or styled)
    if acted is None and len(styled) == 1 and not os.path.exists(split_reference(styled[0])[0]):
        raise UsageError(f"There is no file or folder '{styled[0]}'. Give the folder of the styled clips.")
    pairs = dict(pair[::-1] for pair in matched_by_name(plain, acted or styled)) if styled else {}
    if lacking := [Path(name).name for name in acted or styled if name not in pairs]:
        raise UsageError(
            f"No clip in {neutral[0]} is named like {listed(lacking)}. Give the two of a pair the same name."
        )
    return tuple(pairs.values()), tuple(pairs)


def in_pairs(neutral: Sequence[str], styled: Sequence[str]) -> list[tuple[str, str]]:
    """By their order. One neutral clip serves them all."""
    if len(neutral) not in (1, len(styled)):
        raise UsageError(
            f"The neutral clips are {len(neutral)}, and the styled ones {len(styled)}. Give one of each for every pair."
        )
    if len(styled) > MOST_PAIRS:
        raise UsageError(
            f"A style is learnt from at most {MOST_PAIRS} pairs, not {len(styled)}. Choose one of each action."
        )
    return [(neutral[index % len(neutral)], name) for index, name in enumerate(styled)]
