"""What an operation tells the user beside its result. Code goes by a note's kind, never by its words."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto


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
class Note:
    kind: Kind
    text: str
    spoilt: tuple[str, ...] = ()  # in a warning about quality: the metrics that got worse

    @staticmethod
    def done(text: str) -> "Note":
        return Note(Kind.DONE, text)

    @staticmethod
    def assumed(text: str) -> "Note":
        return Note(Kind.ASSUMED, text)

    @staticmethod
    def warning(text: str) -> "Note":
        return Note(Kind.WARNING, text)


def texts(notes: Iterable[Note]) -> list[str]:
    """The sentences to show, each once."""
    return list(dict.fromkeys(note.text for note in notes))
