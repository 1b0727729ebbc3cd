"""Work that someone watches, and may cancel. Unwatched, these calls do nothing."""

from contextvars import ContextVar
from dataclasses import dataclass


class Cancelled(BaseException):
    """Raised inside the work. It is no Exception, so that nothing on the way takes it for a refusal."""


@dataclass
class Watch:
    label: str = ""  # of the part that is under way
    done: int = 0
    total: int = 1
    is_cancelled: bool = False


watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


def checkpoint() -> None:
    if (own := watch.get()) and own.is_cancelled:
        raise Cancelled


def report(label: str, done: int, total: int) -> None:
    if own := watch.get():
        own.label, own.done, own.total = label, done, total
    checkpoint()
