"""A real Godot 4: the program that MOTION_STYLE_GODOT names, or else `godot`."""

import json
import os
import shutil
import subprocess
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from .outside import missing


def state_machine(file, clips, bones, root="root", rate=240):
    """For each clip in turn, the bones at each tick, (ticks, bones, 3), and the root motion that Godot read, (3,)."""
    program = os.environ.get("MOTION_STYLE_GODOT") or shutil.which("godot") or missing("Godot")
    project = file.with_name(f"{file.stem}_in_godot")
    project.mkdir()
    shutil.copy(file, project / "set.glb")
    shutil.copy(Path(__file__).with_name("play.gd"), project)
    (project / "project.godot").write_text("config_version=5\n")
    (project / "request.json").write_text(json.dumps({"clips": clips, "root": root, "rate": rate}))
    for words in (["--import"], ["-s", "play.gd"]):
        done = subprocess.run(
            [program, "--headless", "--path", project, *words], capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0 and "SCRIPT ERROR" not in done.stderr, done.stderr
    ticks = [tick for tick in json.loads((project / "played.json").read_text()) if tick["state"].isdigit()]
    states = [list(own) for _, own in groupby(ticks, lambda tick: tick["state"])]
    assert len(states) == len(clips)
    return [
        (
            np.array([[tick["bones"][bone] for bone in bones] for tick in own]),
            np.sum([tick["travel"] for tick in own], axis=0),
        )
        for own in states
    ]


def jumps(states):
    """How far any bone moves in the tick of each transition."""
    return [np.linalg.norm(b[0] - a[-1], axis=1).max() for (a, _), (b, _) in pairwise(states)]
