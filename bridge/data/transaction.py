"""All or nothing: the one way in which a change to the scene is taken back when it fails."""

from collections.abc import Callable
from contextlib import ExitStack
from types import TracebackType
from typing import ParamSpec

import bpy
from bpy.types import Action

Arguments = ParamSpec("Arguments")


class Transaction:
    """A `with` block. Whatever changes the scene inside it says first how to take that back."""

    commits = 0  # how many have succeeded, to tell whether a call has changed anything yet

    def __init__(self, trial: bool = False) -> None:
        """A `trial` is taken back even if it succeeds."""
        self._trial = trial
        self._undo = ExitStack()
        self._finish = ExitStack()
        self._spare = set[int]()
        self._outer: Transaction | None = None

    def on_failure(self, undo: Callable[Arguments, object], *args: Arguments.args, **named: Arguments.kwargs) -> None:
        """The latest is called first."""
        self._undo.callback(undo, *args, **named)

    def on_success(self, finish: Callable[Arguments, object], *args: Arguments.args, **named: Arguments.kwargs) -> None:
        """The latest is called first."""
        self._finish.callback(finish, *args, **named)

    def discard_if_unused(self, *actions: Action | None) -> None:
        """At the end, whether the block fails or not."""
        self._spare |= {action.session_uid for action in actions if action}
        if self._outer:
            self._outer.discard_if_unused(*actions)

    def inner(self) -> "Transaction":
        """One that can be taken back by itself. Otherwise it fails or succeeds with this one."""
        inner = Transaction()
        inner._outer = self
        self.on_failure(inner._undo.close)
        self.on_success(inner._finish.close)
        return inner

    def __enter__(self) -> "Transaction":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if error is not None or self._trial:
            self.roll_back()
        elif self._outer is None:
            self._finish.close()
            Transaction.commits += 1
        if self._outer is None:
            self._discard()

    def roll_back(self) -> None:
        self._finish.pop_all()
        self._undo.close()

    def _discard(self) -> None:
        # Each removal scans the whole file, so they go together. One may leave another unused.
        while unused := [a for a in bpy.data.actions if a.session_uid in self._spare and not a.users]:
            bpy.data.batch_remove(unused)
