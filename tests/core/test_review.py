"""The review page, in Chromium."""

import numpy as np
import pytest

from support import acts, clips, made_assets, move_set, outside, viewers
from support.terminal import apply, printed

HOSTILE = "</script><img src=x onerror=alert(1)>"


def test_the_page_works_offline_and_lists_the_worst_first(tmp_path):
    before = {name: move_set.motions()[name] for name in ("Idle", "Attack", "Walk")} | {HOSTILE: acts.one_off_walk()}
    after = before | {
        "Attack": acts.turned(before["Attack"], "Spine", acts.LEFT, 30 * acts.ramp(before["Attack"], 0, 1))
    }
    after[HOSTILE] = acts.with_travel(before[HOSTILE], 1.5)
    source, result = move_set.glb(tmp_path / "before.glb", before), move_set.glb(tmp_path / "after.glb", after)
    printed("review", source, result, "-o", tmp_path / "page.html")
    seen = viewers.review(tmp_path / "page.html")
    assert seen["errors"] == [] and seen["requests"] == [(tmp_path / "page.html").as_uri()]
    assert seen["notes"] == "Of 3 pairs of clips that met, 2 still do."
    shown = {clip["name"]: clip for clip in seen["clips"]}
    assert list(shown)[-1] == "Walk" and not shown["Walk"]["faults"]
    assert "cm from Idle" in shown["Attack"]["faults"][0] and shown["Attack"]["frameOfFault"] == "Frame 36 of 36"
    assert any("skat" in text.lower() or "slid" in text.lower() for text in shown[HOSTILE]["faults"])
    speeds = [float(text.split()[-2]) for text in shown[HOSTILE]["captions"]]
    assert speeds[1] == pytest.approx(1.5 * speeds[0], rel=0.02)
    assert all(clip["blue"] > 100 for clip in seen["clips"])
    for file, joints in zip((source, result), shown["Attack"]["joints"], strict=True):
        hand = made_assets.y_up(outside.played(file, [0.6], "Attack")["Hand.R"][0])
        assert np.linalg.norm(joints - hand, axis=1).min() < 0.001


def test_a_batch_of_captures_is_shown_as_bones(tmp_path):
    for name in ("walk", "wave"):
        clips.bvh(tmp_path / "in" / f"{name}.bvh", clips.clip(name).take(slice(0, 45)))
    apply(tmp_path / "in", tmp_path / "out", "--preset", "Child", "--review", tmp_path / "page.html")
    seen = viewers.review(tmp_path / "page.html")
    assert seen["errors"] == [] and sorted(clip["name"] for clip in seen["clips"]) == ["walk", "wave"]
    assert all(clip["blue"] > 500 for clip in seen["clips"])


@pytest.mark.parametrize(("page", "status", "message"), [("page.txt", 2, ".html"), ("page.html", 1, "has a source")])
def test_what_cannot_be_reviewed_says_why(tmp_path, page, status, message):
    source = move_set.glb(tmp_path / "before.glb", ["Idle", "Bow"])
    result = move_set.glb(tmp_path / "after.glb", ["Nod", "Walk"])
    assert message in printed("review", source, result, "-o", tmp_path / page, status=status)
    assert not (tmp_path / page).exists()
