"""Which files the core edits where they lie, and opening them."""

from pathlib import Path

from ..anatomy.recognition import Corrections
from ..clip.motion import Motion
from ..errors import UsageError
from .assets.asset import Asset
from .assets.character import Character
from .disk import gltf_sides
from .fbx import tree
from .files import check_readable, kind, naming
from .gltf.asset import Gltf


def family(path: Path) -> str | None:
    """A document can be saved under any ending of its own family."""
    return "glTF" if kind(path) in gltf_sides.KINDS else "FBX" if kind(path) == ".fbx" else None


def is_asset(path: Path) -> bool:
    """Only Blender reads an FBX that is text, or older than version 7."""
    check_readable(path)
    return tree.is_readable(path) if family(path) == "FBX" else family(path) is not None


def read(path: Path) -> Asset:
    with naming(path):
        if family(path) != "FBX":
            return Gltf(path)
        from .fbx.asset import Fbx  # only then, so that a command on a glTF file starts quickly

        return Fbx(path)


def outside_files(path: Path) -> list[Path]:
    """The buffers and textures that an asset names. Any other file has none."""
    if family(path) == "glTF":
        return gltf_sides.side_files(path)
    if family(path) == "FBX" and tree.is_readable(path):
        from .fbx.asset import texture_files

        return texture_files(path)
    return []


def character_in(path: Path, known: Corrections, rig: str | None = None, action: str | None = None) -> Character:
    with naming(path):
        return Character(read(path), known, rig, action)


def clip_in(path: Path, action: str | None, known: Corrections | None = None) -> Motion:
    """The one of that name, or the first. A character without any stands in its pose."""
    character = character_in(path, known or Corrections(), action=action)
    with naming(path):
        return character.motion(next(iter(character.chosen(*filter(None, [action]))), None))


def check_source(output: Path, source: Path) -> None:
    """A VRM needs a humanoid map and a licence, which only another one has."""
    if kind(output) == ".vrm" != kind(source):
        raise UsageError(
            "Only a .vrm file can be written as one. End the output in .glb, or in .vrma for the clip alone."
        )
