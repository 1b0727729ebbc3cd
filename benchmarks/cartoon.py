"""Cartoon on real hits, Snappy's speeds, and Follow-Through's accuracy and cost."""

import time
from dataclasses import replace

import numpy as np
from common import DATA

from motion_style.core.analysis.hits import find_hits
from motion_style.core.clip import timing
from motion_style.core.clip.kinematics import paths, positions
from motion_style.core.effects.cartoon import follow_through
from motion_style.core.formats import files
from motion_style.core.maths.vectors import angle_between, length, unit
from motion_style.core.recipes import presets, runner

from support import acts, clips, loose

HITS = {
    "Xia punches": ("xia/*_18_*", False),
    "Bandai Namco punches": ("bandai-namco/*punch*", False),
    "CMU 17_10, boxing": ("props/17_10*", False),
    "Xia kicks": ("xia/*_22_*", True),
    "Bandai Namco kicks": ("bandai-namco/*kick*", True),
    "CMU karate and football": ("cmu/bvh*/*[l0]_0[14].bvh", True),
}
OTHERS = "cmu/bvh/02_01.bvh", "cmu/asf-amc/02_04.amc", "bandai-namco/*bye_normal*", "xia/neutral_18*", "xia/neutral_22*"


def takes(pattern):
    return [files.read(path).motion.performance() for path in sorted(DATA.glob(pattern))]


def during(motion, start, end):
    return slice(max(round(start * motion.rate), 0), round(end * motion.rate) + 1)


def gains(source, edit, hit):
    """Degrees off the limb's line at its end, and cm further back and further out along that line."""
    result, (root, _, end), (new_root, _, new_end) = (
        edit.motion,
        *(paths(own, hit.limb.joints) for own in (source, edit.motion)),
    )
    line, (rear, peak) = unit(end - root)[hit.peak], np.array([hit.rear, hit.peak]) / source.rate
    new_rear, new_peak = edit.time_map(np.array([rear, peak])) if edit.time_map else (rear, peak)
    landing = during(result, new_peak - 0.15, new_peak + 0.15)
    furthest = landing.start + (new_end[landing] @ line).argmax()
    back = (end[during(source, rear - 0.3, peak)] @ line).min() - (
        new_end[during(result, new_rear - 0.3, new_peak)] @ line
    ).min()
    out = new_end[furthest] @ line - (end[during(source, peak - 0.15, peak + 0.15)] @ line).max()
    return np.degrees(angle_between((new_end - new_root)[furthest], line)), 100 * back, 100 * out


def styled(motion, preset):
    return runner.run(presets.find(preset).steps, motion, {}).edit


print("| | Hits | Off the line, ° | Further back, cm | Further out, cm | as median (worst)")
for label, (pattern, is_kick) in HITS.items():
    found = []
    for take in takes(pattern):
        edit = styled(take, "Cartoon")
        found += [gains(take, edit, hit) for hit in find_hits(take) if hit.is_kick == is_kick]
    worst = [np.max(found, axis=0)[0], *np.min(found, axis=0)[1:]]
    cells = [f"{usual:.0f} ({most:.0f})" for usual, most in zip(np.median(found, axis=0), worst, strict=True)]
    print(f"| {label} | {len(found)} |", " | ".join(cells), "|")

for pattern in OTHERS:
    (take,) = takes(pattern)
    limbs = take.skeleton.roles.arms + take.skeleton.roles.legs

    def speeds(motion, limbs=limbs):
        lines = positions(motion, [limb.end for limb in limbs]) - positions(motion, [limb.upper for limb in limbs])
        return length(np.diff(lines, axis=0)) * motion.rate

    was, now = speeds(take), speeds(styled(take, "Snappy").motion)
    limb = np.argmax(was.max(axis=0)[: 4 if "22" in pattern else 2])
    still = " to ".join(f"{(own[:, limb] < 0.15 * was[:, limb].max()).mean():.0%}" for own in (was, now))
    print(f"Snappy on {pattern}: top speed × {now[:, limb].max() / was[:, limb].max():.1f}, still {still}")

for links in (1, 3, 6):
    clip = loose.with_hair(loose.swaying(), links)
    wanted = loose.pendulum(links, 0.4, clip.times)
    off = np.abs(loose.angles(clips.edit(clip, "follow_through stiffness=0 damping=0").motion) - wanted).max()
    print(f"A rope of {links} links, which swings by {np.abs(wanted).max():.0f}°, is within {off:.1f}°")
slow, fast = (loose.angles(acts.after(loose.with_hair(loose.swaying(rate)), "follow_through")) for rate in (24, 120))
print(f"24 against 120 fps: {np.abs(slow - fast[::5]).max():.2f}°")

usual = loose.angles(clips.edit(clip, "follow_through amount=2").motion)
follow_through._RATE, rate = 1920, follow_through._RATE
fine = loose.angles(clips.edit(clip, "follow_through amount=2").motion)
follow_through._RATE = rate
print(f"Springs: a swing of {np.abs(fine).max():.0f}° against 1,920 steps a second: {np.abs(usual - fine).max():.2f}°")

boxing = timing.at_rate(takes("props/17_10*")[0], 30).take(slice(0, 300))
caped = loose.with_cape(
    runner.run_alone(presets.steps_of("retarget", {"character": "c"})[0], boxing, {"c": clips.clip()}).motion
)
for name, steps in (("follow_through", presets.steps_of("follow_through", {})), ("Sad", presets.find("Sad").steps)):
    seconds = []
    for _ in range(5):
        began = time.process_time()
        runner.run(steps, replace(caped), {})
        seconds.append(time.process_time() - began)
    print(f"{name} on 300 frames with 30 loose bones: {min(seconds):.2f} s")
