"""Readers that share no code with the add-on: three.js, three-vrm, Khronos's glTF validator and ufbx."""

import atexit
import json
import os
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest

NODE = Path(__file__).with_name("node")


def missing(what):
    stop = pytest.fail if os.environ.get("MOTION_STYLE_REQUIRE_READERS") else pytest.skip
    stop(f"{what} is not installed: run make readers psychopy")


@cache
def _node():
    if not (NODE / "node_modules" / "three").is_dir():
        missing("three.js")
    process = subprocess.Popen(["node", NODE / "read.js"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(process.communicate)
    return process


def _ask(**request):
    print(json.dumps(request, default=str), file=_node().stdin, flush=True)
    answer = json.loads(_node().stdout.readline())
    assert "error" not in answer, answer["error"]
    return answer["result"]


def _z_up(points):
    return np.array(points)[..., [0, 2, 1]] * [1, -1, 1]


def played(file, times, clip=None, on=None):
    """Each node's path in three.js, (times, 3), Z up and in the file's unit. `on` is the file whose nodes move."""
    found = _ask(job="play", skeleton=on or file, file=file, clip=clip, times=list(times))
    return {name: _z_up(path) for name, path in found["nodes"].items()}


def duration(file, clip=None):
    return _ask(job="play", skeleton=file, file=file, clip=clip, times=[])["duration"]


def skin(file, times, clip=None):
    """All vertices as three.js draws them, (times, vertices, 3)."""
    return _z_up(_ask(job="play", skeleton=file, file=file, clip=clip, times=list(times), skin=True)["skin"])


def shape_keys(file, times):
    return _ask(job="play", skeleton=file, file=file, times=list(times))["shapeKeys"]


def vrma(file, times):
    """As pixiv's three-vrm reads it, Y up."""
    return _ask(job="vrma", file=file, times=list(times))


def errors(file):
    """How often the validator finds each."""
    return Counter(_ask(job="validate", file=file))


_UFBX = """
import json, os, sys, ufbx
scene = ufbx.load_file(sys.argv[1])
times = json.loads(sys.argv[2])

def local(anim, node, time):
    own = ufbx.evaluate_transform(anim, node, time)
    turn = own.rotation
    return [*(getattr(own.translation, axis) for axis in "xyz"), turn.w, turn.x, turn.y, turn.z]

def in_world(anim, time):
    kept.append(posed := ufbx.evaluate_scene(scene, anim, time))
    kept.extend(nodes := list(posed.nodes))
    matrices = {node.name: node.node_to_world for node in nodes}
    return {name: [[c.x, c.y, c.z] for c in (m.c0, m.c1, m.c2, m.c3)] for name, m in matrices.items()}

nodes, kept = list(scene.nodes), []
print(json.dumps({
    "fps": scene.settings.frames_per_second,
    "unit": scene.settings.unit_meters,
    "up": int(scene.settings.axes.up),
    "nodes": [node.name for node in nodes],
    "meshes": len(scene.meshes),
    "textures": [len(texture.content) for texture in scene.textures],
    "takes": {
        take.name: {
            "range": [take.time_begin, take.time_end],
            "matrices": [in_world(take.anim, time) for time in times],
            "poses": {node.name: [local(take.anim, node, time) for time in times] for node in nodes},
        }
        for take in scene.anim_stacks
    },
}), flush=True)
os._exit(0)
"""


def ufbx(file, times=()):
    """In a process of its own, since its Python binding may crash when it frees a scene."""
    done = subprocess.run([sys.executable, "-c", _UFBX, file, json.dumps(list(times))], capture_output=True, text=True)
    if "No module named 'ufbx'" in done.stderr:
        missing("ufbx")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
