"""What pins hold on to, as their steps first read it. It goes along when the character is placed elsewhere."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.clip import timing
from ...core.clip.anchors import Anchor
from ...core.clip.skeleton import Skeleton
from ...core.maths import quat
from ...core.maths.rigid import Rigid
from ...core.maths.vectors import Array
from ...core.recipes.provenance import Input
from ...core.world.scenery import object_path
from ..convert.reading import Take
from ..history.history import History
from . import inputs, sources, stands
from .anchors import SceneAnchors


class StoredAnchors:
    """The surroundings of one take. What belongs to the character, and IK targets, are read from the scene as ever."""

    def __init__(self, history: History, take: Take) -> None:
        self._history = history
        self._take = take
        self._scene = SceneAnchors(take)
        self._stands: dict[str, tuple[Rigid, float]] = {}

    def _known(self, on: str) -> dict[str, Input]:
        known = self._history.anchors.get(on, {})
        return {bone: item for bone, item in known.items() if stands.has_bone(self._take.rig, item.frame_bone)}

    def _can_be_read(self, item: Input) -> bool:
        rig = self._take.rig
        return sources.name_now(item, rig) is not None and not sources.change(item, rig, {})

    def _stand(self, bone: str) -> tuple[Rigid, float]:
        """In the take's metres, with the length of its unit."""
        if bone not in self._stands:
            matrix = stands.of_rig(self._take.rig, self._history.track, bone)[:3] * self._take.motion.setup.unit
            turn, sizes = quat.decompose(matrix[:, :3])
            self._stands[bone] = Rigid(matrix[:, 3], turn), float(np.abs(sizes).mean())
        return self._stands[bone]

    def _read(self, on: str, bone: str, path: Callable[[Array], Rigid], seconds: float) -> Input:
        rig, fps = self._take.rig, self._take.fps
        frame_bone = stands.top_bone(rig)
        stand, size = self._stand(frame_bone)
        seen = stand.inverse() @ path(np.arange(np.ceil(seconds * fps) + 2) / fps)
        clip = object_path(Rigid(seen.position / size, seen.rotation))
        item = inputs.of_motion(on, clip, sources.of_anchor(on, rig, frame_bone))
        self._history.anchors[on][bone] = item = replace(item, bone=bone, frame_bone=frame_bone)
        return item

    def _path(self, on: str, bone: str, body: Skeleton, seconds: Array) -> Rigid:
        """Past the end of what was read it is read further, or else stays where it ended."""
        item, frames = self._known(on)[bone], seconds * self._take.fps
        if 0 < inputs.motion_of(item).duration < frames.max(initial=0) and self._can_be_read(item):
            item = self._read(on, bone, self._scene.anchor(on, bone, body).path, 1.5 * seconds.max())
        clip = inputs.motion_of(item)
        clip = timing.sample(clip, frames, 1.0) if clip.duration else clip.take(np.zeros(len(frames), int))
        stand, size = self._stand(item.frame_bone)
        return stand @ Rigid(size * clip.translations[:, 0], clip.rotations[:, 0])

    def anchor(self, on: str, bone: str, body: Skeleton) -> Anchor:
        if bone not in self._known(on):
            found = self._scene.anchor(on, bone, body)
            if found.goes_along or on not in self._history.anchors:
                return found
            self._read(on, bone, found.path, self._take.motion.duration)
        return Anchor(lambda seconds: self._path(on, bone, body, seconds), goes_along=False)

    def nearest_bone(self, on: str, point: Array, seconds: float) -> str:
        known = self._known(on)
        if all(map(self._can_be_read, known.values())):
            return self._scene.nearest_bone(on, point, seconds)
        body, at = self._take.motion.skeleton, np.array([seconds])
        return min(known, key=lambda bone: float(np.linalg.norm(self._path(on, bone, body, at).position - point)))
