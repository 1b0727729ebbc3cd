"""Choosing one person's points, and telling which landmark each is."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from ...errors import MotionError, suggestion
from ...notes import Note
from ..text import excerpt
from .cloud import Cloud
from .marker_map import FOR_THE_FOLDER, read_map
from .names import Landmark, landmark, subject_and_label

_LEAST_SEEN = 0.1  # share of the frames of the marker that is seen most
_FEWEST_OF_A_PERSON = 6  # landmarks
_AUGMENTED = "_study"  # how the markers end that OpenCap and Pose2Sim add to a video's keypoints


def _people(split: list[tuple[str, str]]) -> list[str]:
    """The subjects, with the one that has the most landmarks first."""
    counts = Counter(subject for subject, label in split if landmark(label))
    return [subject for subject, count in counts.most_common() if count >= _FEWEST_OF_A_PERSON]


def of_one_person(cloud: Cloud, wanted: str | None) -> Cloud:
    """Under their bare labels, and without those that are hardly ever seen."""
    counts = cloud.seen.sum(axis=0)
    if not counts.any():
        raise MotionError("No point is ever seen. Reconstruct the take's markers, and export it again.")
    cloud = cloud.only([column for column, count in enumerate(counts) if count >= _LEAST_SEEN * counts.max()])
    split = [subject_and_label(name) for name in cloud.names]
    people = _people(split) or list(dict.fromkeys(name.rpartition(":")[0] for name in cloud.names if ":" in name))
    chosen = next((person for person in people if not wanted or person.lower() == wanted.lower()), "")
    if wanted and not chosen:
        raise MotionError(f"The take has no subject '{wanted}'. {suggestion(wanted, filter(None, people))}")
    others = tuple(person + separator for person in people if person and person != chosen for separator in ":_. -")
    cloud = cloud.only([column for column, name in enumerate(cloud.names) if not name.startswith(others)])
    labels = [name[len(chosen) + 1 :] if chosen and name.startswith(chosen) else name for name in cloud.names]
    notes = []
    if len(people) > 1 and not wanted:
        notes.append(
            Note.assumed(f"Of {', '.join(filter(None, people))}, this is {chosen}. Choose another as Subject.")
        )
    return replace(cloud, names=tuple(label.strip() for label in labels), notes=(*cloud.notes, *notes))


def landmarks(cloud: Cloud, whole_names: tuple[str, ...], map_file: Path | None) -> list[Landmark | None]:
    """For each of one person's points. A map may call them by their labels, or by their names in the file."""
    found = [landmark(name) for name in cloud.names]
    if any(name.lower().endswith(_AUGMENTED) for name in cloud.names):
        # The keypoints are then the poorer guess at the same joints.
        is_kept = [name.lower().endswith(_AUGMENTED) for name in cloud.names]
        found = [
            mark if mark and (kept or mark.kind in ("head", "face")) else None
            for mark, kept in zip(found, is_kept, strict=True)
        ]
    if map_file is None:
        return found
    given = read_map(map_file, {name.lower() for name in (*cloud.names, *whole_names)})
    given = {marker.rpartition(":")[2]: meant for marker, meant in given.items()}
    return [given.get(name.lower(), mark) for name, mark in zip(cloud.names, found, strict=True)]


def unnamed(cloud: Cloud, lacking: str) -> MotionError:
    names = [excerpt(name) for name in cloud.names if not landmark(name)] or list(cloud.names)
    return MotionError(
        f"No point is named for {lacking}, so there is no body to fit. The take has {', '.join(names[:4])} and more. "
        f"Name them in a text file {FOR_THE_FOLDER} beside it, with lines such as '{names[0]} = left asis'. "
        "To see them as they are, choose Markers Only (--markers)."
    )
