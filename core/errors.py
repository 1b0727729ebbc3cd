"""The one exception that users are meant to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class MotionError(Exception):
    """Input that cannot be used. The message names the cause and the way out."""


class UsageError(MotionError):
    """A wrong effect, setting or option, as opposed to a clip that is at fault."""


class ReplayError(MotionError):
    """Something that the artist has done, and that a replay of the steps would undo."""


@contextmanager
def system_failures() -> Iterator[None]:
    """Running out of memory, and what the system will not do, as refusals."""
    try:
        yield
    except MemoryError:
        raise MotionError("There is not enough memory for this. Trim the clip, or close other programs.") from None
    except OSError as error:
        what = error.filename or "A file or program"
        reason = error.strerror or error
        raise MotionError(f"{what} cannot be used ({reason}). Check its name and its permissions.") from None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them."""
    choices = list(known)
    by_lower = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word.lower(), by_lower, n=1):
        return f"Did you mean '{by_lower[nearest[0]]}'?"
    more = ", ..." if len(choices) > 24 else "."
    return f"Choose from: {', '.join(choices[:24])}{more}" if choices else "There is none to choose."
