"""Sharing the clips of one file among processes."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ...errors import MotionError

# Calls a function with each tuple of arguments, and yields the results in order.
Mapper = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], Iterator[Any]]
_LOOK_EVERY = 0.5  # seconds
_SHARES = 6  # for each process. The clips of one share have one skeleton, and so what is cached for that


def _end_with_parent() -> None:
    """A pool's workers would wait for ever if it were killed. Windows has no timer signal to end them by."""
    from multiprocessing import parent_process

    def look(*_: object) -> None:
        if (parent := parent_process()) and not parent.is_alive():
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, look)
        signal.setitimer(signal.ITIMER_REAL, _LOOK_EVERY, _LOOK_EVERY)


@contextmanager
def mapper(processes: int) -> Iterator[Mapper]:
    """With one process, that is this one."""
    if processes < 2:
        yield lambda work, calls: (work(*arguments) for arguments in calls)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor  # slow to import

    pool = ProcessPoolExecutor(processes, initializer=_end_with_parent)
    try:
        yield lambda work, calls: pool.map(
            work, *zip(*calls, strict=True), chunksize=1 + len(calls) // (_SHARES * processes)
        )
    except BrokenProcessPool:
        raise MotionError("A process crashed, or ran out of memory. Try it with --jobs 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)
