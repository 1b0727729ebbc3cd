"""The manual's examples, run as they are printed, on files that are made of the sample character.

test_how_tos.py runs the commands of some pages on real captures, and test_shot.py and test_files.py run the scripts.
"""

import json
import shlex
import tomllib
from itertools import pairwise
from pathlib import Path

import bpy
import pytest

from motion_style import api
from motion_style.core.formats import files

from support import clips, loose, made_assets, other_rigs, pinning, scenes
from support.manual_pages import ON_REAL_CAPTURES, blocks, shell_lines
from support.stored import read_csv, read_json
from support.terminal import printed, tree

WALK = clips.clip().take(slice(0, 76))
COMMANDS = [(page, line) for page, line in shell_lines("motion-style") if page not in ON_REAL_CAPTURES]
# What a study needs besides the part that an example shows.
CONDITIONS = """
[[conditions]]
name = "adult"
clips = "walks/*.bvh"

[[conditions]]
name = "made child"
clips = "walks/*.bvh"
steps = ["scale height=1.22"]
"""


def page_names(examples):
    return [page for page, _ in examples]


def at_a_railing():
    rig = scenes.rig_for(WALK)
    pinning.empty("Railing", (0.3, -1, 1))
    bpy.context.view_layer.objects.active = rig
    return rig


def make(path):
    """The input that an example names: a file by its ending, or a folder of clips."""
    kind = files.kind(path)
    if path.name == "fox.glb":
        made, haired = made_assets.Glb(), loose.with_hair(WALK)
        made.actor(haired)
        made.clip("Walk", haired)
        made.save(path)
    elif kind == ".glb":
        made_assets.hero().save(path)
    elif kind == ".fbx":
        printed("apply", made_assets.fbx(Path("rootless.fbx"), WALK), "-o", path, "--step", "root_motion add_root=true")
    elif kind == ".blend":
        api.export_motion(path, at_a_railing())
    elif kind == ".csv":
        printed("apply", clips.bvh(path.with_suffix(".bvh"), WALK.take(slice(0, 3))), "-o", path)
    elif path.name == "pointing.bvh":
        clips.bvh(path, other_rigs.with_fingers(WALK, ["Thumb", "Index", "Middle", "Ring", "Pinky"]))
    elif kind == ".bvh":
        clips.bvh(path, clips.clip("wave") if path.stem == "desk" else WALK)
    else:
        path.mkdir()
        make(path / "walk.fbx")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("page", "line"), COMMANDS, ids=page_names(COMMANDS))
def test_a_command(tmp_path, page, line):
    words = shlex.split(line, comments=True)[1:]
    for name in (words[1], *(name for flag, name in pairwise(words) if flag == "--character")):
        make(tmp_path / name)
    if words[0] == "review":
        printed("apply", words[1], "-o", words[2], "--preset", "Sad")
    if "set.obj" in line:
        api.add_sample_set()
        bpy.ops.wm.obj_export(filepath="set.obj")
    printed(*words)
    result = Path(words[words.index("-o") + 1])
    assert any(tree(result).values()) if result.is_dir() else result.stat().st_size


@pytest.mark.parametrize(("page", "code"), blocks("python"), ids=page_names(blocks("python")))
def test_a_script(page, code):
    rig = at_a_railing()
    before = scenes.snapshot(rig)
    # An installed extension is the same package under a longer name.
    code = code.replace("bl_ext.user_default.motion_style", "motion_style")
    if code.startswith("from ") and len(code.splitlines()) == 1:
        exec(code, imported := {})
        assert imported["api"] is api
    else:
        exec(code, {"api": api, "bpy": bpy, "rig": rig})
        assert scenes.snapshot(rig) != before


def test_each_recipe(tmp_path):
    recipes = [code for _, code in blocks("json") if "steps" in json.loads(code)]
    assert recipes
    for code in recipes:
        (tmp_path / "recipe.json").write_text(code)
        printed("apply", clips.bvh(tmp_path / "walk.bvh", WALK), "-o", "result.bvh", "--recipe", "recipe.json")
        assert Path("result.bvh").read_bytes() != Path("walk.bvh").read_bytes()


@pytest.mark.parametrize(("page", "code"), blocks("toml"), ids=page_names(blocks("toml")))
def test_a_part_of_a_study(tmp_path, page, code):
    clips.bvh(tmp_path / "walks" / "ann.bvh", WALK.take(slice(0, 20)))
    Path("study.toml").write_text(code + CONDITIONS)
    printed("stimuli", "study.toml", "-o", "study", "--no-videos")
    shown = tomllib.loads(code)
    built = {row["condition"] for row in read_csv(Path("study/conditions.csv"))}
    asked = {question["name"] for question in read_json(Path("study/manifest.json"))["questions"]}
    assert {condition["name"] for condition in shown.get("conditions", ())} <= built
    assert {question["name"] for question in shown.get("questions", ())} <= asked
    assert Path("study/pairs.csv").exists() == ("pairs" in shown)
