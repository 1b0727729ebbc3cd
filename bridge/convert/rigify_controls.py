"""Posing Rigify's controls so that its body does what an effect made.

A control goes rigidly with the part of the body that it moves. Its channels are that place as seen from its parent,
so the mechanism bones above it are followed too: each keeps its transform, unless it is known to track something.
"""

from collections.abc import Iterator

import numpy as np
from bpy.types import Object

from ...core.clip import timing
from ...core.clip.edit import Edit
from ...core.clip.kinematics import place
from ...core.clip.motion import Motion
from ...core.maths import rotations
from ...core.maths.rigid import Rigid
from ...core.maths.vectors import Array, Y, cross, dot, length, unit
from ..data import current
from ..data.tracks import Track
from ..rig import rigify
from ..rig.binding import bone_joint
from ..rig.rigify import ARM, LEG, Evaluated
from . import writing
from .reading import Take

_UNCHANGED = 2e-5


class _Poser:
    def __init__(
        self, rig: Object, track: Track, evaluated: Evaluated, frames: Array, scale: float, body: dict[str, Rigid]
    ) -> None:
        self.rig, self.track, self.old, self.frames, self.scale, self.body = (
            rig,
            track,
            evaluated.world,
            frames,
            scale,
            body,
        )
        self.bones, self.new = current.pose_bones(rig), {"": evaluated.world[""]}
        self.locals: dict[str, tuple[Rigid, bool]] = {}  # each control's, and whether its location counts
        self._trunk(evaluated.layout.spine)
        for side in "LR":
            self._put(f"shoulder.{side}", body[f"ORG-shoulder.{side}"], moves=False)
            self.new[f"ORG-shoulder.{side}"] = body[f"ORG-shoulder.{side}"]
            for limb in (LEG, ARM):
                self._limb(limb, side)

    def _setting(self, bone: str, name: str) -> Array:
        curve = self.track.find_curve(f'{self.bones[bone].path_from_id()}["{name}"]')
        if curve and not curve.mute:
            return np.array([curve.evaluate(frame) for frame in self.frames.tolist()])
        return np.full(len(self.frames), float(self.bones[bone].get(name, 0)))

    def _parent(self, name: str) -> str:
        return str(self.bones[name].parent.name) if self.bones[name].parent else ""

    def _carried(self, name: str, by: str, to: Rigid) -> Rigid:
        return to @ self.old[by].inverse() @ self.old[name]

    def _world(self, name: str) -> Rigid:
        if name not in self.new:
            above = rigify.switched_parent(self.bones[name]) or self._parent(name)
            self.new[name] = self._carried(name, above, self._world(above))
        return self.new[name]

    def _put(self, name: str, wanted: Rigid, moves: bool = True) -> None:
        above = self._world(self._parent(name))
        self.new[name] = wanted if moves else self._carried(name, self._parent(name), above).turned_to(wanted.rotation)
        self.locals[name] = above.inverse() @ self.new[name], moves

    def _isolate(self, name: str, anchor: str, share: Array) -> None:
        """A bone that takes this share of its rotation from an anchor, and the rest from its parent."""
        free, rest = (
            self._world(name),
            rigify.rest_of(self.rig, self._parent(name), 1).inverse() @ rigify.rest_of(self.rig, name, 1),
        )
        own = rotations.multiply(self._world(self._parent(name)).rotation, rest.rotation)
        self.new[name] = free.turned_to(rotations.slerp(own, self._world(anchor).rotation, share))

    def _trunk(self, spine: tuple[str, ...]) -> None:
        fk = sorted(spine, key=lambda ending: len(self.bones[f"spine_fk{ending}"].parent_recursive))
        middle = min(fk[:2])  # the spine's controls spread both ways from the torso's pivot
        for control, ending in (("torso", middle), *((f"spine_fk{ending}", ending) for ending in fk)):
            self._put(control, self._carried(control, f"DEF-spine{ending}", self.body[f"DEF-spine{ending}"]))
        for name in ("neck", "head"):
            self._isolate(self._parent(name), "torso", 1 - self._setting("torso", f"{name}_follow"))
            self._put(name, self.body[name], moves=False)

    def _limb(self, limb: tuple[str, ...], side: str) -> None:
        *fk, upper_ik, end_ik, pole = rigify.controls_of(limb, side)
        switch, wanted = f"{limb[0]}_parent.{side}", [self.body[f"ORG-{bone}.{side}"] for bone in limb]
        toes = [
            name for name in (f"toe_fk.{side}", f"toe_ik.{side}", f"toe.{side}") if limb == LEG and name in self.bones
        ]
        share = self._setting(switch, "IK_FK")
        self._isolate(
            self._parent(fk[0]), "root" if "root" in self.old else "", self._setting(switch, "FK_limb_follow")
        )
        if share.max() > 0:
            for control, bone in zip(fk, wanted, strict=True):
                self._put(control, bone, moves=False)
        if share.min() < 1:
            target = f"MCH-{limb[0]}_ik_target.{side}"
            self._put(end_ik, self._carried(end_ik, target, wanted[2]))
            self._aim(limb, side, wanted, upper_ik, pole, self._setting(switch, "pole_vector"))
        self.new[f"ORG-{limb[2]}.{side}"] = wanted[2]
        for toe in toes:
            if not ((share.max() == 0 and "_fk" in toe) or (share.min() == 1 and "_ik" in toe)):
                self._put(toe, self.body[f"ORG-toe.{side}"], moves=False)

    def _aim(
        self, limb: tuple[str, ...], side: str, wanted: list[Rigid], upper_ik: str, pole: str, by_pole: Array
    ) -> None:
        """Blender's IK stays in the plane that it starts in, so start it in the plane of the wanted knee or elbow."""
        rests = [rigify.rest_of(self.rig, f"ORG-{bone}.{side}", self.scale) for bone in limb]
        (root, middle, end), (was_root, was_middle, was_end) = (
            [each.position for each in chain] for chain in (wanted, rests)
        )
        hinge = unit(cross(was_middle - was_root, was_end - was_middle))
        carried = rotations.rotate(wanted[0].rotation, rotations.unrotate(rests[0].rotation, hinge))
        bend = cross(unit(middle - root), unit(end - middle))
        normal = unit(bend * np.tanh(20 * dot(bend, carried))[:, None] + 0.02 * carried)
        swing = self._parent(upper_ik)
        if self.bones[swing].constraints:
            above = self._parent(swing)
            free = (
                self._world(above)
                @ rigify.rest_of(self.rig, above, self.scale).inverse()
                @ rigify.rest_of(self.rig, swing, self.scale)
            )
            self.new[swing] = free.turned_to(
                rotations.multiply(rotations.between(rotations.rotate(free.rotation, Y), end - root), free.rotation)
            )
        if by_pole.min() < 0.5:
            turn = rotations.aligning(was_end - was_root, hinge, end - root, normal)
            self._put(
                upper_ik,
                Rigid(root, rotations.multiply(turn, rigify.rest_of(self.rig, upper_ik, 1).rotation)),
                moves=False,
            )
        if by_pole.max() >= 0.5:
            out = unit(cross(end - root, normal)) * length(was_end - was_root)
            self._put(pole, Rigid(middle + out, self._world(pole).rotation))


