"""The command line's work on one file. Blender is loaded only for what the core cannot do."""

import ctypes
import importlib
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.analysis.summary import Row, table_row
from ..core.anatomy.recognition import Corrections, assumptions
from ..core.clip.motion import Motion
from ..core.errors import MotionError, UsageError
from ..core.formats import files
from ..core.formats.source import Source
from ..core.notes import texts
from ..core.recipes import runner
from ..core.recipes.step import Step, split_reference
from ..core.study.building import Encoder
from ..core.study.dots import Display, Dots

DEMO_SECONDS = 5.0


@dataclass(frozen=True)
class Input:
    path: Path
    known: Corrections
    rig: str | None = None
    action: str | None = None
    bake: bool = False

    @property
    def needs_blender(self) -> bool:
        files.check_readable(self.path)
        return files.kind(self.path) not in files.READERS


@dataclass(frozen=True)
class Task:
    given: Input
    steps: tuple[Step, ...]
    output: Path
    skip_existing: bool
    measure: bool  # for a summary
    into: str = "in_place"


@dataclass(frozen=True)
class Outcome:
    notes: Sequence[str] = ()
    rows: Sequence[Row] = ()
    skipped: bool = False
    error: str = ""
    wrong_usage: bool = False


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    with suppress(OSError, TypeError, AttributeError):
        ctypes.CDLL(None).fflush(None)


@contextmanager
def _blender() -> Iterator[None]:
    """Load Blender, and keep its chatter out of our output."""
    _flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    with open(os.devnull, "w") as nowhere:
        for stream in kept:
            os.dup2(nowhere.fileno(), stream)
    try:
        try:
            importlib.import_module("bpy")
        except ModuleNotFoundError:
            raise MotionError(
                "This needs Blender. In Motion Style's folder run: pip install '.[blender]' (Python 3.11 or 3.13), "
                "or use: blender --command motion_style."
            ) from None
        except ImportError as error:
            raise MotionError(
                f"Blender cannot start ({error}). Install that system library; the README lists them."
            ) from None
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        _flush()
        for stream, copy in kept.items():
            os.dup2(copy, stream)
            os.close(copy)


def _open(given: Input) -> tuple[Any, list[Any], list[str]]:
    """The input's character in an emptied Blender, its chosen actions, and notes."""
    from .. import api
    from . import headless

    if given.needs_blender:
        rig, notes, known = headless.open_file(given.path.absolute(), given.rig), list[str](), given.known
        api.correct_rig(rig, roles=known.roles, height=known.height, floor=known.floor, rate=known.rate)
        clips = headless.choose_clips(rig, given.action)
        if given.bake:
            rig = headless.baked(rig, clips[:1])
            clips = headless.choose_clips(rig, None)[:1]
        return rig, clips, notes
    source = files.read(given.path, given.known)
    rig = headless.open_source(source, given.path.stem, given.known)
    return rig, headless.choose_clips(rig, None), texts([*source.notes, *assumptions(source.motion)])


def _is_capture(name: str) -> bool:
    return files.kind(Path(name)) in files.READERS


def source_named(name: str) -> Source:
    if _is_capture(name):
        return files.read_reference(name)
    files.check_readable(Path(split_reference(name)[0]))
    with _blender():
        from ..bridge.io import references
        from . import headless

        headless.start()
        return Source(references.load(name))


def _edit(
    rig: Any, clips: list[Any], steps: Sequence[Step], rows: list[Row] | None = None, into: str = "in_place"
) -> tuple[Any, list[str]]:
    """The character that has the result, and notes. Each result is measured into `rows`."""
    from ..bridge.convert import reading
    from ..bridge.edit import destinations, move_sets
    from ..bridge.rig import characters

    if not clips:
        characters.require_track(rig)
    in_place, notes, changed = [step.in_place() for step in steps], list[str](), rig
    for track in move_sets.each_playing(rig, clips, clips[0] if into == "in_place" else None):
        name = f"{track.action.name}: " * (len(clips) > 1)
        if len(clips) > 1 and move_sets.is_a_pose(track):
            notes.append(f"{name}A single pose, left as it is.")
        elif steps:
            try:
                result = destinations.apply(rig, in_place, into, "Styled")
            except MotionError as error:
                raise type(error)(f"{name}{error}" + " Choose one action with --action." * bool(name)) from None
            changed = result.rig
            notes += [name + note for note in move_sets.own_notes(result.notes)]
        if rows is not None:
            rows.append(table_row(track.action.name, reading.read(changed).motion))
    return changed, notes


