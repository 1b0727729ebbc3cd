"""Standard output and error that cannot stop a run: not by their encoding, nor by being closed."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

_READER_HAS_LEFT = (errno.EPIPE, errno.EINVAL)  # Windows gives the second


def _send_nowhere(descriptor: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    if nowhere != descriptor:
        os.dup2(nowhere, descriptor)
        os.close(nowhere)


class Forgiving:
    """A stream that escapes what its encoding lacks, and falls silent once it cannot be written."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.failure: OSError | None = None  # what lost output that somebody wanted, such as a full disk

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        try:
            self._write_escaped(text)
            self.stream.flush()
        except OSError as error:
            if error.errno not in _READER_HAS_LEFT:
                self.failure = error
            with suppress(OSError):  # or Python would try again at exit, and change the exit status
                _send_nowhere(self.stream.fileno())
        return len(text)

    def _write_escaped(self, text: str) -> None:
        try:
            self.stream.write(text)
        except UnicodeEncodeError:
            encoding = self.stream.encoding
            self.stream.write(text.encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def forgiving() -> Iterator[Forgiving]:
    """Yields standard output."""
    for descriptor in (0, 1, 2):
        try:
            os.fstat(descriptor)
        except OSError:  # left closed, it would become the next file that is opened, and get Blender's chatter
            _send_nowhere(descriptor)
    with ExitStack() as undo:
        if sys.platform != "win32" and signal.getsignal(signal.SIGPIPE) == signal.SIG_DFL:  # as inside Blender
            undo.callback(signal.signal, signal.SIGPIPE, signal.signal(signal.SIGPIPE, signal.SIG_IGN))
        nowhere = undo.enter_context(open(os.devnull, "w", encoding="utf-8"))
        output = undo.enter_context(redirect_stdout(Forgiving(sys.stdout or nowhere)))
        undo.enter_context(redirect_stderr(Forgiving(sys.stderr or nowhere)))
        yield output


def complain(error: Exception | str) -> None:
    print(f"motion-style: {error}", file=sys.stderr)
