"""Computing beside Blender's event loop, so that a click can show progress and be cancelled.

A change to the scene reads, computes and then writes, all in one call. If its computation takes long, the call is
broken off before it has written anything that stays. The computation goes on in a thread, which never touches Blender.
When that ends the call is made again, and finds the result waiting.
"""

from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any, TypeVar

from ...core import interruption
from .transaction import Transaction

Result = TypeVar("Result")


class StillComputing(BaseException):
    """Breaks a call off. It is no Exception, so that nothing on the way takes it for a refusal."""


class NeedsBlender(BaseException):
    """Raised by a computation that finds it must look at the scene. It is then done in the main thread."""


class Job:
    """The computations of one call, in the order in which it asks for them."""

    current: "Job | None" = None

    def __init__(self, patience: float) -> None:
        """`patience` is the seconds for which the call may wait."""
        self.watch = interruption.Watch()
        self._patience = patience
        self._thread = futures.ThreadPoolExecutor(1, initializer=interruption.watch.set, initargs=(self.watch,))
        self._started: list[futures.Future[Any]] = []

    @contextmanager
    def attempt(self) -> Iterator[None]:
        self._asked, self._commits = 0, Transaction.commits
        Job.current = self
        try:
            yield
        finally:
            Job.current = None

    @property
    def is_computing(self) -> bool:
        return not all(own.done() for own in self._started)

    def result_of(self, work: Callable[[], Result]) -> Result:
        if Transaction.commits != self._commits:  # a second attempt would repeat what has been written
            raise NeedsBlender
        if self._asked == len(self._started):
            self._started.append(self._thread.submit(work))
        own, self._asked = self._started[self._asked], self._asked + 1
        if futures.wait([own], self._patience).not_done:
            raise StillComputing
        found: Result = own.result()
        return found

    def close(self) -> None:
        """Cancels what is under way, and waits for the thread to end."""
        self.watch.is_cancelled = True
        self._thread.shutdown()


def compute(work: Callable[[], Result], with_blender: Callable[[], Result] | None = None) -> Result:
    """`work` uses only the core. If it may raise NeedsBlender, `with_blender` does the same with the scene at hand."""
    try:
        if Job.current:
            return Job.current.result_of(work)
    except NeedsBlender:
        pass
    return (with_blender or work)()
