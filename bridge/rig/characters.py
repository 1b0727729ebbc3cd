"""Finding the rig that the user means, what belongs to it, and whether it can be edited."""

import json
import re
from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.errors import MotionError, suggestion
from ...core.notes import Note
from ..data import current, paths, stored
from ..data.tracks import Track, play, track_of, tracks_in

_POSING_CONSTRAINTS = ("IK", "COPY_LOCATION", "COPY_ROTATION", "COPY_TRANSFORMS")
AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


def rig_of(obj: Object | None) -> Object | None:
    """The armature itself, or the one that this mesh or prop follows."""
    while obj is not None and obj.type != "ARMATURE":
        deformers: list[Any] = [m for m in obj.modifiers if m.type == "ARMATURE"]
        obj = next((modifier.object for modifier in deformers if modifier.object), obj.parent)
    return obj


def require_rig(obj: Object | None = None) -> Object:
    """The given object's rig, or the active one's."""
    obj = obj or current.view_layer().objects.active
    if obj is None:
        raise MotionError("Nothing is selected. Click a character's armature or mesh.")
    rigs = [rig] if (rig := rig_of(obj)) else [child for child in obj.children_recursive if child.type == "ARMATURE"]
    if len(rigs) != 1:
        raise MotionError(f"'{obj.name}' is not part of one armature. Click a character's armature or mesh.")
    if rigs[0].mode == "EDIT":
        raise MotionError(f"'{rigs[0].name}' is in Edit Mode. Switch to Object or Pose Mode.")
    if not current.bones(rigs[0]):
        raise MotionError(f"The armature '{rigs[0].name}' has no bones. Choose another character.")
    return rigs[0]


def _refuse_tweak_mode(rig: Object) -> None:
    if rig.animation_data and rig.animation_data.use_tweak_mode:
        raise MotionError(f"'{rig.name}' is in NLA tweak mode. Press Tab in the NLA editor to leave it.")


def refuse_linked(rig: Object, track: Track | None) -> None:
    if track and (track.action.library or track.action.override_library):
        raise MotionError(f"The action '{track.action.name}' is linked from another file. Use Make Local Copy first.")
    if rig.library:
        raise MotionError(f"'{rig.name}' is linked from another file. Use Object > Library Override > Make first.")


def require_local(rig: Object) -> None:
    _refuse_tweak_mode(rig)
    refuse_linked(rig, None)


def require_track(rig: Object) -> Track:
    _refuse_tweak_mode(rig)
    animation = rig.animation_data
    if track := track_of(animation):
        return track
    if animation and animation.action:
        raise MotionError(
            f"'{rig.name}' has no slot of '{animation.action.name}' assigned. Pick one in the Action Editor."
        )
    if animation and any(nla.strips for nla in animation.nla_tracks):
        raise MotionError(f"'{rig.name}' has only NLA strips and no active action. Pick an action, or use Flatten NLA.")
    raise MotionError(f"'{rig.name}' has no action. Pick one, or use Load Motion onto Character.")


def require_editable(rig: Object) -> Track:
    track = require_track(rig)
    refuse_linked(rig, track)
    return track


def make_action_local(rig: Object) -> None:
    track = require_track(rig)
    play(rig, Track(track.action.copy(), track.handle))


def selected_bones(rig: Object) -> list[str]:
    # Blender 5 moved the selection from the bone to the pose bone.
    names = [bone.name for bone in current.pose_bones(rig) if (bone if hasattr(bone, "select") else bone.bone).select]
    if not names:
        raise MotionError("No bone is selected. Select some in Pose Mode.")
    return names


def unkeyed_values(rig: Object) -> Callable[[str, str], Any]:
    """For a bone and a channel, the value in an action that does not key it: as in the imported file, or at rest."""
    in_file = json.loads(stored.get(rig, "file_pose", "{}"))
    return lambda bone, channel: in_file.get(bone, {}).get(channel, AT_REST[channel])


def pose_of(rig: Object) -> list[Any]:
    """Every bone's channels as they stand: (bone, property, values)."""
    return [(bone.name, name, getattr(bone, name)[:]) for bone in current.pose_bones(rig) for name in AT_REST]


def set_pose(rig: Object, pose: list[Any]) -> None:
    for bone_name, name, values in pose:
        if owner := current.pose_bones(rig).get(bone_name) if bone_name else rig:
            setattr(owner, name, values)


def layers_note(rig: Object) -> list[Note]:
    nla_tracks: Any = rig.animation_data.nla_tracks if rig.animation_data and rig.animation_data.use_nla else []
    playing = {track_of(strip) for nla in nla_tracks if not nla.mute for strip in nla.strips if not strip.mute}
    if playing <= {track_of(rig.animation_data)}:
        return []
    text = "Only the active action was used, not the NLA strips under it. Use Flatten NLA to include them."
    return [Note.warning(text)]


def rest_position_note(rig: Object) -> list[Note]:
    armature: Any = rig.data
    if armature.pose_position != "REST":
        return []
    return [Note.warning(f"'{rig.name}' is in Rest Position, so no motion shows. Choose Pose Position in its data.")]


def keep_on_save(action: Action) -> None:
    """Saving drops an action that nothing uses."""
    if not (action.users or action.library):
        action.use_fake_user = True


def is_preview(obj: Object) -> bool:
    return bool(stored.get(obj, "preview"))


