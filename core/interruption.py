"""Long work tells a watcher how far it has come, and lets that break it off. Unwatched, these calls do nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple


class Progress(NamedTuple):
    label: str = ""  # of the part that is under way
    done: int = 0
    total: int = 1


class Watcher:
    def checkpoint(self) -> None:
        """Called often. It may raise."""

    def report(self, progress: Progress, so_far: Any) -> None:
        """`so_far` is what the work could go on from."""


_watchers = [Watcher()]


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.pop()


def checkpoint() -> None:
    _watchers[-1].checkpoint()


def report(progress: Progress, so_far: Any) -> None:
    _watchers[-1].report(progress, so_far)
