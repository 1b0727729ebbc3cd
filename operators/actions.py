"""Choosing what a character plays: one of its actions, a motion from elsewhere, or the mix of its strips."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from .. import api
from ..bridge.data import current, scene_range
from ..bridge.rig import characters, nla
from ..core.errors import MotionError
from . import references
from .base import HIDDEN, MOTION_FILES, Base, Told, any_rig, fit_range_option, selected
from .interruptible import Interruptible

_offered: dict[str, list[tuple[str, str, str]]] = {}  # Blender does not keep an enum's strings alive


def _own_actions(operator: Operator, context: Context | None) -> list[tuple[str, str, str]]:
    rig = characters.rig_of(current.view_layer().objects.active)
    names = sorted({track.action.name for track in characters.clips(rig)}) if rig else []
    _offered["own"] = [(name, name, "") for name in names]
    return _offered["own"]


def _other_clips(operator: Operator, context: Context | None) -> list[tuple[str, str, str]]:
    active = characters.rig_of(current.view_layer().objects.active)
    clips = [(rig.name, action.name) for rig, action in references.clips_in_scene() if action and rig != active]
    _offered["others"] = [(f"{rig}#{action}", f"{rig}: {action}", "") for rig, action in clips]
    return _offered["others"]


class _Searches(Base):
    bl_options = {"UNDO", "INTERNAL"}
    requires = any_rig

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return self.choose_by_search()


class MOTION_STYLE_OT_play_action(_Searches):
    """Choose another of the character's actions"""

    bl_idname = "motion_style.play_action"
    bl_label = "Pick Action"
    bl_property = "name"

    name: EnumProperty(name="Action", description="One that fits the character", items=_own_actions)

    def run(self, context: Context) -> None:
        api.play_action(self.name, fit_range=scene_range.follows())


class MOTION_STYLE_OT_load_motion(Interruptible):
    """Put the motion of a file on this character, as a new action"""

    bl_idname = "motion_style.load_motion"
    bl_label = "Load Motion onto Character"
    requires = any_rig

    filepath: StringProperty(description="A file, an armature, an action or Armature#Action", options=HIDDEN)
    filter_glob: StringProperty(default=MOTION_FILES, options=HIDDEN)
    whole_frames: BoolProperty(
        name="Whole Frames", description="Put a key on each frame, and none between them", default=True
    )
    fit_range: fit_range_option(set(), default=True)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._clicked = True
        return self.choose_file()

    def run(self, context: Context) -> Told:
        rig = characters.require_rig()
        return selected(api.load_motion(self.filepath, whole_frames=self.whole_frames, fit_range=self.fit_range), rig)


class MOTION_STYLE_OT_load_from_rig(_Searches):
    """Put another character's action on this one, as a new action"""

    bl_idname = "motion_style.load_from_rig"
    bl_label = "Load Motion from Another Rig"
    bl_property = "source"

    source: EnumProperty(name="Clip", description="An action, on the armature that it fits", items=_other_clips)

    def run(self, context: Context) -> Told:
        rig = characters.require_rig()
        return selected(api.load_motion(self.source), rig)


def _has_strips(rig: Object) -> None:
    if not nla.playing_strips(rig):
        raise MotionError(f"No NLA strip of '{rig.name}' plays, so there is nothing to flatten.")


class MOTION_STYLE_OT_flatten_nla(Base):
    """Turn the mix of the character's NLA strips into one action to go on from. The strips stay, on muted tracks"""

    bl_idname = "motion_style.flatten_nla"
    bl_label = "Flatten NLA"
    requires = _has_strips

    def run(self, context: Context) -> Told:
        return api.flatten_nla().note_data


class MOTION_STYLE_OT_follow_range(Base):
    """Have the scene's range follow the clip as steps change its length, until you set another"""

    bl_idname = "motion_style.follow_range"
    bl_label = "Range Follows Clip"
    bl_options = {"UNDO", "INTERNAL"}
    requires = nla.require_motion

    show: BoolProperty(description="Whether it follows", default=True, options=HIDDEN)

    def run(self, context: Context) -> None:
        if self.show:
            api.fit_scene_range()
        else:
            scene_range.let_go()


CLASSES = (
    MOTION_STYLE_OT_play_action,
    MOTION_STYLE_OT_load_motion,
    MOTION_STYLE_OT_load_from_rig,
    MOTION_STYLE_OT_flatten_nla,
    MOTION_STYLE_OT_follow_range,
)