def _apply(
    given: Input, steps: Sequence[Step], output: Path | None, rows: list[Row] | None, into: str = "in_place"
) -> list[str]:
    # A .blend result is edited inside Blender, so that it can be restored there.
    # So is a clip that goes onto a character, so that the character's mesh comes along.
    skinned = any(step.retargets and not _is_capture(step.settings.character) for step in steps)
    if not given.needs_blender and not (output and files.kind(output) == ".blend") and not skinned:
        source = runner.run_on_file(files.read(given.path, given.known), steps, source_named)
        if rows is not None:
            rows.append(table_row("", source.motion))
        if output and files.kind(output) in files.WRITERS:
            files.write(output, source)
        elif output:
            with _blender():
                from ..bridge.io import exporting
                from . import headless

                exporting.export_file(headless.open_source(source, given.path.stem, given.known), output.absolute())
        return texts(source.notes)
    with _blender():
        from ..bridge.history import body_copies
        from ..bridge.io import exporting, importing

        rig, clips, notes = _open(given)
        holds_one = (
            (output and files.kind(output) in files.WRITERS)
            or into != "in_place"
            or any(step.retargets for step in steps)
        )
        if holds_one and len(clips) > 1:
            notes.append(f"Of {len(clips)} actions this is '{clips[0].action.name}'. Choose another with --action.")
            clips = clips[:1]
        rig, told = _edit(rig, clips, steps, rows, into)
        body_copies.tidy()
        if files.kind(given.path) != ".blend":
            importing.fit_timeline(rig)
        if output:
            exporting.export_file(rig, output.absolute(), every_action=len(clips) > 1)
        return list(dict.fromkeys(notes + told))


def perform(task: Task) -> Outcome:
    rows, skipped = list[Row]() if task.measure else None, task.skip_existing and task.output.is_file()
    try:
        with files.naming(task.output if skipped else task.given.path):
            if skipped and task.measure:
                _apply(Input(task.output, Corrections()), (), None, rows)
            notes = [] if skipped else _apply(task.given, task.steps, task.output, rows, task.into)
    except MotionError as error:
        return Outcome(error=str(error), wrong_usage=isinstance(error, UsageError))
    except Exception as error:  # a fault of ours must not cost the rest of the batch
        return Outcome(error=f"{task.given.path.name}: Motion Style failed on it ({error!r}). Please report this.")
    return Outcome(notes, rows or [], skipped)


def video_encoder() -> tuple[Encoder, dict[str, str]]:
    """A quiet encoder, and the versions of what it uses."""
    with _blender():
        from ..bridge.preview import video

    def encode(path: Path, dots: Dots, display: Display) -> None:
        with _blender():
            video.encode(path.absolute(), dots, display)

    return encode, video.PROGRAMS


def read(given: Input) -> tuple[Motion, dict[str, Any]]:
    """The input's clip, and what `inspect` says of the file itself."""
    with files.naming(given.path):
        if not given.needs_blender:
            source = files.read(given.path, given.known)
            return source.motion, {"notes": texts([*source.notes, *assumptions(source.motion)])}
        with _blender():
            from ..bridge.convert import reading
            from ..bridge.rig import characters

            rig, clips, notes = _open(given)
            if clips:
                _edit(rig, clips[:1], [])
            take, actions = reading.read(rig), [track.action.name for track in characters.clips(rig)]
            action = take.track.action.name if take.track else None
            return take.motion, {"rig": rig.name, "action": action, "actions": actions, "notes": notes}


def clip_named(name: str) -> Motion:
    return source_named(name).motion


def render(given: Input, steps: Sequence[Step], output: Path, compare: bool, view: dict[str, Any]) -> list[str]:
    files.check_readable(given.path)
    with files.naming(given.path), _blender():
        from .. import api

        rig, clips, notes = _open(given)
        if clips or steps:
            rig, told = _edit(rig, clips[:1], steps)
            notes += told
        if compare and api.steps(rig)["steps"]:
            api.compare(rig=rig)
        api.render(output.absolute(), rig, **view)
        return list(dict.fromkeys(notes))


def demo(given: Input | None, folder: Path) -> list[Path]:
    blend, video, picture = paths = [folder / f"demo.{ending}" for ending in ("blend", "mp4", "png")]
    if given:
        files.check_readable(given.path)
        if given.path.resolve() == blend.resolve():
            raise MotionError(f"Writing {blend} would replace the input. Choose another folder.")
    with files.naming(given.path if given else Path("The sample")), _blender():
        from .. import api
        from ..bridge.io import importing
        from . import headless

        if given:
            rig, clips, _ = _open(given)
            _edit(rig, clips[:1], [])
        else:
            headless.start()
            rig = api.add_sample("jump")
        importing.fit_timeline(rig)
        api.apply("child" if api.inspect(rig)["humanoid"] else "scale", rig)
        before = api.compare(rig=rig)
        api.export_motion(blend.absolute(), rig)
        for character in filter(None, (rig, before)):
            api.apply("trim", character, end=DEMO_SECONDS)
        api.render(picture.absolute(), rig, time=None if given else 1.05)
        api.render(video.absolute(), rig, size=(640, 360))
    return paths
