"""Posing Rigify's controls so that its body does what an effect made.

A control goes rigidly with the part of the body that it moves. Its channels are that place as seen from its parent,
so the mechanism bones above it are followed too: each keeps its transform, unless it is known to track something.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.clip.edit import Edit
from ...core.clip.kinematics import place
from ...core.clip.motion import Motion
from ...core.maths import leaps, quat
from ...core.maths.rigid import Rigid
from ...core.maths.vectors import Array, Y, cross, dot, length, unit
from ..data import current, paths
from ..data.tracks import Track
from ..rig import rigify
from ..rig.binding import bone_joint, rotation_property
from ..rig.rigify import ARM, LEG, Evaluated
from . import writing
from .reading import Take

_UNCHANGED = 2e-5  # Blender units, or radians
_SMALLEST_SCALE = 1e-6
_SWITCH_DECIMALS = 6  # so that one that is off stays exactly off
# Both go by the sine of a knee's or elbow's bend.
_HINGE_PULL = 0.02  # in a limb that is straighter than this, the hinge at rest decides the plane
_FLIP_SHARPNESS = 20  # how soon a bend against the hinge counts as one with it


class _ControlPose(NamedTuple):
    local: Rigid  # as seen from its parent
    moves: bool  # whether its location counts


class _Poser:
    """Finds the `controls` that give a body, whose bones are given in the world."""

    def __init__(self, rig: Object, evaluated: Evaluated, scale: float, body: dict[str, Rigid]) -> None:
        self.rig = rig
        self.bones = current.pose_bones(rig)
        self.switches = evaluated.switches
        self.scale = scale
        self.body = body
        self.old_world = evaluated.world
        self.new_world = {"": evaluated.world[""]}
        self.controls: dict[str, _ControlPose] = {}
        if "root" in evaluated.layout.parents:
            self._pose("root", body["root"])
        self._pose_trunk(evaluated.layout.spine)
        for side in "LR":
            shoulder = f"ORG-shoulder.{side}"
            self._pose(f"shoulder.{side}", body[shoulder], moves=False)
            self.new_world[shoulder] = body[shoulder]
            for limb in (LEG, ARM):
                self._pose_limb(limb, side)

    def _property(self, bone: str, name: str) -> Array:
        """A custom property's values, (frames,)."""
        path = paths.of_bone(bone) + paths.of_property(name)
        return self.switches.get(path, np.zeros(len(self.old_world[""].position)))

    def _parent(self, name: str) -> str:
        parent = self.bones[name].parent
        return str(parent.name) if parent else ""

    def _is_the_head(self, name: str) -> bool:
        """The bone that a parent switch calls Head hangs from the neck, and copies the control."""
        constraints = self.bones[name].constraints if name.startswith("ORG-") else ()
        return any(item.type == "COPY_TRANSFORMS" and item.subtarget == "head" for item in constraints)

    def _rest(self, name: str) -> Rigid:
        return rigify.rest_of(self.rig, name, self.scale)

    def _carried(self, name: str, by: str, to: Rigid) -> Rigid:
        """Where a bone ends up if it goes rigidly with another, which is taken to a new place."""
        return to @ self.old_world[by].inverse() @ self.old_world[name]

    def _world(self, name: str) -> Rigid:
        if name not in self.new_world:
            above = "head" if self._is_the_head(name) else self._parent(name)
            place = self._carried(name, by=above, to=self._world(above))
            for weight, above in rigify.possible_parents(self.bones[name]).items():
                if (chosen := self.switches[weight][:, None] > 0.5).any():
                    there = self._carried(name, by=above, to=self._world(above))
                    position = np.where(chosen, there.position, place.position)
                    place = Rigid(position, np.where(chosen, there.rotation, place.rotation))
            self.new_world[name] = place
        return self.new_world[name]

    def _pose(self, name: str, wanted: Rigid, moves: bool = True) -> None:
        """Put a control at a place in the world. One that does not move takes only the rotation."""
        parent = self._parent(name)
        above = self._world(parent)
        if not moves:
            wanted = self._carried(name, by=parent, to=above).turned_to(wanted.rotation)
        self.new_world[name] = wanted
        self.controls[name] = _ControlPose(above.inverse() @ wanted, moves)

    def _isolate(self, name: str, anchor: str, share: Array) -> None:
        """A bone that takes this share of its rotation from an anchor, and the rest from its parent."""
        parent = self._parent(name)
        carried = self._world(name)
        rest = self._rest(parent).inverse() @ self._rest(name)
        inherited = quat.multiply(self._world(parent).rotation, rest.rotation)
        self.new_world[name] = carried.turned_to(quat.slerp(inherited, self._world(anchor).rotation, share))

    def _pose_with_spine(self, control: str, ending: str) -> None:
        bone = f"DEF-spine{ending}"
        self._pose(control, self._carried(control, by=bone, to=self.body[bone]))

    def _pose_trunk(self, spine: tuple[str, ...]) -> None:
        parents_first = sorted(spine, key=lambda ending: len(self.bones[f"spine_fk{ending}"].parent_recursive))
        middle = min(parents_first[:2])  # the spine's controls spread both ways from the torso's pivot
        self._pose_with_spine("torso", middle)
        for ending in parents_first:
            self._pose_with_spine(f"spine_fk{ending}", ending)
        for name in ("neck", "head"):
            self._isolate(self._parent(name), "torso", 1 - self._property("torso", f"{name}_follow"))
            self._pose(name, self.body[name], moves=False)

    def _pose_limb(self, limb: tuple[str, ...], side: str) -> None:
        upper, _, end = limb
        *fk_controls, upper_ik, end_ik, pole = rigify.controls_of(limb, side)
        switch = f"{upper}_parent.{side}"
        wanted = [self.body[f"ORG-{bone}.{side}"] for bone in limb]
        fk_share = self._property(switch, "IK_FK")
        root = "root" if "root" in self.old_world else ""
        self._isolate(self._parent(fk_controls[0]), root, self._property(switch, "FK_limb_follow"))
        if fk_share.max() > 0:
            for control, bone in zip(fk_controls, wanted, strict=True):
                self._pose(control, bone, moves=False)
        if fk_share.min() < 1:
            self._pose(end_ik, self._carried(end_ik, by=f"MCH-{upper}_ik_target.{side}", to=wanted[-1]))
            self._aim_ik(limb, side, wanted, upper_ik, pole, self._property(switch, "pole_vector"))
        self.new_world[f"ORG-{end}.{side}"] = wanted[-1]
        if limb == LEG:
            self._pose_toes(side, fk_share)

    def _pose_toes(self, side: str, fk_share: Array) -> None:
        only_ik = fk_share.max() == 0
        only_fk = fk_share.min() == 1
        for toe in rigify.toe_controls(self.rig, side):
            unused = (only_ik and "_fk" in toe) or (only_fk and "_ik" in toe)
            if not unused:
                self._pose(toe, self.body[f"ORG-toe.{side}"], moves=False)

    def _aim_ik(
        self, limb: tuple[str, ...], side: str, wanted: list[Rigid], upper_ik: str, pole: str, by_pole: Array
    ) -> None:
        """Blender's IK stays in the plane that it starts in, so start it in the plane of the wanted knee or elbow."""
        rests = [self._rest(f"ORG-{bone}.{side}") for bone in limb]
        root, middle, end = (bone.position for bone in wanted)
        rest_root, rest_middle, rest_end = (bone.position for bone in rests)
        reach = end - root
        rest_reach = rest_end - rest_root
        rest_hinge = unit(cross(rest_middle - rest_root, rest_end - rest_middle))
        hinge = quat.rotate(wanted[0].rotation, quat.unrotate(rests[0].rotation, rest_hinge))
        bend = cross(unit(middle - root), unit(end - middle))
        bend_sign = np.tanh(_FLIP_SHARPNESS * dot(bend, hinge))
        normal = unit(bend * bend_sign[:, None] + _HINGE_PULL * hinge)
        swing = self._parent(upper_ik)
        if self.bones[swing].constraints:
            self._point_along(swing, reach)
        if by_pole.min() < 0.5:
            turn = quat.aligning(rest_reach, rest_hinge, reach, normal)
            rotation = quat.multiply(turn, self._rest(upper_ik).rotation)
            self._pose(upper_ik, Rigid(root, rotation), moves=False)
        if by_pole.max() >= 0.5:
            outward = unit(cross(reach, normal)) * length(rest_reach)
            self._pose(pole, Rigid(middle + outward, self._world(pole).rotation))

    def _point_along(self, name: str, direction: Array) -> None:
        """A bone that tracks something, by the shortest turn from its rest."""
        parent = self._parent(name)
        at_rest = self._world(parent) @ self._rest(parent).inverse() @ self._rest(name)
        turn = quat.between(quat.rotate(at_rest.rotation, Y), direction)
        self.new_world[name] = at_rest.turned_to(quat.multiply(turn, at_rest.rotation))


