"""The add-on's defaults."""

from collections.abc import Callable
from typing import Any

from bpy.props import BoolProperty, FloatProperty
from bpy.types import AddonPreferences, Context, UILayout

from .bridge.data import current
from .core.effects.size.child import Child
from .core.effects.size.scale import Scale

SECTIONS: list[Callable[[UILayout, Context], None]] = []  # drawn below the defaults
_DEFAULTS = {"child_age": Child().age, "child_height": Scale().height, "use_file_rate": False}


class Preferences(AddonPreferences):
    bl_idname = __package__ or ""

    child_age: FloatProperty(
        name="Child's Age (years)",
        description="The age that Make Child starts from",
        default=_DEFAULTS["child_age"],
        min=2,
        max=17,
    )
    child_height: FloatProperty(
        name="Scale to Height (m)",
        description="The height that Scale starts from",
        default=_DEFAULTS["child_height"],
        min=0.3,
        max=2.0,
    )
    use_file_rate: BoolProperty(
        name="Use the File's Frame Rate",
        description="Have Import Motion set the scene's frame rate to the file's, unless told otherwise",
    )

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name in _DEFAULTS:
            self.layout.prop(self, name)
        for section in SECTIONS:
            section(self.layout, context)


def value(name: str) -> Any:
    """A preference, or its default where the add-on has no entry (pip installs, --factory-startup)."""
    addon = current.preferences().addons.get(Preferences.bl_idname)
    return getattr(addon.preferences, name) if addon and addon.preferences else _DEFAULTS[name]
