"""The panel's list of reference clips, which effects use when they are given none."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Context, Event, Object, Operator, OperatorFileListElement, PropertyGroup

from ..bridge.data import current, stored
from ..bridge.io import references
from ..bridge.rig import characters
from ..core.errors import MotionError
from ..core.formats.pairs import matched_by_name
from .base import HIDDEN, MOTION_FILES, Base, typed

VERSION = 1  # of the list, as it is stored in the scene
_SAME_WEIGHT = 1e-6  # a 32-bit property's rounding
_offered: list[tuple[str, str, str]] = []  # Blender does not keep an enum's strings alive


class Reference(PropertyGroup):
    rig: PointerProperty(type=bpy.types.Object)
    action: PointerProperty(type=bpy.types.Action)
    filepath: StringProperty()
    weight: FloatProperty(
        name="Weight", description="This clip's share in a blend", default=0.5, soft_min=-1, soft_max=2
    )
    neutral: BoolProperty(
        name="Neutral",
        description="Transfer Style measures a style against this clip. With several, it learns from each one's pair",
    )


class ReferenceList(PropertyGroup):
    version: IntProperty()
    clips: CollectionProperty(type=Reference)
    active: IntProperty(name="Reference Clip", description="The clip that swaps, transfers and Retarget use")


def listed() -> Any:
    scene: Any = current.scene()
    return scene.motion_style_references


def name_of(item: Reference) -> str:
    if item.rig:
        return f"{item.rig.name}#{item.action.name}" if item.action else str(item.rig.name)
    return str(item.filepath)


def _clamped(index: int, count: int) -> int:
    return max(min(index, count - 1), 0)


def from_list(for_retarget: bool = False) -> dict[str, Any]:
    """The settings that the list supplies to an effect."""
    clips = [item for item in listed().clips if name_of(item)]
    if not clips:
        return {}
    selected = listed().clips[_clamped(listed().active, len(listed().clips))]
    active = selected if name_of(selected) else clips[0]
    if for_retarget:
        return {"character": active.rig.name if active.rig else active.filepath}
    neutral, styled = ([name_of(item) for item in clips if item.neutral == marked] for marked in (True, False))
    if len(neutral) < 2:
        styled = [name_of(next((item for item in (active, *clips) if not item.neutral), active))]
    elif len(pairs := matched_by_name(neutral, styled) if styled else []) == len(styled) > 0:
        neutral, styled = map(list, zip(*pairs, strict=True))
    return {
        "clips": [name_of(item) for item in clips],
        "weights": [typed(item.weight) for item in clips],
        "styled": styled,
        "neutral": neutral,
        "source": name_of(active),
        "to": name_of(active),
    }


def _equal_share(clip_count: int) -> float:
    return 1 / (clip_count + 1)  # the active action has one too


def _add(**values: Any) -> None:
    """Shares stay equal until the user sets one."""
    group = listed()
    old_share = _equal_share(len(group.clips))
    all_equal = all(abs(item.weight - old_share) < _SAME_WEIGHT for item in group.clips)
    added = group.clips.add()
    for name, value in values.items():
        setattr(added, name, value)
    added.weight = _equal_share(len(group.clips))
    if all_equal:
        for item in group.clips:
            item.weight = added.weight
    group.active = len(group.clips) - 1
    group.version = VERSION


def clips_in_scene() -> list[tuple[Object, Action | None]]:
    """Each character with each of its actions, and then those that have none."""
    animated: list[tuple[Object, Action | None]] = []
    still: list[tuple[Object, Action | None]] = []
    for obj in current.scene().objects:
        if obj.type != "ARMATURE" or stored.get(obj, "original_of"):
            continue
        if tracks := characters.clips(obj):
            animated += [(obj, track.action) for track in tracks]
        else:
            still.append((obj, None))
    return animated + still


def _offer(operator: Operator, context: Context | None) -> list[tuple[str, str, str]]:
    _offered.clear()
    for index, (rig, action) in enumerate(clips_in_scene()):
        action_name = action.name if action else "no action"
        _offered.append((str(index), f"{rig.name}: {action_name}", ""))
    return _offered


class MOTION_STYLE_OT_reference_from_scene(Base):
    """Add a character's action to the reference clips"""

    bl_idname = "motion_style.reference_from_scene"
    bl_label = "From Scene"
    bl_options = {"UNDO", "INTERNAL"}
    bl_property = "choice"

    choice: EnumProperty(name="Clip", description="An action, on the armature that it fits", items=_offer)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return self.choose_by_search()

    def run(self, context: Context) -> None:
        rig, action = clips_in_scene()[int(self.choice)]
        _add(rig=rig, action=action)


class MOTION_STYLE_OT_reference_from_files(Base):
    """Add motion files to the reference clips, without putting them in the scene"""

    bl_idname = "motion_style.reference_from_files"
    bl_label = "From Files"
    bl_options = {"UNDO", "INTERNAL"}

    directory: StringProperty(subtype="DIR_PATH", options=HIDDEN)
    files: CollectionProperty(type=OperatorFileListElement, options=HIDDEN)
    filter_glob: StringProperty(default=MOTION_FILES, options=HIDDEN)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return self.choose_file()

    def run(self, context: Context) -> None:
        paths = [str(Path(self.directory, item.name)) for item in self.files if item.name]
        if not paths:
            raise MotionError("No file was chosen. Select one or more.")
        for path in paths:
            references.load(path)  # a broken one is refused now, not at the first effect
        for path in paths:
            _add(filepath=path)


class MOTION_STYLE_OT_reference_remove(Base):
    """Take the selected clip off the list"""

    bl_idname = "motion_style.reference_remove"
    bl_label = "Remove Reference"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("The list is empty")
        return bool(listed().clips)

    def run(self, context: Context) -> None:
        group = listed()
        group.clips.remove(min(group.active, len(group.clips) - 1))
        group.active = _clamped(group.active, len(group.clips))


CLASSES = (
    Reference,
    ReferenceList,
    MOTION_STYLE_OT_reference_from_scene,
    MOTION_STYLE_OT_reference_from_files,
    MOTION_STYLE_OT_reference_remove,
)
