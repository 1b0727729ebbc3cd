"""The commands in the manual's how-tos, run as they are printed, on real captures."""

import json
import shlex
import shutil

import pytest

from motion_style.core.formats import files

from support import styles
from support.manual_pages import PLAIN_HOW_TOS, shell_lines

GIVEN = {
    "gait.c3d": "markers-and-points/motion-analysis-helen-hayes_dec-int.c3d",
    "walk.bvh": "cmu/bvh/02_01.bvh",
    "plain.bvh": "xia/neutral_01_000.bvh",
    "sad.bvh": "xia/depressed_01_000.bvh",
    "proud.bvh": "xia/proud_01_000.bvh",
    "kick.bvh": "xia/neutral_22_000.bvh",
    "wave.bvh": "bandai-namco/dataset-1_bye_normal_001.bvh",
    "model.bvh": "bandai-namco/dataset-1_bye_happy_001.bvh",
    "Soldier.glb": "rigs/threejs/Soldier.glb",
    "Hero.glb": "rigs/threejs/Soldier.glb",
    "clips/Jog.fbx": "rigs/mixamo/Jog.fbx",
    "clips/Soldier.glb": "rigs/threejs/Soldier.glb",
}


@pytest.fixture
def follow(data, checkout, tmp_path, python):
    pytest.importorskip("bpy")
    (tmp_path / "clips").mkdir()
    for name, source in GIVEN.items():
        shutil.copy(data / source, tmp_path / name)
    (tmp_path / "kinder-gator").symlink_to(data / "kinder-gator")
    (tmp_path / "examples").symlink_to(checkout / "examples")

    def run(page, only="", more=()):
        lines = [line for own, line in shell_lines("motion-style") if own == page and line.split()[1].startswith(only)]
        assert lines
        for line in lines:
            done = python("-m", "motion_style", *shlex.split(line)[1:], *more)
            assert done.returncode == 0, f"{line}: {done.stderr}"
        return done.stdout

    return run


@pytest.mark.parametrize("page", PLAIN_HOW_TOS)
def test_a_pages_commands_run(follow, page):
    assert follow(page)


def test_a_walk_is_made_sadder(follow, tmp_path):
    follow("presets.md")
    plain, sadder, learnt = (
        styles.traits(files.read(tmp_path / f"{name}.bvh").motion) for name in ("walk", "sadder", "gloomy")
    )
    assert 2 < (sadder - plain)[0] < 8 < (learnt - plain)[0] and 0.9 < sadder[3] / plain[3] < 0.97


def test_a_folder_becomes_a_childs_move_set(follow, tmp_path, python):
    follow("batches.md")
    assert len((tmp_path / "child/summary.csv").read_text().splitlines()) == 1 + 5
    for found in json.loads(
        python("-m", "motion_style", "inspect", "child/Jog.glb", "child/Soldier.glb", "--json").stdout
    ):
        assert found["loops"] and not any("original" in name for name in found["actions"])


def test_dongs_design_is_built_and_tallied(follow, tmp_path):
    follow("studies.md", "stimuli", ["--no-videos"])
    lists = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("study/lists/*.json"))]
    assert len(list(tmp_path.glob("study/dots/*"))) == 96 and [len(trials) for trials in lists] == [72] * 4
    rows = [f"{viewer},{trial['stimulus']},child,4" for viewer, trials in enumerate(lists) for trial in trials]
    (tmp_path / "responses.csv").write_text("\n".join(["participant,stimulus,answer,confidence", *rows]))
    assert follow("studies.md", "tally").split("\n\n")[0].count("100.0%") == 4 * 7
