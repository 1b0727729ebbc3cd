"""A batch replaces only what a batch wrote, and keeps only what it would write again."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from motion_style.batch import planning, receipts
from motion_style.batch.tasks import Input, Task
from motion_style.core import version
from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.formats import files

from support import clips, made_assets, markers, terminal
from support.terminal import printed, tree

WALK = clips.clip().take(slice(0, 31))
OTHER = clips.styled(WALK, Spine=[15, 0, 0])
FASTER = ("--step", "retime speed=2")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b"):
        clips.bvh(tmp_path / "in" / f"{name}.bvh", WALK)
    return tmp_path


def done(*arguments):
    """The names of the results that were written, and not kept."""
    lines = printed("apply", *arguments).splitlines()
    return sorted(Path(line.removeprefix("Wrote ")).name for line in lines if line.startswith("Wrote "))


def assert_refused(home, name, *arguments):
    before = tree(home)
    complaint = printed("apply", *arguments, status=2)
    assert f"{Path(name)} is in the way" in complaint and "--overwrite" in complaint
    assert tree(home) == before


def edit(path):
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        file.write(b"\n")


def gltf(path):
    """A character with its buffer and a texture beside it."""
    made = made_assets.hero()
    made.add("images", {"uri": "skin.png"})
    path.parent.mkdir(exist_ok=True)
    Path("skin.png").write_bytes(b"a picture")
    return terminal.apply(made.save(Path("made.glb").absolute()), path)


@pytest.mark.parametrize("more", [(), ("--skip-existing",), ("--jobs", 2)])
def test_raw_takes_of_the_same_names_are_refused_until_they_may_be_overwritten(home, more):
    clips.bvh(home / "day2" / "b.bvh", OTHER)
    line = ("in", "-o", "day2", *FASTER, *more)
    assert_refused(home, "day2/b.bvh", *line)
    assert done(*line, "--overwrite") == ["a.bvh", "b.bvh"]
    assert files.read(home / "day2" / "b.bvh").motion.duration == pytest.approx(0.5)
    assert done("in", "-o", "day2", *more) == ["a.bvh", "b.bvh"]
    assert files.read(home / "day2" / "b.bvh").motion.duration == pytest.approx(1)


@pytest.mark.parametrize("was_written", [False, True])
@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("b.bvh", ()),
        ("b_2.bvh", ("--variations", 2)),
        ("b.events.json", ("--events",)),
        ("all.json", ("--events", "out/all.json")),
        ("summary.csv", ("--summary", "out/summary.csv")),
    ],
)
def test_any_file_that_it_did_not_write_or_that_was_edited_since_is_refused(home, name, more, was_written):
    line = ("in", "-o", "out", *more)
    if was_written:
        assert done(*line) == done(*line)
    edit(home / "out" / name)
    edited = (home / "out" / name).read_bytes()
    assert_refused(home, f"out/{name}", *line)
    assert done(*line, "--overwrite") == done(*line)
    assert (home / "out" / name).read_bytes() != edited


def test_one_result_that_is_copied_over_another_is_not_the_batchs(home):
    clips.bvh(home / "in" / "b.bvh", OTHER)
    done("in", "-o", "out")
    shutil.copy("out/a.bvh", "out/b.bvh")
    assert_refused(home, "out/b.bvh", "in", "-o", "out")


@pytest.mark.parametrize("was_written", [False, True])
def test_a_buffer_of_somebody_elses_is_refused(home, was_written):
    line = (gltf(home / "assets" / "hero.gltf"), "-o", "out")
    if was_written:
        done(*line)
    edit(home / "out" / "hero.bin")
    assert_refused(home, "out/hero.bin", *line)
    assert done(*line, "--overwrite") == done(*line, *FASTER) == ["hero.gltf"]


@pytest.mark.parametrize("receipt", [None, "{", "[]", "newer"])
def test_a_folder_without_receipts_that_can_be_read_needs_overwriting_once(home, receipt):
    line = (gltf(home / "assets" / "hero.gltf"), "-o", "out", "--skip-existing")
    done(*line)
    (path,) = (home / "out" / receipts.FOLDER).iterdir()
    newer = json.dumps(json.loads(path.read_text()) | {"version": receipts.VERSION + 1})
    path.unlink()
    if receipt:
        path.write_text(newer if receipt == "newer" else receipt)
    assert_refused(home, "out/hero.gltf", *line)
    assert done(*line, "--overwrite") == ["hero.gltf"]
    assert done(*line) == []


def test_overwriting_spares_what_the_run_reads(home):
    before = tree(home)
    assert "would replace an input" in printed("apply", "in", "-o", "in", "--overwrite", status=2)
    assert tree(home) == before


@pytest.mark.parametrize("jobs", [1, 2])
def test_only_results_of_the_same_input_are_kept(home, jobs):
    line = ("in", "-o", "out", *FASTER, "--skip-existing", "--jobs", jobs)
    assert done(*line) == ["a.bvh", "b.bvh"]
    (home / "in" / "a.bvh").touch()
    assert done(*line, "--summary", "out/summary.csv", "--events", "--overwrite") == []
    clips.bvh(home / "in" / "b.bvh", OTHER)
    assert done(*line) == ["b.bvh"]


@pytest.mark.parametrize(
    "other",
    [(), ("--step", "retime speed=3"), (*FASTER, "--step", "mirror"), (*FASTER, "--fps", 60), (*FASTER, "--rate", 60)],
)
def test_results_of_other_steps_or_options_are_done_again(other):
    done("in", "-o", "out", *FASTER)
    assert done("in", "-o", "out", *other, "--skip-existing") == ["a.bvh", "b.bvh"]
    assert done("in", "-o", "out", *other, "--skip-existing") == []


def test_results_of_another_release_are_done_again(monkeypatch):
    done("in", "-o", "out")
    monkeypatch.setattr(version, "NUMBER", "99.0.0")
    assert done("in", "-o", "out", "--skip-existing") == ["a.bvh", "b.bvh"]


@pytest.mark.parametrize("more", [("--step", "blend clips=other.bvh"), ("--character", "other.bvh")])
def test_results_are_done_again_when_a_reference_or_the_character_has_changed(home, more):
    line = ("in", "-o", "out", *more, "--skip-existing")
    clips.bvh(home / "other.bvh", WALK)
    assert (done(*line), done(*line)) == (["a.bvh", "b.bvh"], [])
    clips.bvh(home / "other.bvh", OTHER)
    assert done(*line) == ["a.bvh", "b.bvh"]


@pytest.mark.parametrize(("name", "more"), [("markers.map", ()), ("chosen.map", ("--map", "chosen.map"))])
def test_a_result_is_done_again_when_its_marker_map_has_changed(home, name, more):
    line = (markers.trc(home / "gait.trc", markers.glued(WALK)), "-o", "out", *more, "--skip-existing")
    (home / name).write_text("C7 = c7\n")
    assert (done(*line), done(*line)) == (["gait.bvh"], [])
    (home / name).write_text("C7 = -\n")
    assert done(*line) == ["gait.bvh"]


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (edit, "assets/hero.bin"),
        (edit, "assets/skin.png"),
        (Path.unlink, "out/hero.bin"),
        (Path.unlink, "out/skin.png"),
    ],
)
def test_a_result_is_done_again_when_a_side_file_has_changed_or_gone(home, change, name):
    line = (gltf(home / "assets" / "hero.gltf"), "-o", "out", "--skip-existing")
    assert (done(*line), done(*line)) == (["hero.gltf"], [])
    change(home / name)
    assert done(*line) == ["hero.gltf"]


def test_receipts_name_no_place_and_hold_after_everything_has_moved(home):
    def line(place):
        return place / "in", "-o", place / "out", "--step", f"blend clips={place / 'other.bvh'}", "--skip-existing"

    clips.bvh(home / "first" / "other.bvh", OTHER)
    (home / "in").rename(home / "first" / "in")
    done(*line(home / "first"))
    moved = (home / "first").rename(home / "second")
    assert done(*line(moved)) == []
    written = [path.read_text() for path in (moved / "out" / receipts.FOLDER).iterdir()]
    assert len(written) == 2 and not any("/" in text or "\\" in text for text in written)
    assert all(json.loads(text)["version"] == 1 for text in written)


def test_one_named_result_is_simply_replaced_and_leaves_nothing_beside_it(home):
    for name in ("mine.bvh", "mine.events.json", "summary.csv"):
        edit(home / "out" / name)
    done("in/a.bvh", "-o", "out/mine.bvh", "--events", "--summary", "out/summary.csv")
    assert sorted(tree(home / "out")) == ["mine.bvh", "mine.events.json", "summary.csv"]
    assert files.read(home / "out" / "mine.bvh").motion.duration == pytest.approx(1)


def test_one_named_result_is_kept_only_if_it_is_of_the_same_steps(home):
    line = ("in/a.bvh", "-o", "mine.bvh", "--skip-existing")
    assert [done(*line), done(*line), done(*line, *FASTER)] == [["mine.bvh"], [], ["mine.bvh"]]
    edit(home / "mine.bvh")
    assert_refused(home, "mine.bvh", *line, *FASTER)


def test_a_summary_that_is_named_outside_the_folder_is_simply_replaced(home):
    edit(home / "summary.csv")
    done("in", "-o", "out", "--summary", "summary.csv")
    assert len((home / "summary.csv").read_text().splitlines()) == 3
    assert not (home / receipts.FOLDER).exists()


def test_a_file_that_turns_up_during_the_batch_is_spared(home):
    tasks = [
        Task(Input(home / "in" / name, Corrections()), (), home / "out" / name, False, False, recorded=True)
        for name in ("a.bvh", "b.bvh")
    ]
    with closing(planning.run(tasks, 0, None)) as running:
        next(running)
        (home / "out" / "b.bvh").write_text("mine")
        _, outcome = next(running)
    assert "is in the way" in outcome.error and (home / "out" / "b.bvh").read_text() == "mine"


DIE_AT_A_RENAME = """
import itertools
renames, replace = itertools.count(1), os.replace
os.replace = lambda *paths: os._exit(9) if next(renames) == {} else replace(*paths)
"""


@pytest.mark.parametrize("was_written", [False, True])
@pytest.mark.parametrize("rename", range(1, 6))
def test_a_run_that_dies_between_any_two_of_its_files_can_be_finished(home, rename, was_written):
    """Those are the receipt, the buffer, the result, and the receipt again. Before them comes the texture."""
    source = gltf(home / "assets" / "hero.gltf")
    wanted = terminal.apply(source, home / "wanted" / "hero.gltf", *FASTER).with_suffix(".bin").read_bytes()
    if was_written:
        done(source, "-o", "out")
    line = (source, "-o", "out", *FASTER, "--skip-existing")
    status, _ = terminal.run("apply", *line, first=DIE_AT_A_RENAME.format(rename))
    assert status == (0 if was_written and rename == 5 else 9)
    done(*line)
    (buffer,) = json.loads((home / "out" / "hero.gltf").read_text())["buffers"]
    assert (home / "out" / buffer["uri"]).read_bytes() == wanted
    assert done(*line) == []
