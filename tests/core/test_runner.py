"""Running steps in memory: composing their edits, and keeping their results."""

from dataclasses import replace

import numpy as np
import pytest

from motion_style.core.clip.timing import TimeMap, chained
from motion_style.core.notes import Kind
from motion_style.core.recipes import runner, staged
from motion_style.core.recipes.memory import Memory
from motion_style.core.recipes.step import Step

from support import clips

WALK = clips.clip().take(slice(0, 61))
FIVE = ["trim start=0.2", "scale", "posture lean=5", "retime speed=0.8", "emphasize"]


def steps(*texts):
    return [Step.parse(text) for text in texts]


def time_map(source, result, cuts=False):
    return TimeMap(np.array(source, float), np.array(result, float), cuts)


@pytest.fixture
def effects_run(monkeypatch):
    names, real = [], staged.run_step

    def counted(step, *arguments):
        names.append(step.effect.name)
        return real(step, *arguments)

    monkeypatch.setattr(staged, "run_step", counted)
    return names


@pytest.mark.parametrize("seed", range(5))
def test_chained_time_maps_do_what_the_two_do_in_turn(seed):
    random = np.random.default_rng(seed)
    first, second = (TimeMap(*np.cumsum(random.uniform(0.1, 1, (2, 6)), axis=1)) for _ in range(2))
    moments = np.linspace(first.source[0], first.source[-1], 50)
    assert chained(first, second)(moments) == pytest.approx(second(first(moments)))


def test_two_cuts_keep_what_both_keep():
    both = chained(time_map([1, 5], [0, 8], cuts=True), time_map([2, 20], [0, 18], cuts=True))
    assert (both.source.tolist(), both.result.tolist(), both.cuts) == ([2, 5], [0, 6], True)


def test_a_cut_that_keeps_only_added_frames_keeps_an_instant_of_the_source():
    both = chained(time_map([0, 1], [0, 1], cuts=True), time_map([3, 4], [0, 1], cuts=True))
    assert both.cuts and both.source == pytest.approx([1, 1], abs=1e-5)


def test_a_run_is_one_edit_of_its_source():
    run = runner.run(steps("trim start=0.5 end=1.5", "scale factor=0.25", "retime speed=0.25"), WALK, {})
    assert (run.edit.scale, run.edit.same_poses, run.rebuilt.any()) == (0.25, True, False)
    assert run.edit.time_map(np.array([0.5, 1.0, 1.5])) == pytest.approx([0, 1, 2], abs=0.07)


def test_each_channel_has_the_tolerance_of_the_last_step_that_changed_it():
    texts = "denoise cutoff=1 part=arms tolerance=2", "denoise cutoff=1 part=left_arm tolerance=1", "retime speed=2"
    run = runner.run(steps(*texts), WALK, {})
    joints = [WALK.skeleton.index(name) for name in ("Forearm.L", "Forearm.R", "Shin.L")]
    assert run.rebuilt[joints, 1].tolist() == [True, True, False]
    assert run.tolerances[joints, 1].tolist() == [1, 2, 0]


def test_a_step_that_changes_nothing_says_so_but_two_that_cancel_do_not():
    assert [note.kind for note in runner.run(steps("emphasize strength=0"), WALK, {}).notes()] == [Kind.UNCHANGED]
    there_and_back = runner.run(steps("retime speed=2", "retime duration=2"), WALK, {})
    assert there_and_back.edit.time_map is None and not there_and_back.changed_nothing()


def test_changing_a_step_repeats_only_what_follows_it_and_gives_the_same(effects_run):
    memory, changed = Memory(), steps(*FIVE[:3], "retime speed=0.7", FIVE[4])
    runner.run(steps(*FIVE), WALK, {}, memory)
    effects_run.clear()
    read_again = replace(WALK, translations=WALK.translations + 1e-7)
    kept = runner.run(changed, read_again, {}, memory)
    assert effects_run == ["retime", "emphasize"]
    afresh = runner.run(changed, WALK, {})
    assert np.array_equal(kept.motion.rotations, afresh.motion.rotations) and kept.notes() == afresh.notes()


@pytest.mark.parametrize(
    "changed",
    [
        clips.styled(WALK, Head=[0.01, 0, 0]),
        replace(WALK, rate=31),
        WALK.with_setup(floor=0.01),
        replace(WALK, contacts=np.zeros((len(WALK), 2, 2), bool)),
        replace(WALK, touches=np.zeros((len(WALK), 9), bool)),
    ],
)
def test_another_source_or_reference_is_run_afresh(effects_run, changed):
    memory, recipe = Memory(), steps("retime speed=2", "overlay source=other")
    runner.run(recipe, WALK, {"other": WALK}, memory)
    runner.run(recipe, WALK, {"other": changed}, memory)
    runner.run(recipe, changed, {"other": WALK}, memory)
    assert effects_run == ["retime", "overlay", "overlay", "retime", "overlay"]


def test_the_memory_keeps_to_its_budget_and_drops_the_oldest(effects_run):
    roomy = Memory()
    runner.run(steps(*FIVE), WALK, {}, roomy)
    memory = Memory(budget=roomy.size * 0.6)
    runner.run(steps(*FIVE), WALK, {}, memory)
    assert 0 < memory.size <= memory.budget
    effects_run.clear()
    runner.run(steps(*FIVE[:4], "denoise"), WALK, {}, memory)
    runner.run(steps(FIVE[0]), WALK, {}, memory)
    assert effects_run == ["denoise", "trim"]
