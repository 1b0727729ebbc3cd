"""What all operators share: refusals become reports, and disabled buttons say why."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from bpy.props import BoolProperty, FloatProperty
from bpy.types import Context, Object, Operator, UILayout

from ..bridge.data import current, selection
from ..bridge.data.results import Result
from ..bridge.rig import characters
from ..core.errors import MotionError, ReplayError, system_failures
from ..core.formats.files import READABLE
from ..core.notes import Kind, Note, texts
from . import status

Told: TypeAlias = Iterable[Note | str]  # plain text is news that stays on show
HIDDEN: Any = {"HIDDEN", "SKIP_SAVE"}
MOTION_FILES = ";".join(f"*{ending}" for ending in READABLE)  # the file browser's filter


class Base(Operator):
    bl_options = {"REGISTER", "UNDO"}
    # Raises MotionError if the operator cannot work on this rig. None if it needs no rig.
    requires: ClassVar[Callable[[Object], Any] | None] = None

    if TYPE_CHECKING:
        layout: UILayout  # never None while drawing

    @classmethod
    def poll(cls, context: Context) -> bool:
        try:
            if cls.requires:
                cls.requires(characters.require_rig())
        except MotionError as error:
            cls.poll_message_set(str(error))
            return False
        return True

    def run(self, context: Context) -> Told | None:
        """Do the work, and return what to tell the user."""
        raise NotImplementedError

    def execute(self, context: Context) -> set[Any]:
        try:
            with system_failures():
                notes = list(self.run(context) or ())
        except MotionError as error:
            self.report({"ERROR"}, str(error))
            if isinstance(error, ReplayError):  # it stays on show, beside the buttons that it names
                status.refuse(str(error))
            return {"CANCELLED"}
        return self.finish(notes)

    def choose_file(self) -> set[Any]:
        current.window_manager().fileselect_add(self)
        return {"RUNNING_MODAL"}

    def choose_by_search(self) -> set[Any]:
        """Among the items of `bl_property`."""
        current.window_manager().invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def finish(self, told: Told) -> set[Any]:
        notes = [own if isinstance(own, Note) else Note.assumed(own) for own in told]
        if notes:
            warnings = [note for note in notes if note.kind is Kind.WARNING]  # first, since the status bar is short
            self.report({"WARNING" if warnings else "INFO"}, " ".join(texts(warnings + notes)))
        status.announce(characters.rig_of(current.view_layer().objects.active), notes)
        current.redraw()
        return {"FINISHED"}


def selected(result: Result, before: Object) -> Told:
    """Its notes. If the result is on another character, that becomes the active one."""
    if result.rig != before and result.rig.name in current.view_layer().objects:
        selection.leave_mode()
        selection.select_only([result.rig])
    return result.note_data


def any_rig(rig: Object) -> None:
    """For operators that need a rig and nothing more."""


def animation_only_option() -> Any:
    tip = "Leave out the meshes, as an engine's clip files do"
    return BoolProperty(name="Animation Only", description=tip, options={"SKIP_SAVE"})


def fps_option() -> Any:
    tip = "The frames a second of the result. Zero keeps the rate"
    return FloatProperty(name="Rate (fps)", description=tip, min=0, soft_max=120, options={"SKIP_SAVE"})


def events_option() -> Any:
    tip = "Write the footsteps and other contacts beside the result, as JSON"
    return BoolProperty(name="Footstep Events", description=tip, options={"SKIP_SAVE"})


def fit_range_option(options: Any, default: bool = False) -> Any:
    return BoolProperty(
        name="Set Scene Range", description="Have the scene's range follow the clip", default=default, options=options
    )


def typed(value: float) -> float:
    """The number that the user meant by a 32-bit property: 1.22, not 1.2200000286."""
    return float(f"{value:.7g}")
