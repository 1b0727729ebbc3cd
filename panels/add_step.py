"""The Add Step menu, in which typing searches."""

from typing import Any, ClassVar, NamedTuple

from bpy.types import Context, Menu

from .. import preferences
from ..core.effects.catalogue import EFFECTS
from ..operators.clip_steps import CLIP_OF
from .common import button


class Entry(NamedTuple):
    effect: str
    text: str = ""  # if not the effect's own label
    values: dict[str, Any] | None = None


def _entries(*effects: str) -> list[Entry]:
    return [Entry(effect) for effect in effects]


# Each submenu's icon and entries.
GROUPS = {
    "Body": ("USER", _entries("child", "elder", "scale", "posture", "limp", "hands", "vary", "simulate")),
    "Scene": ("SCENE_DATA", _entries("follow", "adapt", "look_at", "hold_hands", "pin", "retarget")),
    "Timing": ("TIME", _entries("retime", "trim", "loop", "transition", "overlay", "stagger")),
    "Style": (
        "BRUSH_DATA",
        _entries(
            "cartoon_timing",
            "emphasize",
            "follow_through",
            "expressivity",
            "clone_expressivity",
            "transfer_style",
            "blend",
        ),
    ),
    "Clean-up": ("MOD_SMOOTH", _entries("lock_feet", "denoise", "fix_physics", "mark_contacts")),
    "Game": (
        "PLAY",
        [
            *_entries("mirror", "set_speed"),
            Entry("root_motion", "Root Motion to Root Bone", {"to": "ROOT", "add_root": True}),
            Entry("root_motion", "Root Motion to Hips", {"to": "HIPS"}),
            Entry("root_motion", "Root Motion In Place", {"to": "NONE"}),
        ],
    ),
    "Research": (
        "EXPERIMENTAL",
        _entries(
            "align_time", "synthesize", "scale_bands", "swap_bands", "swap_joints", "swap_channels", "swap_components"
        ),
    ),
}
_PREFERRED = {"child": ("age", "child_age"), "scale": ("height", "child_height")}  # a setting, and its preference


class _Group(Menu):
    entries: ClassVar[list[Entry]]

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for effect, text, values in self.entries:
            if effect in _PREFERRED:
                values = {_PREFERRED[effect][0]: preferences.value(_PREFERRED[effect][1])}
            if effect in CLIP_OF:
                button(layout, "step_from_clip", {"effect": effect}, text=f"{EFFECTS[effect].label}...")
            else:
                button(layout, effect, values, text=text or EFFECTS[effect].label)


def _menu_name(title: str) -> str:
    return f"MOTION_STYLE_MT_{title.lower().replace('-', '_')}"


class MOTION_STYLE_MT_add_step(Menu):
    """Add a step to the stack. Type to search"""

    bl_label = "Add Step"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        if layout.operator_context == "EXEC_REGION_WIN":  # and not while the search itself collects the entries
            layout.operator_context = "INVOKE_REGION_WIN"
            layout.operator("WM_OT_search_single_menu", text="Search...", icon="VIEWZOOM").menu_idname = self.bl_idname
            layout.separator()
        for title, (icon, _) in GROUPS.items():
            if title == "Research":
                layout.separator()
            layout.menu(_menu_name(title), icon=icon)


CLASSES = (
    *(type(_menu_name(title), (_Group,), {"bl_label": title, "entries": own}) for title, (_, own) in GROUPS.items()),
    MOTION_STYLE_MT_add_step,
)
