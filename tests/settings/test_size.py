"""Scale, Retarget and Make Child. What a child's manner is made of is in test_child_manner.py."""

from dataclasses import replace

import numpy as np
import pytest

from support import acts, geometry, other_rigs
from support.acts import after, beckoning, sample, standing, walk
from support.covering import covers
from support.geometry import LEFT

ADULT_HEIGHT = 1.75


@covers("scale", "height", "mode=character")
@pytest.mark.parametrize("height", [1, 3])
def test_height_resizes_the_body_and_leaves_gravity_as_it_was(height):
    result = after(walk(), f"scale height={height} mode=character")
    factor = height / ADULT_HEIGHT
    assert geometry.height(result) == pytest.approx(height, rel=0.01)
    assert geometry.travel(result) == pytest.approx(factor * geometry.travel(walk()), rel=0.01)
    assert result.duration == pytest.approx(np.sqrt(factor) * walk().duration, rel=0.02)


@covers("scale", "factor")
def test_factor_multiplies_lengths_and_wins_over_the_height():
    result = after(walk(), "scale factor=2 height=1")
    assert geometry.leg_length(result) == pytest.approx(2 * geometry.leg_length(walk()))


@covers("scale", "actor_height")
@covers("child", "actor_height")
@pytest.mark.parametrize("step", ["scale", "child manner=0"])
def test_a_taller_actors_clip_is_sped_up_more(step):
    usual = after(walk(), step)
    from_tall_actor = after(walk(), f"{step} actor_height=2.5")
    assert from_tall_actor.duration / usual.duration == pytest.approx(np.sqrt(ADULT_HEIGHT / 2.5), rel=0.03)
    assert geometry.height(from_tall_actor) == pytest.approx(geometry.height(usual), rel=0.01)


@covers("scale", "mode=timing")
@covers("child", "mode=timing")
@pytest.mark.parametrize("step", ["scale", "child manner=0"])
def test_timing_mode_fits_the_pace_and_leaves_the_body(step):
    result = after(walk(), f"{step} mode=timing")
    assert geometry.leg_length(result) == pytest.approx(geometry.leg_length(walk()))
    assert result.duration == pytest.approx(np.sqrt(1.21 / ADULT_HEIGHT) * walk().duration, rel=0.02)


def long_shinned_character():
    """Its legs differ in proportion, so the same angles would not keep its feet in place."""
    still = standing(1)
    rest = np.array(still.skeleton.rest_translations)
    for side in "LR":
        rest[still.skeleton.index(f"Shin.{side}"), 2] = -0.25
        rest[still.skeleton.index(f"Foot.{side}"), 2] = -0.59
    skeleton = replace(still.skeleton, rest_translations=rest)
    return replace(still, skeleton=skeleton, translations=np.tile(rest, (len(still), 1, 1)))


@covers("retarget", "character")
def test_the_character_does_the_clip_at_its_own_size():
    result = after(walk(), "retarget character=giant", giant=standing(1).resized(2))
    assert geometry.leg_length(result) == pytest.approx(2 * geometry.leg_length(walk()))
    assert geometry.travel(result) == pytest.approx(2 * geometry.travel(walk()), rel=0.02)
    assert geometry.arm_swing(result) == pytest.approx(geometry.arm_swing(walk()), abs=1)


@covers("retarget", "keep_feet")
def test_retargeting_keeps_feet_planted_unless_told_not_to():
    character = long_shinned_character()
    kept = after(walk(), "retarget character=other keep_feet=true", other=character)
    loose = after(walk(), "retarget character=other keep_feet=false", other=character)
    assert geometry.slide(kept) < 0.4 * geometry.slide(loose)


@covers("retarget", "facing=character", "facing=clip")
@pytest.mark.parametrize(("facing", "y"), [("character", 1), ("clip", -1)])
def test_the_result_faces_as_the_character_or_as_the_clip(facing, y):
    result = after(walk(), f"retarget character=other facing={facing}", other=other_rigs.facing_back(standing(1)))
    assert y * geometry.at(result, "Hips")[-1, 1] > 1


@covers("retarget", "place=clip", "place=character")
@pytest.mark.parametrize(("place", "away"), [("clip", 3), ("character", 0)])
def test_the_result_starts_where_the_clip_does_or_where_the_character_stands(place, away):
    result = after(acts.moved(walk(), geometry.LEFT, 3), f"retarget character=other place={place}", other=standing(1))
    assert geometry.norm(geometry.at(result, "Hips")[0, :2]) == pytest.approx(away, abs=0.05)
    assert geometry.travel(result) == pytest.approx(geometry.travel(walk()), rel=0.02)


@covers("child", "age", "mode=character")
@pytest.mark.parametrize(("age", "median_height"), [(3, 0.956), (7, 1.213), (12, 1.5)])
def test_age_sets_the_height(age, median_height):
    result = after(walk(), f"child age={age} manner=0 mode=character")
    assert geometry.height(result) == pytest.approx(median_height, rel=0.01)


def legs_share_of_height(motion):
    return geometry.leg_length(motion) / geometry.height(motion)


def heads_share_of_height(motion):
    return 1 - geometry.at(motion.at_rest(), "Head")[0, 2] / geometry.height(motion)


@covers("child", "age")
def test_the_younger_child_has_shorter_legs_and_more_of_the_manner():
    young, old = (after(beckoning(), f"child age={age}") for age in (4, 14))
    assert legs_share_of_height(young) < 0.95 * legs_share_of_height(old)
    assert geometry.lean(young).std() > 2 * geometry.lean(old).std()


