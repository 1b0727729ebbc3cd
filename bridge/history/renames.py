"""Which of an action's bones and shape keys have been renamed, told from their curves."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from ..data import curves, paths
from ..data.tracks import Address

_Curves = set[tuple[str, int, str]]  # one owner's: the rest of the path, the index and the digest


def _by_owner(digests: Mapping[Address, str]) -> dict[str, _Curves]:
    found = defaultdict(set)
    for (path, index), digest in digests.items():
        if owner := paths.owner_of(path):
            found[owner].add((path.removeprefix(owner), index, digest))
    return found


def _outline(owned: _Curves) -> _Curves:
    """What stays of curves whose keys were edited."""
    return {(rest, index, curves.span_in(digest)) for rest, index, digest in owned}


def owners_now(
    then: Mapping[Address, str], now: Mapping[Address, str], known: Mapping[str, str], exists: Callable[[str], bool]
) -> dict[str, str]:
    """The present path of each owner that has another. `then` and `now` are digests, and `known` is beyond doubt.

    Blender rewrites the paths of a playing action, so curves that turn up under another owner were renamed.
    """
    found = dict(known)
    old = {owner: owned for owner, owned in _by_owner(then).items() if owner not in found}
    new = {owner: owned for owner, owned in _by_owner(now).items() if owner not in set(found.values())}

    def settle(before: str, after: str) -> None:
        found[before] = after
        del old[before], new[after]

    for owner in [owner for owner in old if old[owner] == new.get(owner)]:
        settle(owner, owner)
    # Many bones have the same flat curves, so a curve counts for less the more owners had it.
    count = Counter(curve for owned in _by_owner(then).values() for curve in owned)
    scores = [(sum(1 / count[curve] for curve in old[a] & new[b]), a == b, a, b) for a in old for b in new]
    for score, _, before, after in sorted(scores, reverse=True):
        if before in old and after in new and score >= 1:
            settle(before, after)
    for owner in [owner for owner in old if owner in new]:
        settle(owner, owner)
    for owner in [owner for owner in old if not exists(owner)]:
        alike = [other for other in new if _outline(new[other]) == _outline(old[owner])]
        if len(alike) == 1:
            settle(owner, alike[0])
    for owner in old.keys() & found.values():  # it is gone, and another has taken its name
        found[owner] = owner.removesuffix('"]') + ' (deleted)"]'
    return {before: after for before, after in found.items() if before != after}
