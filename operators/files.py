"""Import and export."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, FileHandler, Object, OperatorFileListElement

from .. import api, preferences
from ..bridge.data import current, stored
from ..bridge.rig import characters, nla
from ..core.errors import MotionError
from ..core.formats import asset_files
from ..core.formats.files import OF_POINTS, READERS, WRITERS, is_written_anew, kind
from ..core.formats.fitting.layouts import LAYOUTS
from ..core.notes import Note, told_once
from .base import (
    HIDDEN,
    MOTION_FILES,
    Base,
    Told,
    animation_only_option,
    events_option,
    fit_range_option,
    fps_option,
    typed,
)
from .interruptible import Interruptible

# The types of file that each option of Import Motion is for.
_OPTIONS_OF = {
    "rate": READERS,
    "height": READERS,
    "up": READERS,
    "layout_name": (".csv", ".tsv", ".txt"),
    "plant_feet": (".npz", *OF_POINTS),
    "subject": OF_POINTS,
    "marker_map": OF_POINTS,
    "markers_only": OF_POINTS,
}


class MOTION_STYLE_OT_import_motion(Interruptible):
    """Add the characters of motion capture files, at their true size and speed"""

    bl_idname = "motion_style.import_motion"
    bl_label = "Import Motion"

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    directory: StringProperty(subtype="DIR_PATH", options=HIDDEN)
    files: CollectionProperty(type=OperatorFileListElement, options=HIDDEN)
    filter_glob: StringProperty(default=MOTION_FILES, options=HIDDEN)
    use_file_rate: BoolProperty(
        name="Set Scene Rate",
        description="Set the scene's frame rate to the file's. If off, keys fall between frames and keep their timing",
        options={"SKIP_SAVE"},
    )
    rate: FloatProperty(
        name="Rate (0: auto)",
        description="The capture's frames a second. Zero takes it from the file",
        soft_min=0,
        options={"SKIP_SAVE"},
    )
    height: FloatProperty(
        name="Height (0: auto)",
        description="The actor's height in metres. Zero works it out from the file",
        soft_min=0,
        options={"SKIP_SAVE"},
    )
    up: EnumProperty(
        name="Up Axis",
        description="Which axis of the file points up",
        items=[
            ("AUTO", "Automatic", "The axis that the body stands along"),
            *((axis, axis, "") for axis in ("Y", "Z", "X", "-Y", "-Z", "-X")),
        ],
        options={"SKIP_SAVE"},
    )

    layout_name: EnumProperty(
        name="Table Layout",
        description="The joints of a table that has no header",
        items=[
            ("AUTO", "Automatic", "From the header or the numbers"),
            *((name.upper(), item.title, "") for name, item in LAYOUTS.items()),
        ],
        options={"SKIP_SAVE"},
    )
    plant_feet: BoolProperty(
        name="Plant Fitted Feet",
        description="Lock the feet of a joint table, keypoints or SMPL poses. Skin markers are left as they are",
        default=True,
        options={"SKIP_SAVE"},
    )
    subject: StringProperty(
        name="Subject",
        description="Whose points to read, in a file of several people: a name, or a number where they have none",
        options={"SKIP_SAVE"},
    )
    marker_map: StringProperty(
        name="Marker Map",
        description="A text file that says which landmark each marker is. If empty, markers.map beside the take",
        options={"SKIP_SAVE"},
    )
    markers_only: BoolProperty(
        name="Markers Only",
        description="Make a bone of each point as it is, and fit no body",
        options={"SKIP_SAVE"},
    )
    fit_range: fit_range_option({"SKIP_SAVE"}, default=True)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.use_file_rate = preferences.value("use_file_rate")
        self._clicked = True
        if self.filepath or self.files:  # dropped on the viewport
            return self.execute(context)
        return self.choose_file()

    def execute(self, context: Context) -> set[Any]:
        self._clicked &= len(self.files) < 2  # of several, the first would be in the scene already
        return super().execute(context)

    def draw(self, context: Context) -> None:
        browser: Any = getattr(context.space_data, "params", None)
        chosen = [browser.filename] if browser else [self.filepath, *(item.name for item in self.files)]
        kinds = {kind(Path(name)) for name in chosen}
        column = self.layout.column()
        column.use_property_split = True
        column.use_property_decorate = False
        for name in ("use_file_rate", "fit_range", *(name for name, own in _OPTIONS_OF.items() if kinds & set(own))):
            column.prop(self, name)

    def run(self, context: Context) -> Told:
        paths = [Path(self.directory, item.name) for item in self.files if item.name] or [Path(self.filepath)]
        options: dict[str, Any] = {
            "use_file_rate": self.use_file_rate,
            "rate": typed(self.rate) or None,
            "height": typed(self.height) or None,
            "up": None if self.up == "AUTO" else self.up,
            "layout": None if self.layout_name == "AUTO" else self.layout_name,
            "plant_feet": self.plant_feet,
            "fit_range": self.fit_range,
            "subject": self.subject or None,
            "marker_map": self.marker_map and paths[0].parent / bpy.path.abspath(self.marker_map),
            "markers_only": self.markers_only,
        }
        # Skeletons come along when a whole folder is dropped, and their motions find them.
        paths = [path for path in paths if path.suffix.lower() != ".asf"] or paths
        notes: dict[str, Sequence[Note]] = {}
        failures = []
        for path in paths:
            try:
                notes[path.name] = api.import_motion(path, **options).note_data
            except MotionError as error:
                failures.append(str(error))
        if len(failures) == len(paths):
            raise MotionError(" ".join(failures))
        for failure in failures:
            self.report({"ERROR"}, failure)
        return [Note.done(f"Imported {len(notes)} files.")] * (len(notes) > 1) + told_once(notes)


class SavesFile(Base):
    """Asks for a path. A typed ending chooses the `format`, and a chosen format the ending."""

    bl_options = set()
    _last_folder: ClassVar[dict[str, Path]] = {}  # by operator

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    check_existing: BoolProperty(default=True, options=HIDDEN)
    if TYPE_CHECKING:
        format: Any

    def invoke(self, context: Context, event: Event) -> set[Any]:
        rig = characters.require_rig()
        track = nla.track_in_hand(rig)
        name = f"{bpy.path.clean_name((track.action if track else rig).name)}.{self.format.lower()}"
        folder = self._last_folder.get(self.bl_idname) or Path(bpy.data.filepath or _original_of(rig) or "").parent
        self.filepath = str(folder / name)
        self._shown_format = self.format
        return self.choose_file()

    def check(self, context: Context) -> bool:
        before = self.filepath, self.format
        path = Path(self.filepath)
        typed_format = path.suffix.removeprefix(".").upper()
        described: Any = self.properties.bl_rna
        is_known = typed_format in described.properties["format"].enum_items
        if is_known and self.format == getattr(self, "_shown_format", self.format):
            self.format = typed_format
        elif path.name:
            self.filepath = str(path.with_name(f"{path.stem if is_known else path.name}.{self.format.lower()}"))
        self._shown_format = self.format
        return bool((self.filepath, self.format) != before)

    def finish(self, told: Told) -> set[Any]:
        self._last_folder[self.bl_idname] = Path(bpy.path.abspath(self.filepath)).parent
        return super().finish(told)


def _files_for_selected(path: Path) -> dict[Path, Object]:
    """A file beside this one for each selected character, named after its action."""
    targets: dict[Path, Object] = {}
    rigs = set()
    for obj in current.view_layer().objects.selected:
        if rig := characters.rig_of(obj):
            nla.require_motion(rig)
            track = nla.track_in_hand(rig)
            name = bpy.path.clean_name((track.action if track else rig).name)
            targets[path.with_stem(name)] = rig
            rigs.add(rig)
    names_clash = len(targets) < len(rigs)
    # The file browser asks before replacing the one name that it knows, but not these.
    if names_clash or any(target.exists() and target != path for target in targets):
        raise MotionError("A file would be replaced. Choose an empty folder, and give each action its own name.")
    return targets


def _original_of(rig: Object) -> Path | None:
    name = stored.get(rig, "imported_from")
    return Path(name) if name else None


class MOTION_STYLE_OT_export_motion(SavesFile):
    """Write the character's active action to a file"""

    bl_idname = "motion_style.export_motion"
    bl_label = "Export Motion"
    requires = nla.require_motion

    format: EnumProperty(
        name="Format",
        description="The type of file. From a script, the path's ending decides",
        items=[
            ("BVH", "BVH", "The skeleton's motion, Y up, in centimetres"),
            ("CSV", "Joint Positions (CSV)", "A row for each frame, Y up, in metres"),
            ("GLB", "glTF Binary", "The character and its action"),
            ("FBX", "FBX", "The character and its action"),
            ("VRM", "VRM", "For a character that was imported from one"),
            ("VRMA", "VRM Animation", "The motion alone, for any VRM avatar"),
        ],
    )

    all_actions: BoolProperty(
        name="All Actions",
        description="Put every action of the character into the glTF or FBX file",
        options={"SKIP_SAVE"},
    )
    all_selected: BoolProperty(
        name="All Selected Characters",
        description="Write a file for each selected character into the folder, named after its action",
        options={"SKIP_SAVE"},
    )

    into_original: BoolProperty(
        name="Copy the Imported File",
        description="Keep the materials and all else of the file that the character came from. That is not overwritten",
        options={"SKIP_SAVE"},
    )
    animation_only: animation_only_option()
    fps: fps_option()
    events: events_option()

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if (original := _original_of(characters.require_rig())) and not self.properties.is_property_set(
            "into_original"
        ):
            self.into_original = True
            self.format = original.suffix[1:].upper().replace("GLTF", "GLB")
        elif characters.skins(characters.require_rig()) and not self.properties.is_property_set("format"):
            self.format = "GLB"
        self._clicked = True
        return super().invoke(context, event)

    def _fits_original(self, rig: Object, path: Path) -> bool:
        original = _original_of(rig)
        if original is None or is_written_anew(path, original):
            return False
        return asset_files.family(original) == asset_files.family(path)

    def draw(self, context: Context) -> None:
        column = self.layout.column()
        column.use_property_split = True
        column.use_property_decorate = False
        path, rig = Path(f"clip.{self.format}"), characters.rig_of(current.view_layer().objects.active)
        is_asset = kind(path) not in WRITERS
        applies = {"all_actions": is_asset, "animation_only": is_asset}
        applies["into_original"] = rig is not None and self._fits_original(rig, path)
        for name in ("format", "into_original", "all_actions", "all_selected", "animation_only", "fps", "events"):
            if applies.get(name, True):
                column.use_property_split = name in ("format", "fps")  # a checkbox's label needs the whole width
                column.prop(self, name)

    def run(self, context: Context) -> Told:
        path = Path(bpy.path.abspath(self.filepath))
        active = characters.require_rig()
        targets = _files_for_selected(path) if self.all_selected else {path: active}
        notes: list[Note] = []
        for target, rig in targets.items():
            is_click = getattr(self, "_clicked", False)  # then an option that the format hides does not count
            fits_original = not is_click or self._fits_original(rig, target)
            holds_many = not is_click or kind(target) not in WRITERS
            result = api.export_motion(
                target,
                rig,
                all_actions=self.all_actions and holds_many,
                into_original=self.into_original and fits_original,
                animation_only=self.animation_only,
                fps=typed(self.fps) or None,
                events=self.events,
            )
            notes += result.note_data
        names = ", ".join(target.name for target in targets)
        return [f"Wrote {names}.", *dict.fromkeys(notes)]


class MOTION_STYLE_FH_motion(FileHandler):
    bl_idname = "MOTION_STYLE_FH_motion"
    bl_label = "Motion Capture (Motion Style)"
    bl_import_operator = MOTION_STYLE_OT_import_motion.bl_idname
    bl_file_extensions = ";".join([*READERS, ".asf"])

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area and context.area.type in ("VIEW_3D", "OUTLINER"))


CLASSES = (MOTION_STYLE_OT_import_motion, MOTION_STYLE_OT_export_motion, MOTION_STYLE_FH_motion)
