"""No command writes over a file that it reads, and results arrive whole."""

import json
import os
import stat
from pathlib import Path

import pytest

from motion_style import cli
from motion_style.core.errors import MotionError
from motion_style.core.formats.disk import gltf_sides
from motion_style.core.formats.disk.writing import replacing

from support import clips
from support.terminal import tree

RECIPE = '{"version": 1, "steps": [{"effect": "retime", "speed": 2}]}'
STUDY = '[[conditions]]\nname = "a"\nclips = "walk.bvh"\n'


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clips.bvh(tmp_path / "walk.bvh", clips.clip().take(slice(0, 20)))
    return tmp_path


def gltf(buffer, image):
    return json.dumps({"buffers": [{"uri": buffer}], "images": [{"uri": image}, {"uri": "data:,"}]})


SITUATIONS = {
    "summary over the recipe": ({"r.json": RECIPE}, "apply walk.bvh -o a.bvh --recipe r.json --summary r.json"),
    "summary over the preset": (
        {"presets/Mine.json": RECIPE},
        "apply walk.bvh -o a.bvh --preset Mine --summary presets/Mine.json",
    ),
    "summary over a table in the folder": ({"take.csv": "Timestamp,HeadX"}, "apply . -o out --summary take.csv"),
    "summary over an array's map": (
        {"take.npy": "", "labels.csv": "", "take.map": Path("labels.csv")},
        "apply take.npy -o a.bvh --summary labels.csv",
    ),
    "summary over a recipe's reference": (
        {"r.json": '{"version": 1, "steps": [{"effect": "blend", "clips": "b.csv"}]}', "b.csv": "1"},
        "apply walk.bvh -o a.bvh --recipe r.json --summary b.csv",
    ),
    "result over a skeleton that is a link": (
        {"35_01.amc": "1", "a.bvh": "1", "35.asf": Path("a.bvh")},
        "apply 35_01.amc -o a.bvh",
    ),
    "result over an input's buffer": (
        {"in/a.gltf": gltf("../b.bin", "x.png"), "b.gltf": gltf("b.bin", "x.png"), "b.bin": "1"},
        "apply in/a.gltf -o b.gltf",
    ),
    "report over an input": ({"a.html": "mine"}, "inspect walk.bvh a.html --report a.html"),
    "render over a texture": (
        {"a.gltf": gltf("a.bin", "my%20skin.png"), "my skin.png": "1"},
        "render a.gltf -o my_skin.png",
    ),
    "frames over a texture": ({"a.gltf": gltf("a.bin", "s0012.png"), "s0012.png": "1"}, "render a.gltf -o s####.png"),
    "stimuli over the recipe": (
        {"s.toml": STUDY + 'recipe = "manifest.json"', "manifest.json": RECIPE},
        "stimuli s.toml -o . --no-videos",
    ),
    "stimuli over a clip": (
        {"s.toml": STUDY.replace("walk.bvh", "conditions.csv"), "conditions.csv": "1"},
        "stimuli s.toml -o . --no-videos",
    ),
    "tally over the responses": ({"r.csv": "1"}, "tally r.csv --study . -o R.CSV"),
    "tally over the manifest": ({"r.csv": "1", "manifest.json": "{}"}, "tally r.csv --study . -o manifest.json"),
    "export over a preset": ({"presets/Mine.json": RECIPE}, "presets export Child presets/Mine.json"),
}


@pytest.mark.parametrize("situation", SITUATIONS)
def test_a_file_that_is_read_is_not_written_over(home, capsys, situation):
    given, line = SITUATIONS[situation]
    for name, content in given.items():
        (home / name).parent.mkdir(exist_ok=True)
        if isinstance(content, Path):
            (home / name).symlink_to(content)
        else:
            (home / name).write_text(content)
    before = tree(home)
    assert cli.main([word.replace("my_", "my ") for word in line.split()]) == 2
    assert "would replace" in capsys.readouterr().err
    assert tree(home) == before


def test_the_demo_spares_its_inputs_texture(home, capsys):
    (home / "a.gltf").write_text(gltf("a.bin", "demo.png"))
    assert cli.main(["demo", "a.gltf", "-o", "."]) == 1
    assert "would replace a file that a.gltf needs" in capsys.readouterr().err


def test_an_earlier_summary_among_the_inputs_is_replaced_and_not_read(home):
    for _ in range(2):
        assert cli.main(["apply", ".", "-o", "out", "--summary", "summary.csv"]) == 0
    assert len((home / "summary.csv").read_text().splitlines()) == 2


def write_gltf(path, buffer, texture):
    with replacing(path) as scratch:
        scratch.write_text(gltf(f"{path.stem}.bin", "albedo.png"))
        scratch.with_suffix(".bin").write_text(buffer)
        scratch.with_name("albedo.png").write_text(texture)
        gltf_sides.make_way(scratch, path)


def test_side_files_replace_only_their_own_files_buffer(tmp_path):
    (tmp_path / "b.bin").write_text("somebody's")
    write_gltf(tmp_path / "a.gltf", "first a", "red")
    write_gltf(tmp_path / "b.gltf", "first b", "blue")
    write_gltf(tmp_path / "c.gltf", "first c", "red")
    (tmp_path / "copy.gltf").write_bytes((tmp_path / "c.gltf").read_bytes())
    write_gltf(tmp_path / "b.gltf", "second b", "blue")
    write_gltf(tmp_path / "c.gltf", "second c", "red")
    sides = {path.stem: [side.read_text() for side in gltf_sides.side_files(path)] for path in tmp_path.glob("*.gltf")}
    assert sides == {
        "a": ["first a", "red"],
        "b": ["second b", "blue"],
        "c": ["second c", "red"],
        "copy": ["first c", "red"],
    }
    assert (tmp_path / "b.bin").read_text() == "somebody's"
    assert len(list(tmp_path.glob("*.png"))) == 2 and len(list(tmp_path.glob("*.bin"))) == 5


def test_a_failed_write_leaves_nothing(tmp_path):
    (tmp_path / "old.bvh").write_text("old")
    for name in ("old.bvh", "new/deeper/a.bvh"):
        with pytest.raises(MotionError, match="No space left"), replacing(tmp_path / name) as scratch:
            scratch.write_text("half")
            scratch.with_name("side.png").write_text("whole")
            raise OSError(28, "full")
    assert tree(tmp_path) == {"old.bvh": b"old"}


def test_a_result_has_the_permissions_of_its_folder(home):
    shared = home / "shared"
    shared.mkdir()
    groups = [4321] if os.getuid() == 0 else os.getgroups()
    os.chown(shared, -1, groups[-1])
    shared.chmod(0o2775)
    umask = os.umask(0o002)
    try:
        assert cli.main(["apply", "walk.bvh", "-o", "shared/new/a.bvh"]) == 0
        with replacing(shared / "b.bvh") as scratch:
            assert scratch.is_relative_to(shared) and stat.S_IMODE(scratch.parent.stat().st_mode) & 0o777 == 0o775
    finally:
        os.umask(umask)
    written = (shared / "new/a.bvh").stat()
    assert (written.st_gid, stat.S_IMODE(written.st_mode)) == (groups[-1], 0o664)