@covers("child", "sex=any", "sex=female", "sex=male")
@pytest.mark.parametrize(("sex", "median_height"), [("female", 1.629), ("any", 1.69), ("male", 1.752)])
def test_sex_chooses_the_median_height(sex, median_height):
    result = after(walk(), f"child age=17 sex={sex} manner=0")
    assert geometry.height(result) == pytest.approx(median_height, abs=0.01)


@covers("child", "proportions")
def test_proportions_give_a_larger_head_and_shorter_legs():
    none, half, full = (after(walk(), f"child proportions={share} manner=0") for share in (0, 0.5, 1))
    assert legs_share_of_height(none) == pytest.approx(legs_share_of_height(walk()))
    assert legs_share_of_height(none) > legs_share_of_height(half) > legs_share_of_height(full)
    assert heads_share_of_height(none) < heads_share_of_height(half) < heads_share_of_height(full)


@covers("child", "amount")
def test_amount_goes_part_of_the_way_in_everything():
    half, full = (after(beckoning(), f"child amount={amount}") for amount in (0.5, 1))
    assert geometry.height(full) + 0.2 < geometry.height(half) < ADULT_HEIGHT - 0.2
    assert full.duration < half.duration < beckoning().duration
    assert legs_share_of_height(full) < legs_share_of_height(half) < legs_share_of_height(beckoning())
    assert 0 < geometry.lean(half).std() < 0.7 * geometry.lean(full).std()


@covers("child", "manner")
def test_manner_draws_the_whole_body_into_a_gesture():
    none, some, much = (after(beckoning(), f"child manner={manner}") for manner in (0, 1, 2))
    for measure in (lambda motion: geometry.lean(motion).std(), geometry.bounce):
        assert measure(none) < 1e-6
        assert measure(much) > 1.4 * measure(some) > 0


@covers("child", "sway")
def test_sway_makes_the_trunk_join_in():
    little, much = (after(beckoning(), f"child sway={sway} unevenness=0") for sway in (0.5, 2))
    assert geometry.lean(much).std() > 3 * geometry.lean(little).std()


@covers("child", "bounce")
def test_bounce_makes_the_hips_rise_and_dip():
    little, much = (after(beckoning(), f"child bounce={bounce}") for bounce in (0.5, 2))
    assert geometry.bounce(much) > 2 * geometry.bounce(little)


@covers("child", "quickness")
def test_quickness_shortens_the_arms_moves():
    def seconds_on_the_way(quickness):
        result = after(beckoning(), f"child quickness={quickness} looseness=0 unevenness=0")
        swing = geometry.arm_swing(result)
        return np.count_nonzero((swing > 15) & (swing < 45)) / result.rate

    assert seconds_on_the_way(2) < 0.8 * seconds_on_the_way(0)


@covers("child", "stride")
def test_stride_lengthens_the_steps_for_the_legs():
    def legs_travelled(stride):
        result = after(walk(), f"child stride={stride}")
        return geometry.travel(result) / geometry.leg_length(result)

    assert legs_travelled(0) == pytest.approx(geometry.travel(walk()) / geometry.leg_length(walk()), rel=0.02)
    assert legs_travelled(1) > 1.1 * legs_travelled(0)
    assert legs_travelled(2) > 1.08 * legs_travelled(1)


@covers("child", "looseness")
def test_looseness_swings_arms_and_head_beyond_their_mark():
    nodding = acts.turned(beckoning(), "Head", LEFT, 3 * acts.sine(beckoning(), 1))
    tight, loose = (after(nodding, f"child looseness={looseness} sway=0 unevenness=0") for looseness in (0, 2))
    assert geometry.arm_swing(loose).max() > geometry.arm_swing(tight).max() + 10
    assert geometry.head_pitch(loose).std() > 1.5 * geometry.head_pitch(tight).std()


@covers("child", "unevenness")
def test_unevenness_makes_one_stride_differ_from_the_next():
    def difference_between_strides(unevenness):
        swing = geometry.arm_swing(after(sample("walk"), f"child unevenness={unevenness}"))
        return swing[:-1].reshape(4, -1).std(axis=0).mean()

    assert difference_between_strides(0) < 0.3 * difference_between_strides(1)
    assert difference_between_strides(2) > 1.5 * difference_between_strides(1)


@covers("child", "seed")
def test_another_seed_gives_another_unevenness_and_nothing_else():
    def difference_between_seeds(settings):
        return geometry.distance(*(after(beckoning(), f"child seed={seed} {settings}") for seed in (1, 2)))

    assert difference_between_seeds("unevenness=1") > 0.01
    assert difference_between_seeds("unevenness=0") < 1e-9


@covers("child", "cyclic=auto", "cyclic=yes", "cyclic=no")
def test_a_child_keeps_closed_what_is_or_is_called_a_loop():
    def gap(motion, cyclic):
        heads = geometry.line(after(motion, f"child cyclic={cyclic}"), "Toe.L", "Head")
        return geometry.norm(heads[-1] - heads[0])

    loop = acts.turned(acts.standing(3), "Chest", geometry.LEFT, 2 * acts.sine(acts.standing(3), 1))
    rough = acts.turned(loop, "Hand.L", geometry.LEFT, np.linspace(0, 40, len(loop)))
    assert max(gap(loop, "auto"), gap(rough, "yes")) < 0.001
    assert min(gap(loop, "no"), gap(rough, "auto")) > 0.005