def _target_empties(rig: Object) -> set[Object]:
    constraints = [c for bone in current.pose_bones(rig) for c in bone.constraints if c.type in _POSING_CONSTRAINTS]
    targets = {getattr(constraint, name, None) for constraint in constraints for name in ("target", "pole_target")}
    return {obj for obj in targets if obj and obj.type == "EMPTY" and obj.parent is None and not obj.library}


def loose_parts(rig: Object) -> list[Object]:
    """What belongs to the character but is not carried by its rig: meshes that it deforms, and empties that pose it."""
    carried, targets = set(rig.children_recursive), _target_empties(rig)
    loose = [
        o for o in bpy.data.objects if o in targets or (o.type == "MESH" and o not in carried and rig_of(o) == rig)
    ]
    return [obj for obj in loose if obj.parent not in loose and rig not in obj.children_recursive]


def parts(rig: Object) -> list[Object]:
    """The rig and every object of its character."""
    return [obj for top in (rig, *loose_parts(rig)) for obj in (top, *top.children_recursive)]


def skins(rig: Object) -> list[Object]:
    return [obj for obj in parts(rig) if obj.type == "MESH" and not is_preview(obj)]


def animatable(obj: Object) -> list[Any]:
    """The object, and its shape keys if it has any."""
    return [block for block in (obj, getattr(obj.data, "shape_keys", None)) if block]


def animated_blocks(rig: Object) -> list[Any]:
    """All of the character that can play an action."""
    return [block for obj in parts(rig) for block in animatable(obj)]


def refresh(rig: Object) -> None:
    """Show the new keys: Blender does not notice bulk writes."""
    for block in animated_blocks(rig):
        for track in filter(None, (track_of(block.animation_data), *in_strips(block))):
            track.action.update_tag()
    rig.update_tag(refresh={"OBJECT", "DATA", "TIME"})
    current.view_layer().update()
    current.redraw()


def in_strips(block: Any) -> list[Track]:
    return list(dict.fromkeys(track for _, track in _nla_tracks(block)))


def _nla_tracks(block: Any) -> list[tuple[str, Track]]:
    nla_tracks = block.animation_data.nla_tracks if block.animation_data else []
    return [(nla.name, track) for nla in nla_tracks for strip in nla.strips if (track := track_of(strip))]


def companion(block: Any, rig: Object, track: Track) -> Track | None:
    """A prop's or shape key's share of the rig's clip."""
    active, stashed = track_of(block.animation_data), _nla_tracks(block)
    for candidate in (active, *(other for _, other in stashed)):
        if candidate and candidate.action == track.action:
            return candidate
    # Importers give the pieces of one clip NLA tracks of one name.
    names = {name for name, own in _nla_tracks(rig) if own == track}
    if twin := next((other for name, other in stashed if name in names), None):
        return twin
    belongs_to_another_clip = active and active.action in {own.action for _, own in _nla_tracks(rig)}
    return None if belongs_to_another_clip else active


def companions(rig: Object, track: Track) -> list[Track]:
    """The character's other animation that must keep time with this track."""
    found = (companion(block, rig, track) for block in animated_blocks(rig) if block != rig)
    return [other for other in dict.fromkeys(found) if other and other != track and not other.action.library]


def holds(rig: Object, track: Track) -> bool:
    """Whether the rig plays the track, or has it in an NLA strip."""
    return track in (track_of(rig.animation_data), *in_strips(rig))


def others_holding(rig: Object, track: Track) -> list[Object]:
    return [obj for obj in bpy.data.objects if obj != rig and holds(obj, track)]


def clip_named(rig: Object, name: str) -> Track:
    named = {track.action.name: track for track in clips(rig)}
    # Importers add to a take's name: "Armature|Walk" from FBX, "Walk_Armature" from glTF before Blender 4.4,
    # and ".001" where the name is taken.
    bare = {
        full: re.sub(r"\.\d{3}$", "", full).removesuffix(f"_{rig.name}").removesuffix(f"_{rig.name[:-4]}")
        for full in named
    }
    matches = [name] if name in named else [full for full in named if name in bare[full].split("|")]
    matches = [full for full in matches if holds(rig, named[full])] or matches
    if len(matches) != 1:
        raise MotionError(f"There is no single action '{name}'. {suggestion(name, named)}")
    return named[matches[0]]


def clips(rig: Object) -> list[Track]:
    """Every track in the file that animates this rig's bones, the active one first."""
    bones = {bone.path_from_id() for bone in current.pose_bones(rig)}
    known = [track for track in (track_of(rig.animation_data), *in_strips(rig)) if track]
    others = {t for o in bpy.data.objects if o.type == "ARMATURE" and o != rig for t in [track_of(o.animation_data)]}
    held = {track.action for track in known}
    for action in bpy.data.actions:
        if action not in held:
            fitting = (
                track for track in tracks_in(action) if any(paths.owner_of(c.data_path) in bones for c in track.curves)
            )
            known += [track for track in fitting if track not in others][:1]
    return list(dict.fromkeys(known))


def keyed_shape_keys(rig: Object, track: Track) -> list[str]:
    """The names of those that are animated along with this track."""
    blocks = [block for block in animated_blocks(rig) if isinstance(block, bpy.types.Key)]
    playing = [(block, own) for block in blocks if (own := companion(block, rig, track))]
    return [
        key.name for block, own in playing for key in block.key_blocks if own.find_curve(key.path_from_id("value"), 0)
    ]
