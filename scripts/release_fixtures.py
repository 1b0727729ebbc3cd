"""Make the files that pin a release: what its users have saved, and what it measured in them.

Usage: release_fixtures.py RELEASE_CHECKOUT FOLDER

Run it with the oldest supported bpy, so that every Blender opens the files. The checkout's folder must be called
motion_style. Everything is made from the sample character. A release's fixtures are made once and never again.
"""

import contextlib
import json
import os
import re
import sys
import tempfile
from pathlib import Path

release, folder = (Path(argument).resolve() for argument in sys.argv[1:])
temporary = tempfile.TemporaryDirectory()
scratch = Path(temporary.name)
os.environ["BLENDER_USER_RESOURCES"] = str(scratch)
os.environ["MOTION_STYLE_PRESETS"] = str(folder / "presets")
sys.path[:0] = [str(release.parent), str(Path(__file__).resolve().parents[1] / "tests")]

import motion_style  # noqa: E402, I001
from fixtures import effects, files, scenes, staging  # noqa: E402


def write_json(path, data):
    """Indented, but with each innermost list or table on one line."""
    text = json.dumps(data, indent=1)
    text = re.sub(r"\[[^\[\]{}]*\]|\{[^\[\]{}]*\}", lambda found: re.sub(r"\n *", " ", found[0]), text)
    path.write_text(text + "\n")


def main():
    assert Path(motion_style.__file__).parent == release, f"Python found {motion_style.__file__} instead"
    folder.mkdir(parents=True)
    expected = {}
    for name, found in scenes.each():
        staging.save(folder / name, scratch, release)
        expected[name] = found
    with contextlib.chdir(folder):
        expected |= files.make(scratch)
        write_json(folder / "effects.json", effects.results(scratch))
    write_json(folder / "expected.json", expected)


motion_style.register()
try:
    main()
finally:
    motion_style.unregister()