def _body_of(motion: Motion) -> dict[str, Rigid]:
    world = place(motion)
    return {
        name: Rigid(world[j].position / motion.setup.unit, world[j].rotation)
        for j, name in enumerate(motion.skeleton.names)
    }


def _retimed(take: Take, evaluated: Evaluated, seconds: Array) -> Evaluated:
    """What the rig will show once its keys have moved. `seconds` holds the old time of each new sample."""
    sides = leaps.side_of(evaluated.thrown_at, take.frames)
    new_sides = leaps.side_of(evaluated.thrown_at, take.frames[0] + seconds * take.fps)

    def sampled(values: Array) -> Array:
        return leaps.sampled(values, sides, seconds * take.motion.rate, new_sides)

    def switch(values: Array) -> Array:
        return np.asarray(sampled(values[:, None])[:, 0].round(_SWITCH_DECIMALS).clip(values.min(), values.max()))

    world = {
        name: Rigid(sampled(old.position), quat.normalized(sampled(old.rotation)))
        for name, old in evaluated.world.items()
    }
    sizes = {name: sampled(size) for name, size in evaluated.sizes.items()}
    switches = {path: switch(values) for path, values in evaluated.switches.items()}
    return replace(evaluated, world=world, sizes=sizes, switches=switches)


def thrown_at(take: Take, edit: Edit) -> Array:
    """The result's frames at which a switch is thrown, and so controls may leap."""
    frames = take.body.thrown_at if take.body else np.zeros(0)
    if edit.time_map is None:
        return frames
    seconds = (frames - take.frames[0]) / take.fps
    if edit.time_map.cuts:
        seconds = seconds[(seconds > edit.time_map.source[0]) & (seconds <= edit.time_map.source[-1])]
    return np.asarray(take.frames[0] + take.fps * edit.time_map(seconds))


