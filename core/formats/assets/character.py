"""One character of a file: its clips as Motions, and results written back over them."""

from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from ...anatomy import recognition, skin_fit
from ...anatomy.footing import footing
from ...anatomy.hand import props
from ...anatomy.recognition import Corrections
from ...clip import names, timing
from ...clip.motion import Motion
from ...clip.timing import TimeMap
from ...errors import MotionError
from ...maths.vectors import Array
from . import rates, rest_pose, rigs
from .asset import Asset, Clip, Poses, Rewrite
from .folding import Folding
from .rigs import Rig

_MOST_CLIPS_TRIED = 12
_METRES_A_DEGREE = 0.005


class Character:
    def __init__(self, asset: Asset, known: Corrections, name: str | None = None, action: str | None = None) -> None:
        self.asset, self.known = asset, known
        self.rigs = rigs.find(asset)
        self.rig: Rig = rigs.choose(asset, self.rigs, name, action)
        self.clips = rigs.clips_of(asset, self.rig)
        self.rest = rest_pose.rest_world(asset, self.rig)
        self.folding = Folding(asset, self.rig, self.rest)
        self.meshes = rest_pose.meshes_of(asset, self.rig)
        self.model = self  # the character on whose skeleton its clips are shown
        self.written_nodes = list(self.rig.nodes)

    def with_root(self, name: str) -> "Character":
        """After adding a bone above all others to its file."""
        tops = [node for node, is_top in zip(self.rig.nodes, self.folding.tops, strict=True) if is_top]
        root = self.asset.add_bone(name, tops, self.rest)
        self.asset.added |= {root}
        return Character(self.asset, self.known, next(rig.name for rig in rigs.find(self.asset) if root in rig.nodes))

    def chosen(self, *actions: str) -> list[Clip]:
        """By their names or by patterns, or else all."""
        clips = dict(zip(rigs.unique(clip.name for clip in self.clips), self.clips, strict=True))

        def named(action: str) -> str:
            return list(clips)[self.clips.index(rigs.clip_named(self.clips, self.rig, action))]

        return [clips[name] for name in names.chosen(list(clips), actions, named)]

    @property
    def face_clips(self) -> list[Clip]:
        """Those that move its meshes, and none of its joints."""
        own = {mesh.node for mesh in self.meshes}
        others = (clip for clip in self.asset.clips if clip not in self.clips)
        return [clip for clip in others if any(node in own for node, _ in clip.tracks())]

    def keep_only(self, clips: list[Clip]) -> None:
        """Its other clips leave the file."""
        for clip in [*self.clips, *self.face_clips]:
            if clip not in clips:
                self.asset.remove_clip(clip)
        self.clips = clips

    @cached_property
    def strangers(self) -> set[int]:
        """The nodes whose tracks are none of this character's. Where it is the only one, they all are."""
        if len(self.rigs) == 1:
            return set()
        own = {*self.asset.below(set(self.rig.nodes)), *(mesh.node for mesh in self.meshes)}
        return set(range(len(self.asset.names))) - own

    def _key_times(self, clip: Clip) -> list[Array]:
        own = set(self.rig.nodes)
        return [track.times for node, track in clip.tracks() if node in own and track.varies]

    @cached_property
    def _usual_rate(self) -> float | None:
        keys = [np.unique(np.concatenate([np.zeros(0), *self._key_times(clip)])) for clip in self.clips]
        return self.asset.rate or rates.shared_rate(keys)

    def rate_of(self, clip: Clip) -> float:
        return rates.rate_of(self._key_times(clip), self._usual_rate)

    def frames(self, clip: Clip) -> Array:
        """The file's second of each, from the clip's first key to its last."""
        start, end = clip.span(self.strangers)
        steps = (end - start) * self.rate_of(clip)
        timing.check_length(steps, len(self.rig.nodes))
        return np.linspace(start, end, round(steps) + 1)

    def _sampled(self, clip: Clip | None) -> tuple[Poses, float]:
        """On every frame, and the rate."""
        if clip is None:
            return self.asset.pose.of(self.rig.nodes).repeated(1), self._usual_rate or rates.USUAL
        times = self.frames(clip)
        rate = self.rate_of(clip)
        if len(times) > 1 and abs((own := (len(times) - 1) / np.ptp(times)) / rate - 1) > 1e-4:
            rate = float(own)
        return clip.poses(self.rig.nodes, times), self.known.rate or rate

    def _to_motion(self, poses: Poses, rate: float) -> Motion:
        return self.folding.motion(poses, rate)

    def _to_poses(self, motion: Motion) -> Poses:
        """Of the `written_nodes`."""
        return self.folding.poses(motion)

    def _with_roles(self, motion: Motion, skin: Array | None) -> Motion:
        """The file's own roles count, unless they make no body. The user's win over them."""
        bones = dict(zip(self.rig.nodes, motion.skeleton.names[1:], strict=True))
        stated = {role: bones[node] for role, node in self.asset.roles.items() if node in bones}
        try:
            return recognition.with_roles(motion, Corrections(stated | dict(self.known.roles)), skin)
        except MotionError:
            return recognition.with_roles(motion, self.known, skin)

    @cached_property
    def standard(self) -> Motion:
        """Its first clip that moves, on which the body is recognised once for all."""
        moving = (clip for clip in self.clips if len(self.frames(clip)) > 2 and self._key_times(clip))
        motion = self.folding.motion(*self._sampled(next(moving, self.clips[0] if self.clips else None)))
        folding = self.folding
        placed = {mesh: folding.in_joint_0(rest_pose.vertices_at_rest(mesh, self.rest)) for mesh in self.meshes}
        vertices = np.concatenate(list(placed.values())) if placed else None
        motion = recognition.recognise(self._with_roles(motion, vertices), self.known, skin=vertices)
        unit = motion.setup.unit
        heads = unit * folding.in_joint_0(self.rest[list(self.rig.nodes), :3, 3])
        in_metres = {mesh: unit * points for mesh, points in placed.items()}
        skin = rest_pose.skin(self.asset, self.rig, folding.skeleton.names[1:], heads, in_metres)
        fitted_shapes = skin_fit.fitted(motion, skin) if skin and motion.skeleton.roles else None
        return props.holding(
            replace(motion, skeleton=replace(motion.skeleton, fitted_shapes=fitted_shapes)), self.known.hold
        )

    def motion(self, clip: Clip | None) -> Motion:
        standard = self.model.standard
        stored = self._to_motion(*self._sampled(clip)).in_unit(standard.setup.unit, standard.setup.unit_name)
        motion = recognition.as_on(stored, standard.skeleton)
        return motion if self.known.floor is None else motion.with_setup(floor=standard.setup.floor)

    def standing(self) -> Motion:
        """A clip that shows how it stands on the floor, if any does."""
        shown = chain([self.standard], map(self.motion, self.clips[:_MOST_CLIPS_TRIED]))
        return next(
            (motion for motion in shown if not motion.skeleton.roles or footing(motion).is_known), self.standard
        )

    def _leeway(self, degrees: float) -> Array:
        """How far the written nodes' keys may be off, (nodes, 3): in their own units, in radians, and in scale."""
        parents = [self.asset.parents[node] for node in self.written_nodes]
        sizes = np.cbrt(np.abs(np.linalg.det(self.rest[parents, :3, :3]))).clip(1e-9)
        metres = sizes * self.asset.unit * self.model.standard.setup.unit
        return np.asarray(
            degrees * np.column_stack(np.broadcast_arrays(_METRES_A_DEGREE / metres, *np.radians([1, 1])))
        )

    def write(
        self, clip: Clip, result: Motion, time_map: TimeMap | None, fps: float | None = None, tolerance: float = 0.0
    ) -> Motion:
        """Put a result in the clip's place. Returns it as it is written, at the clip's own rate or at `fps`.

        `time_map` leads from the seconds of the clip's Motion to the result's. `tolerance` is Reduce Keys.
        """
        old, leeway = self.frames(clip), self._leeway(tolerance) if tolerance else None
        # A rate that the user corrected says how fast the frames were played, and leaves the file's times alone.
        pace = self.known.rate / self.rate_of(clip) if self.known.rate and clip.posed_nodes() else 1.0
        if not clip.posed_nodes():
            fps = fps or self.asset.rate or result.rate
        if time_map is None and fps is None:
            written = result if len(result) == len(old) else timing.at_rate(result, (len(old) - 1) / result.duration)
            clip.rewrite(Rewrite(old, self.written_nodes, self._to_poses(written), leeway=leeway))
            return written
        rate = fps or self.rate_of(clip)
        written = timing.at_rate(result, rate * pace)
        start = round(old[0] * fps) / fps if fps else old[0]
        times = start + np.arange(len(written)) / rate
        in_file = None
        if len(times) > 1:
            time_map = time_map or TimeMap.uniform(result.duration, result.duration)
            stretch = np.ptp(times) / result.duration
            in_file = TimeMap(old[0] + pace * time_map.source, start + stretch * time_map.result, time_map.cuts)
        clip.rewrite(Rewrite(times, self.written_nodes, self._to_poses(written), in_file, self.strangers, leeway))
        return written
