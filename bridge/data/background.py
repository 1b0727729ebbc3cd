"""Computing beside Blender's event loop, so that a click can show progress and be cancelled.

A change to the scene reads, computes and then writes, all in one call. A computation that is not quick is started in
another process too. If it has not ended here in time, the call is broken off before it has written anything that
stays. When the other process ends, the call is made again, and finds the result waiting.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ...core import interruption
from ...core.interruption import Progress
from ...core.side_process import SideProcess
from .transaction import Transaction

Result = TypeVar("Result")
_HEAD_START = 0.3  # share of the patience, after which the other process starts


class StillComputing(BaseException):
    """Breaks a call off. It is no Exception, so that nothing on the way takes it for a refusal."""


class _Computation(interruption.Watcher):
    def __init__(self, patience: float, resumed: Callable[[Any], Callable[[], Any]]) -> None:
        self._patience, self._resumed, self._started = patience, resumed, time.monotonic()
        self._so_far: Any = None
        self._may_start = True
        self.progress = Progress()
        self.process: SideProcess | None = None
        self.results: list[Any] = []  # its one result, once that is known

    def report(self, progress: Progress, so_far: Any) -> None:
        self.progress, self._so_far = progress, so_far

    def checkpoint(self) -> None:
        waited = time.monotonic() - self._started
        if self._may_start and waited >= _HEAD_START * self._patience:
            self._may_start = False
            with suppress(OSError):  # the work then goes on here
                self.process = SideProcess(self._resumed(self._so_far))
        if self.process and waited >= self._patience:
            raise StillComputing

    def close(self) -> None:
        if self.process:
            self.process.close()
            self.process = None


class Job:
    """The computations of one call, in the order in which it asks for them."""

    current: "Job | None" = None

    def __init__(self, patience: float) -> None:
        """`patience` is the seconds for which the call may compute by itself."""
        self._patience = patience
        self._computations: list[_Computation] = []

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
        return any(own.process and own.process.is_running for own in self._computations)

    @property
    def progress(self) -> Progress:
        last = self._computations[-1]
        return (last.process and last.process.progress()) or last.progress

    def result_of(self, work: Callable[[], Any], resumed: Callable[[Any], Callable[[], Any]]) -> Any:
        if Transaction.commits != self._commits:  # a second attempt would repeat what has been written
            return work()
        self._asked += 1
        if self._asked > len(self._computations):
            self._computations.append(own := _Computation(self._patience, resumed))
            with interruption.watched_by(own):
                own.results.append(work())
        own = self._computations[self._asked - 1]
        if not own.results:  # if the other process has failed, this one does the work after all
            own.results.append(own.process.result() if own.process and own.process.has_succeeded else work())
        own.close()
        return own.results[0]

    def close(self) -> None:
        """Cancels what is under way."""
        for own in self._computations:
            own.close()


def compute(work: Callable[[], Result], resumed: Callable[[Any], Callable[[], Result]] | None = None) -> Result:
    """`work` uses only the core and can be pickled, or else `resumed` makes such a call of what it last reported."""
    found: Result = Job.current.result_of(work, resumed or (lambda _: work)) if Job.current else work()
    return found
