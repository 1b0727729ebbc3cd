"""The same kind of change on several characters."""

from collections.abc import Callable, Iterable

from bpy.types import Object

from ...core.errors import MotionError, UsageError
from ...core.notes import Note
from ..data.results import Result
from ..data.tracks import Track
from ..rig import characters, nla


def in_order(objects: Iterable[Object]) -> list[Object]:
    return sorted({characters.require_rig(obj) for obj in objects}, key=lambda rig: rig.name)


def one_for_each_action(rigs: Iterable[Object]) -> list[Object]:
    """Of characters that share an action, the first. A change in place reaches the others through it."""
    found: dict[Track | Object, Object] = {}
    for rig in rigs:
        found.setdefault(nla.track_in_hand(rig) or rig, rig)
    return list(found.values())


def each(rigs: Iterable[Object], change: Callable[[Object], Result]) -> list[Result]:
    """One that is refused stays as it is, and its note says why. If all are, that is a refusal."""
    results = []
    refusals = []
    for rig in rigs:
        try:
            results.append(change(rig))
        except UsageError:
            raise
        except MotionError as error:
            results.append(Result(rig, (Note.warning(f"'{rig.name}' is unchanged. {error}"),)))
            refusals.append(error)
    if refusals and len(refusals) == len(results):
        raise refusals[0]
    return results