def _body_of(motion: Motion) -> dict[str, Rigid]:
    world = place(motion)
    return {
        name: Rigid(world[j].position / motion.setup.unit, world[j].rotation)
        for j, name in enumerate(motion.skeleton.names)
    }


def _retimed(evaluated: Evaluated, at: Array) -> Evaluated:
    """What the rig will show once its keys have moved."""

    def sampled(values: Array) -> Array:
        return timing.curve_at(values[:, None], at)[:, 0]

    world = {
        name: Rigid(sampled(old.position), rotations.normalized(sampled(old.rotation)))
        for name, old in evaluated.world.items()
    }
    return Evaluated(evaluated.layout, world, {name: sampled(size) for name, size in evaluated.sizes.items()})


def _changed(before: _Poser, after: _Poser, every: bool) -> Iterator[tuple[str, Rigid, bool, bool]]:
    for name, (local, moves) in after.locals.items():
        was = before.locals[name][0]
        moved = moves and (every or np.abs(local.position - was.position).max() > _UNCHANGED)
        yield name, local, moved, every or rotations.angle(local.rotation, was.rotation).max() > _UNCHANGED


def plan(take: Take, track: Track, edit: Edit, frames: Array, every: bool = False) -> list[writing.Channel]:
    """The controls' channels that change, or `every` one that poses the body."""
    if edit.same_poses or edit.motion is take.motion or take.body is None:
        return []
    evaluated, scale, moments = take.body, take.scale, edit.motion.times
    if edit.time_map:
        moments = edit.time_map.inverse()(np.minimum(moments, edit.time_map.result[-1]))
    if edit.time_map or len(moments) != len(take.motion):
        evaluated = _retimed(evaluated, moments * take.motion.rate)
    source_frames = take.frames[0] + moments * take.fps
    before, after = (
        _Poser(take.rig, track, evaluated, source_frames, scale, body)
        for body in (evaluated.world, _body_of(edit.motion.resized(1 / edit.scale)))
    )
    channels, keyed = [], track.by_address()
    for name, local, moved, turned in _changed(before, after, every):
        joint = bone_joint(after.bones[name], scale)
        if moved:  # a scaled root makes each unit of the controls under it longer
            size = evaluated.sizes[joint.owner.parent.name] if joint.owner.parent else 1
            channels.append(writing.Channel(joint, "location", joint.location(local.position / np.maximum(size, 1e-6))))
        if turned:
            values = joint.rotation(local.rotation, writing.shown_rotation(joint, keyed, frames[0]))
            channels.append(writing.Channel(joint, joint.properties[1], values))
    return channels
