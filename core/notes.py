"""What an operation tells the user beside its result. Code goes by a note's kind, never by its words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

_MOST_NAMES = 8


class Kind(Enum):
    DONE = auto()  # what was done
    ASSUMED = auto()  # a guess, for the user to check
    WARNING = auto()  # what fell short, or could not be done
    RESIZED = auto()  # the height before and after
    COMPONENT = auto()  # what one slider of a decomposition moves
    UNCHANGED = auto()  # the steps changed nothing
    OTHER_ACTIONS = auto()  # the character's other actions no longer suit its body
    KEPT = auto()  # where the artist's own work now is


@dataclass(frozen=True)
class Remark:
    """A note as the sidebar shows it, with its place apart from its words, so that a button can go there."""

    text: str
    part: str = ""  # of the body
    at: float | None = None  # seconds into the result
    is_warning: bool = True


@dataclass(frozen=True)
class Note:
    kind: Kind
    text: str
    spoilt: tuple[str, ...] = ()  # in a warning about quality: the metrics that got worse
    placed: tuple[Remark, ...] = field(default=(), compare=False)  # if it has a place. One for each of `spoilt`

    @property
    def remarks(self) -> tuple[Remark, ...]:
        """Nothing, if it only says what was done."""
        if self.kind in (Kind.DONE, Kind.RESIZED, Kind.COMPONENT):
            return ()
        return self.placed or (Remark(self.text, is_warning=self.kind is Kind.WARNING),)

    @staticmethod
    def done(text: str) -> "Note":
        return Note(Kind.DONE, text)

    @staticmethod
    def assumed(text: str) -> "Note":
        return Note(Kind.ASSUMED, text)

    @staticmethod
    def warning(text: str) -> "Note":
        return Note(Kind.WARNING, text)

    @staticmethod
    def warning_at(what: str, seconds: float, frame_time: float, way_out: str, part: str = "") -> "Note":
        text = f"{what}, {round(seconds / frame_time)} frames in ({seconds:.2f} s). {way_out}"
        return Note(Kind.WARNING, text, placed=(Remark(f"{what}. {way_out}", part, seconds),))


def listed(names: Sequence[str]) -> str:
    """As in: 'Run', 'Idle' and 'Jump'. Of many, the first and how many more."""
    words = [f"'{name}'" for name in names]
    if len(words) > _MOST_NAMES + 1:
        words[_MOST_NAMES:] = [f"{len(words) - _MOST_NAMES} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def texts(notes: Iterable[Note]) -> list[str]:
    """The sentences to show, each once."""
    return list(dict.fromkeys(note.text for note in notes))


def told_once(notes_of: Mapping[str, Sequence[Note]]) -> list[Note]:
    """Each note after the names of the clips or files that it holds for, unless that is all of them."""
    holds_for: dict[Note, list[str]] = {}
    for name, notes in notes_of.items():
        for note in dict.fromkeys(notes):
            holds_for.setdefault(note, []).append(name)
    return [
        note
        if len(names) == len(notes_of) or note.kind is Kind.RESIZED
        else replace(note, text=f"{listed(names) if len(names) > 1 else names[0]}: {note.text}")
        for note, names in holds_for.items()
    ]
