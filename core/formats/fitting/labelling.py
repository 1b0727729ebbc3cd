"""Choosing one person's points, and telling which landmark each is."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import MotionError, suggestion
from ...notes import Note
from ..text import excerpt
from .cloud import Cloud
from .marker_map import FOR_THE_FOLDER, read_map
from .names import Landmark, landmark, landmarks_of, subject_and_label

_LEAST_SEEN = 0.1  # share of the frames of the marker that is seen most
_FEWEST_OF_A_PERSON = 6  # landmarks
_AUGMENTED = "_study"  # how the markers end that OpenCap and Pose2Sim add to a video's keypoints
_SEPARATORS = tuple(":_. -")
_LISTED = 6  # names in a message


def _listed(names: list[str]) -> str:
    return ", ".join(map(excerpt, names[:_LISTED])) + (" and more" if len(names) > _LISTED else "")


@dataclass(frozen=True)
class Labelled:
    cloud: Cloud  # one person's points that are seen, under their bare labels
    meant: dict[str, Landmark]  # by label
    lost: list[str]  # the labels of landmarks that are hardly ever seen
    map_file: Path | None

    def advice(self, joint: str) -> str:
        """What may be done about a joint, such as "left knee", that no point shows."""
        unknown = [name for name in self.cloud.names if name not in self.meant and not landmark(name)]
        lost = f" Hardly ever seen: {_listed(self.lost)}. Label or fill those, and export again." if self.lost else ""
        if not unknown:
            return lost
        where = (
            f"Add it to {self.map_file.name}"
            if self.map_file
            else f"Name it in a file {FOR_THE_FOLDER} beside the take"
        )
        line = f"{excerpt(unknown[0])} = {joint.replace('hip', 'asis')}"
        return f"{lost} Not recognised: {_listed(unknown)}. Is it one of those? {where}, in a line such as '{line}'."

    def refusal(self, joint: str) -> MotionError:
        return MotionError(
            f"No point shows the {joint}, so there is no body to fit.{self.advice(joint)} "
            "To see the points as they are, choose Markers Only (--markers)."
        )


def _people(names: Collection[str]) -> list[str]:
    """The subjects, with the one that has the most landmarks first."""
    counts = Counter(subject for subject, label in map(subject_and_label, names) if landmark(label))
    return [subject for subject, count in counts.most_common() if count >= _FEWEST_OF_A_PERSON]


def _owner(name: str, people: list[str]) -> str:
    """Of "Kim" and "Kim_2", the longest that fits."""
    fitting = [person for person in people if person and name.removeprefix(person).startswith(_SEPARATORS)]
    return max((person for person in fitting if name.startswith(person)), key=len, default="")


def _chosen(cloud: Cloud, wanted: str | None, by_prefix: bool) -> tuple[Cloud, list[str]]:
    """One person's points under their bare labels, and their names in the file."""
    counts = cloud.seen.sum(axis=0)
    if not counts.any():
        raise MotionError("No point is ever seen. Reconstruct the take's markers, and export it again.")
    seen = [name for name, count in zip(cloud.names, counts, strict=True) if count]
    prefixes = list(dict.fromkeys(name.rpartition(":")[0] for name in seen if ":" in name))
    people = _people(seen) or (prefixes if by_prefix else [])
    chosen = next((person for person in people if not wanted or person.lower() == wanted.lower()), "")
    if wanted and not chosen:
        raise MotionError(f"The take has no subject '{wanted}'. {suggestion(wanted, filter(None, people))}")
    owners = [_owner(name, people) for name in cloud.names]
    is_shared = "" not in people  # points without a prefix are then a prop's, or unlabelled
    columns = [column for column, owner in enumerate(owners) if owner == chosen or (is_shared and not owner)]
    names = [cloud.names[column] for column in columns]
    labels = [cloud.names[column][len(owners[column]) + bool(owners[column]) :].strip() for column in columns]
    notes = []
    if len(people) > 1 and not wanted:
        others = ", ".join(person or "one without a name" for person in people if person != chosen)
        notes.append(Note.assumed(f"Beside {others}, this is {chosen or 'the one without a name'}. Choose as Subject."))
    return replace(cloud.only(columns), names=tuple(labels), notes=(*cloud.notes, *notes)), names


def _well_seen(cloud: Cloud) -> list[int]:
    counts = cloud.seen.sum(axis=0)
    return [column for column, count in enumerate(counts) if count >= _LEAST_SEEN * counts.max()]


def of_one_person(cloud: Cloud, wanted: str | None) -> Cloud:
    """Under their bare labels, and without those that are hardly ever seen."""
    own, _ = _chosen(cloud, wanted, by_prefix=bool(wanted))
    return own.only(_well_seen(own))


def _by_their_names(labels: tuple[str, ...]) -> list[Landmark | None]:
    found = landmarks_of(labels)
    is_augmented = [label.lower().endswith(_AUGMENTED) for label in labels]
    if not any(is_augmented):
        return found
    # The keypoints are then the poorer guess at the same joints.
    return [
        mark if mark and (augmented or mark.kind in ("head", "face")) else None
        for mark, augmented in zip(found, is_augmented, strict=True)
    ]


def labelled(cloud: Cloud, wanted: str | None, map_file: Path | None) -> Labelled:
    """A map may call points by their labels, or by their names in the file."""
    in_full = read_map(map_file, {name.lower() for name in cloud.names}) if map_file else {}
    # Prefixes that a map spells out may be those of clusters, and not of people.
    own, names = _chosen(cloud, wanted, by_prefix=bool(wanted) or not any(":" in name for name in in_full))
    given = read_map(map_file, {label.lower() for label in own.names}) if map_file else {}
    marks = [
        in_full.get(name.lower(), given.get(label.lower(), mark))
        for name, label, mark in zip(names, own.names, _by_their_names(own.names), strict=True)
    ]
    seen = _well_seen(own)
    meant = {own.names[column]: mark for column in seen if (mark := marks[column])}
    lost = [label for label, mark in zip(own.names, marks, strict=True) if mark and mark not in meant.values()]
    return Labelled(own.only(seen), meant, lost, map_file)
