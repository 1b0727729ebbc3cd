"""Looking at one file from the command line: its clip, a render, the demo, and a study's videos."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.clip.motion import Motion
from ..core.errors import MotionError, UsageError
from ..core.formats import files
from ..core.formats.disk import frame_names, writing
from ..core.formats.disk.overwriting import Guard
from ..core.formats.source import Source
from ..core.recipes import asset_run
from ..core.recipes.step import Step
from ..core.study.building import Encoder
from ..core.study.dots import Display, Dots
from . import in_blender, opening, quiet
from .tasks import Input

DEMO_SECONDS = 5.0
_DEMO_VIDEO_SIZE = (640, 360)  # pixels
_DEMO_PICTURE_SIZE = (960, 540)
_HAND_IN_HAND = 3.5  # seconds


@dataclass(frozen=True)
class View:
    look: str
    size: tuple[int, int]
    time: float | None
    trails: bool
    compare: bool


def _read_asset(given: Input) -> tuple[Motion, dict[str, object]]:
    character = given.character()
    clip = next(iter(character.chosen(*given.actions)), None)
    motion, names = character.motion(clip), asset_run.named_clips(character)
    return motion, {
        "rig": character.rig.name,
        "rigs": [rig.name for rig in character.rigs],
        "action": next((name for name, own in names.items() if own is clip), None),
        "actions": list(names),
        "notes": opening.reading_notes(Source(motion)),
    }


def read(given: Input) -> tuple[Motion, dict[str, object]]:
    """The input's clip, and what `inspect` says of the file itself."""
    with files.naming(given.path):
        if given.is_asset:
            return _read_asset(given)
        if given.is_capture:
            source = files.read(given.path, given.known)
            return source.motion, {"notes": opening.reading_notes(source)}
        with quiet.blender():
            from ..bridge.convert import reading
            from ..bridge.rig import characters
            from . import headless

            rig, notes = in_blender.first_clip(given)
            take = reading.read(rig)
            action = take.track.action.name if take.track else None
            actions = [track.action.name for track in characters.clips(rig)]
            return take.motion, {
                "rig": rig.name,
                "rigs": headless.rig_names(),
                "action": action,
                "actions": actions,
                "notes": notes,
            }


def render(given: Input, steps: Sequence[Step], output: Path, view: View) -> list[str]:
    files.check_readable(given.path)
    writing.check_place(output)
    with files.naming(given.path), quiet.blender():
        from .. import api

        rig, notes = in_blender.first_clip(given, steps, frame_names.at_stake(output))
        if view.compare and api.steps(rig)["steps"]:
            api.compare(rig=rig)
        api.render(output.absolute(), rig, look=view.look, size=view.size, time=view.time, trails=view.trails)
        return notes


def demo(given: Input | None, folder: Path) -> list[Path]:
    paths = [folder / f"demo.{ending}" for ending in ("blend", "mp4", "png")]
    if given:
        files.check_readable(given.path)
    guard = Guard([given.path] if given else [])
    for path in paths:
        try:
            guard.claim(path)
        except UsageError as error:  # the user chose no name, so it is the input that fails
            raise MotionError(str(error)) from None
        writing.check_place(path)
    with files.naming(given.path if given else Path("The sample")), quiet.blender():
        _write_demo(given, *(path.absolute() for path in paths))
    return paths


def _write_shot(blend: Path, video: Path, picture: Path) -> None:
    from .. import api
    from ..bridge.preview import rendering
    from . import demo_shot, headless

    headless.start()
    rigs, set_objects = demo_shot.make()
    api.export_motion(blend, rigs[0])
    rendering.render(rigs, picture, "manikin", _DEMO_PICTURE_SIZE, _HAND_IN_HAND, False, set_objects)
    rendering.render(rigs, video, "manikin", _DEMO_VIDEO_SIZE, None, False, set_objects)


def _write_demo(given: Input | None, blend: Path, video: Path, picture: Path) -> None:
    from .. import api
    from ..bridge.io import importing

    if given is None:
        _write_shot(blend, video, picture)
        return
    rig, _ = in_blender.first_clip(given, (), [blend, video, picture])
    importing.fit_timeline(rig)
    api.apply("child" if api.inspect(rig)["humanoid"] else "scale", rig)
    before = api.compare(rig=rig)
    api.export_motion(blend, rig)
    for character in filter(None, (rig, before)):
        api.apply("trim", character, end=DEMO_SECONDS)
    api.render(picture, rig)
    api.render(video, rig, size=_DEMO_VIDEO_SIZE)


def video_encoder() -> tuple[Encoder, dict[str, str]]:
    """A quiet encoder, and the versions of what it uses."""
    with quiet.blender():
        from ..bridge.preview import video

    def encode(path: Path, dots: Dots, display: Display) -> None:
        with quiet.blender():
            video.encode(path.absolute(), dots, display)

    return encode, video.PROGRAMS
