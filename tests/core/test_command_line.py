import json

import pytest

from motion_style import cli
from motion_style.core.formats import files

from support import clips


@pytest.fixture
def walk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return clips.bvh(tmp_path / "walk.bvh")


def test_bvh_is_scaled_without_loading_blender(walk, python):
    code = "import sys; from motion_style.cli import main; sys.exit(main(sys.argv[1:]) or 'bpy' in sys.modules)"
    assert python("-c", code, "apply", walk, "-o", "child.bvh", "--step", "scale height=1.22").returncode == 0
    assert files.read(walk.with_name("child.bvh")).motion.skeleton.stature == pytest.approx(1.22, abs=0.001)


def test_missing_blender_is_explained(walk, python):
    code = "import sys; sys.modules['bpy'] = None; from motion_style.cli import main; sys.exit(main(sys.argv[1:]))"
    done = python("-c", code, "apply", walk, "-o", "walk.glb")
    assert (done.returncode, "This needs Blender" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_steps_and_recipes_run_in_the_order_given(walk):
    walk.with_name("r.json").write_text('{"version": 1, "steps": [{"effect": "trim", "end": 2}]}')
    assert cli.main(["apply", "walk.bvh", "-o", "a.bvh", "--recipe", "r.json", "--step", "retime speed=2"]) == 0
    assert files.read(walk.with_name("a.bvh")).motion.duration == 1


def test_one_broken_input_does_not_stop_the_rest(walk, capsys):
    walk.with_name("broken.bvh").write_text("HIERARCHY")
    assert cli.main(["apply", "broken.bvh", "missing.bvh", "walk.bvh", "-o", "out"]) == 1
    assert [path.name for path in walk.with_name("out").glob("*.bvh")] == ["walk.bvh"]
    assert [line.split(":")[1] for line in capsys.readouterr().err.splitlines()] == [" broken.bvh", " missing.bvh"]


@pytest.mark.parametrize(
    "line",
    [
        "",
        "apply walk.bvh",
        "apply walk.bvh -o walk.bvh",
        "apply walk.bvh -o .",
        "apply walk.bvh other/walk.bvh -o out",
        "apply walk.bvh b.bvh -o out.bvh",
        "apply walk.bvh -o a.docx",
        "apply walk.bvh -o a.bvh --step shrink",
        "apply walk.bvh -o a.bvh --recipe none.json",
        "apply walk.bvh -o a.bvh --rate 0",
        "inspect walk.bvh --role nose=Head",
        "render walk.bvh -o a.gif",
    ],
)
def test_wrong_usage_exits_with_2_and_writes_nothing(walk, capsys, line):
    before = walk.read_bytes()
    assert cli.main(line.split()) == 2
    assert capsys.readouterr().err
    assert (list(walk.parent.iterdir()), walk.read_bytes()) == ([walk], before)


def test_inspect_gives_an_object_for_one_input_and_a_list_for_several(walk, capsys):
    cli.main(["inspect", "walk.bvh", "--json"])
    one = json.loads(capsys.readouterr().out)
    assert (one["frames"], one["rate"], one["unit"], one["roles"]["left_foot"]) == (133, 30, "cm", "Foot.L")
    cli.main(["inspect", "walk.bvh", "walk.bvh", "--json"])
    assert json.loads(capsys.readouterr().out) == [one, one]


def test_text_output(walk, capsys):
    assert cli.main(["effects"]) == cli.main(["inspect", "walk.bvh", "--height", "1.6"]) == 0
    printed = capsys.readouterr().out
    assert "height=1.22" in printed
    assert "1.6 m" in printed


def test_a_step_that_changes_nothing_says_so(walk, capsys):
    assert cli.main(["apply", "walk.bvh", "-o", "a.bvh", "--step", "retime speed=1"]) == 0
    assert "Nothing changed in the step Retime." in capsys.readouterr().out
