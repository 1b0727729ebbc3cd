"""Grades of untouched captures, and of faulty results against an independent judge.

Usage: quality.py [FOLDER], where the folder is what `tools/gauntlet.py --keep` made with an older, faulty version.
"""

import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import DATA

from motion_style.core.analysis.quality import GRADES, Judge
from motion_style.core.formats import files

from looks import compare
from support import joins

# Each metric, and the measures of looks.py for the same fault.
OUTSIDE_VIEW = {
    "self_intersection": ("arm inside the body, cm", "shin inside the other, cm"),
    "joint_limits": ("knee backwards, °", "elbow backwards, °"),
    "contact_slide": ("holding hand slides, cm/s",),
}


def grade(findings, name):
    return findings[name].grade if name in findings else 0


def untouched():
    runs = [files.read(path).motion for path in joins.runs(DATA)]
    print("runs:", Counter(GRADES[Judge()(run).verdict] for run in runs))
    for factor in (0.7, 1.25):
        skates = [Judge()(joins.overtravelling(run, factor)).findings["foot_skate"].grade for run in runs]
        print(f"  travel × {factor}:", Counter(GRADES[skate] for skate in skates))
    captures = [Judge().findings(files.read(path).motion, OUTSIDE_VIEW) for path in joins.captures(DATA)]
    for name in OUTSIDE_VIEW:
        print(f"captures, {name}:", Counter(GRADES[grade(findings, name)] for findings in captures))


def faulty(folder):
    results = Counter()
    flagged = Counter()
    for source in sorted(folder.glob("source/*.bvh")):
        judges = {"alone": Judge(), "with its source": Judge([files.read(source).motion])}
        for path in set(folder.glob(f"*/{source.name}")) - {source}:
            outside = compare(source, path)
            result = files.read(path).motion
            for way, judge in judges.items():
                findings = judge.findings(result)
                for name, measures in OUTSIDE_VIEW.items():
                    kind = name, way, "faulty" if any(outside[measure][2] for measure in measures) else "clean"
                    results[kind] += 1
                    flagged[kind] += grade(findings, name) > 0
    for kind in sorted(results):
        print(f"{', '.join(kind)} by looks.py: {flagged[kind]} of {results[kind]} not good")


def seconds_to_check(path):
    clip = files.read(path).motion.performance()
    long = clip.take(np.arange(10_000) % len(clip))
    times = []
    for _ in range(3):
        start = time.process_time()
        Judge()(replace(long))  # a copy, of which nothing is remembered
        times.append(time.process_time() - start)
    return min(times)


untouched()
for name in ("cmu/bvh-daz-karate/martial_10.bvh", "bandai-namco/dataset-1_run_normal_001.bvh"):
    print(f"10,000 frames of {name}: {seconds_to_check(DATA / name):.2f} s")
for given in sys.argv[1:]:
    faulty(Path(given))