def plan(take: Take, track: Track, edit: Edit, frames: Array, every: bool = False) -> list[writing.SampledChannel]:
    """The controls' channels that change, or `every` one that poses the body."""
    if edit.same_poses or edit.motion is take.motion or take.body is None:
        return []
    source_times = edit.motion.times
    if edit.time_map:
        source_times = edit.time_map.inverse()(np.minimum(source_times, edit.time_map.result[-1]))
    evaluated = take.body
    if edit.time_map or len(source_times) != len(take.motion):
        evaluated = _retimed(take, evaluated, source_times)
    new_body = _body_of(edit.motion.resized(1 / edit.scale))
    before = _Poser(take.rig, evaluated, take.scale, evaluated.world)
    after = _Poser(take.rig, evaluated, take.scale, new_body)
    keyed = track.by_address()
    channels = []
    for name, (local, moves) in after.controls.items():
        old = before.controls[name].local
        joint = bone_joint(after.bones[name], take.scale)
        if moves and (every or np.abs(local.position - old.position).max() > _UNCHANGED):
            # A scaled root makes each unit of the controls under it longer.
            size = evaluated.sizes[joint.owner.parent.name] if joint.owner.parent else 1
            values = joint.location(local.position / np.maximum(size, _SMALLEST_SCALE))
            channels.append(writing.SampledChannel(joint, "location", values))
        if every or quat.angle(local.rotation, old.rotation).max() > _UNCHANGED:
            values = joint.rotation(local.rotation, writing.shown_rotation(joint, keyed, frames[0]))
            channels.append(writing.SampledChannel(joint, rotation_property(joint.owner), values))
    return channels
