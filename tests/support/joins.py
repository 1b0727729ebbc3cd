"""Real clips for joining and judging."""

from dataclasses import replace

import numpy as np

from motion_style.core.analysis.dynamics import Dynamics
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files
from motion_style.core.maths import quat

PEAKS = {"04": (376, 584, 813), "10": (349, 610, 885, 1311, 1579, 1852, 2131)}


def kicks(data):
    """Each karate kick as a source of its own, from 0.85 s before its peak to 0.85 s after."""
    takes = {name: files.read(data / f"cmu/bvh-daz-karate/martial_{name}.bvh") for name in PEAKS}
    return [replace(takes[n], motion=takes[n].motion.take(slice(p - 102, p + 103))) for n in PEAKS for p in PEAKS[n]]


def pairs(count=30):
    """Of the ten kicks."""
    return [divmod(int(pick), 10) for pick in np.random.default_rng(0).choice(100, count, replace=False)]


def high_kicks(motion):
    """How often an ankle rises above the other knee, counted from positions alone."""
    at = positions(motion, [joint for leg in motion.skeleton.roles.legs for joint in leg.joints[1:]])[..., 2]
    return int((np.diff(((at[:, 1] > at[:, 2]) | (at[:, 3] > at[:, 0])).astype(int)) > 0).sum())


def walks(data):
    patterns = ("xia/*_01_*.bvh", "bandai-namco/*_walk_*.bvh", "forger-2013/*walk*.bvh")
    return [path for pattern in patterns for path in sorted(data.glob(pattern))]


def runs(data):
    patterns = ("xia/*_13_*.bvh", "bandai-namco/*_run_*.bvh", "forger-2013/k_run_fast*.bvh", "actions/*run-turn*.amc")
    others = ("cmu/asf-amc/02_03.amc", "cmu/bvh-iclone/002_03.bvh", "cmu/bvh-iclone/007_12.bvh")
    return [path for pattern in (*patterns, *others) for path in sorted(data.glob(pattern))]


def captures(data):
    folders = ("actions", "cmu", "xia", "bandai-namco")
    return [path for name in folders for path in sorted((data / name).rglob("*")) if path.suffix in (".amc", ".bvh")]


def with_cut(motion, share):
    """A quarter of a second taken out, and when."""
    at, gone = int(share * (len(motion) - 0.25 * motion.rate)), round(0.25 * motion.rate)
    return motion.take(np.r_[:at, at + gone : len(motion)]), at / motion.rate


def overtravelling(motion, factor=1.6):
    translations = np.array(motion.translations)
    translations[:, motion.skeleton.lineage(motion.skeleton.roles.hips), :2] *= factor
    return replace(motion, translations=translations)


def force_plate_error(data, folder):
    """RMS, in body weights, between our vertical force and the plates', with joints derived from the markers."""
    rows = [line.split("\t") for line in (data / "force-plate/gait2354/subject01_walk1.trc").read_text().splitlines()]
    names = [name for name in rows[3][2:] if name.strip()]
    table = (
        np.array([row[2 : 2 + 3 * len(names)] for row in rows[6:] if len(row) > 9], float).reshape(-1, len(names), 3)
        / 1000
    )

    def mean(*markers):
        return table[:, [names.index(marker) for marker in markers]].mean(axis=1)

    pelvis, collar = mean("R.ASIS", "L.ASIS", "V.Sacral"), mean("R.Acromium", "L.Acromium")
    joints = {
        "HipCenter": pelvis,
        "Spine": (2 * pelvis + collar) / 3,
        "ShoulderCenter": collar,
        "Head": mean("R.Temple", "L.Temple"),
    }
    for side, s in (("Left", "L."), ("Right", "R.")):
        hip = pelvis + 0.7 * (mean(s + "ASIS") - mean("R.ASIS", "L.ASIS")) - [0, 0.08, 0]
        ankle = (2 * mean(s + "Heel") + mean(s + "Midfoot.Sup") + mean(s + "Midfoot.Lat")) / 4 + [0, 0.02, 0]
        thigh, shank = (mean(*(s + part + end for end in (".Upper", ".Front", ".Rear"))) for part in ("Thigh", "Shank"))
        elbow, wrist = mean(s + "Elbow"), mean(s + "Wrist.Med", s + "Wrist.Lat")
        own = {"Shoulder": mean(s + "Acromium"), "Elbow": elbow, "Wrist": wrist, "Hand": wrist + 0.25 * (wrist - elbow)}
        own |= {
            "Hip": hip,
            "Knee": 0.35 * thigh + 0.65 * shank,
            "Ankle": ankle,
            "Foot": mean(s + "Toe.Lat", s + "Toe.Med"),
        }
        joints |= {name + side: path for name, path in own.items()}
    times, header = (
        np.arange(len(table)) / 60,
        ",".join(["Timestamp", *(name + axis for name in joints for axis in "XYZ")]),
    )
    np.savetxt(
        folder / "walk.csv", np.column_stack([1000 * times, *joints.values()]), "%.5f", ",", header=header, comments=""
    )
    motion = files.read(folder / "walk.csv").motion
    plates = np.loadtxt(data / "force-plate/gait2354/subject01_walk1_grf.mot", skiprows=7)
    measured = np.interp(motion.times, plates[:, 0], plates[:, 2] + plates[:, 8]) / (72.6 * 9.81)
    return float(np.sqrt(((Dynamics.of(motion).force[:, 2] - measured) ** 2).mean()))


def crossfade(a, b, seconds=0.4):
    """What an NLA blend does: the end of one over the start of the next, with the hips moved together."""
    count = round(seconds * a.rate)
    share, shift = np.linspace(0, 1, count)[:, None], np.zeros(b.translations.shape[1:])
    shift[0, :2] = (a.translations[-count // 2, 0] - b.translations[count // 2, 0])[:2]
    ends, starts = a.translations[-count:], b.translations + shift
    turns = [
        a.rotations[:-count],
        quat.slerp(a.rotations[-count:], b.rotations[:count], share),
        b.rotations[count:],
    ]
    offsets = [a.translations[:-count], ends + share[..., None] * (starts[:count] - ends), starts[count:]]
    long = a.take(np.zeros(len(a) + len(b) - count, int))
    return replace(long, rotations=quat.continuous(np.concatenate(turns)), translations=np.concatenate(offsets))
