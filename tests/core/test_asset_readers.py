"""The glTF and FBX readers against other programs', and on damaged files."""

import copy
import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion_style.batch import jobs
from motion_style.batch.tasks import Input, Task
from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import asset_files
from motion_style.core.formats.fbx.tree import Tree
from motion_style.core.maths import quat
from motion_style.core.recipes.step import Step

from support import clips, documents, made_assets, outside
from support.terminal import apply

SHORT = clips.clip().take(slice(0, 13))
BETWEEN_KEYS = np.linspace(0.01, 0.39, 7)


def outcome(source, step="scale factor=0.5"):
    result = source.with_stem("result")
    result.unlink(missing_ok=True)
    done = jobs.perform(Task(Input(source, Corrections()), (Step.parse(step),), result, False, False))
    assert result.exists() != bool(done.error) and "Please report" not in done.error, done.error
    return done.error


def small_glb():
    made = made_assets.Glb()
    made.actor(SHORT)
    made.clip("Walk", SHORT)
    return made


def assert_as_in_ufbx(path, times):
    asset = asset_files.read(path)
    ours = asset.clips[0].poses(range(len(asset.names)), times)
    theirs = outside.ufbx(path, times)["takes"]["Take 1"]["poses"]
    theirs = np.stack([theirs[name] for name in asset.names], axis=1)
    assert ours.translations == pytest.approx(theirs[..., :3], abs=2e-3)
    assert quat.angle(ours.rotations, theirs[..., 3:]).max() < 1e-4


@pytest.mark.parametrize("seed", range(4))
def test_fbx_pivots_and_rotation_orders_are_read_and_written_as_ufbx_has_them(tmp_path, seed):
    random = np.random.default_rng(seed)

    def of_nodes(name):
        vectors = ("RotationPivot", "RotationOffset", "ScalingPivot", "ScalingOffset", "PreRotation", "PostRotation")
        chosen = {vector: random.uniform(-5, 5, 3) for vector in vectors}
        return chosen | {
            "RotationActive": 1,
            "RotationOrder": int(random.integers(6)),
            "Lcl_Scaling": [random.uniform(0.9, 1.1)] * 3,
        }

    source = made_assets.fbx(tmp_path / "in.fbx", SHORT, of_nodes=of_nodes)
    assert_as_in_ufbx(source, BETWEEN_KEYS)
    result = apply(source, tmp_path / "out.fbx", "--step", "emphasize keep_feet=false keep_body=false")
    assert_as_in_ufbx(result, BETWEEN_KEYS)
    meant = clips.run(asset_files.clip_in(source, None), "emphasize keep_feet=false keep_body=false")
    assert positions(asset_files.clip_in(result, None)) == pytest.approx(positions(meant), abs=1e-5)


@pytest.mark.parametrize("flags", [0x2, 0x408, 0x108, 0x2108, 0x6108, 0x1108])
def test_fbx_curves_are_read_between_their_keys_as_ufbx_has_them(tmp_path, flags):
    assert_as_in_ufbx(made_assets.fbx(tmp_path / "in.fbx", SHORT, flags=flags, every=4), BETWEEN_KEYS)


@pytest.mark.parametrize("kind", ["STEP", "LINEAR", "CUBICSPLINE"])
def test_gltf_tracks_and_scaled_nodes_are_read_as_three_js_has_them(tmp_path, kind):
    random, made = np.random.default_rng(3), made_assets.Glb()
    made.actor(SHORT, scale=[0.5] * 3, rotation=Rotation.from_euler("y", 40, degrees=True).as_quat().tolist())
    made.document["nodes"][made.named("UpperArm.L")]["scale"] = [-1.5, 1.5, 1.5]
    for name in SHORT.skeleton.names:
        turns = Rotation.from_rotvec(random.normal(0, 0.2, (3, 3))).as_quat()
        if kind == "CUBICSPLINE":
            turns = np.stack([random.normal(0, 0.3, (3, 4)), turns, random.normal(0, 0.3, (3, 4))], axis=1).reshape(
                9, 4
            )
        made.track("Keys", name, "rotation", [0, 0.2, 0.5], turns, kind)
    motion = asset_files.clip_in(source := made.save(tmp_path / "in.glb"), None)
    paths = outside.played(source, motion.times[:-1] + 1e-6)
    theirs = np.stack([paths[name] for name in motion.skeleton.names[1:]], axis=1)
    assert positions(motion)[:-1, 1:] / motion.setup.unit == pytest.approx(theirs, abs=1e-4)


def compress_tracks(document):
    view = document["bufferViews"][
        document["accessors"][document["animations"][0]["samplers"][0]["output"]]["bufferView"]
    ]
    view["extensions"] = {"EXT_meshopt_compression": {"buffer": 0, "byteLength": 4}}


FAULTS = {
    "compressed": compress_tracks,
    "is missing": lambda document: document["buffers"][0].update(uri="gone.bin"),
    "outside its folder": lambda document: document["buffers"][0].update(uri="../hero.bin"),
    "entry 999": lambda document: document["skins"][0]["joints"].append(999),
    "cycle": lambda document: document["nodes"][5].setdefault("children", []).append(0),
    "beyond": lambda document: document["accessors"][0].update(count=10**9),
    "only glTF 2": lambda document: document["asset"].update(version="1.0"),
}


@pytest.mark.parametrize("told", FAULTS)
def test_a_damaged_gltf_gets_its_sentence(tmp_path, told):
    document, buffer = documents.gltf(small_glb().save(tmp_path / "whole.glb"))
    FAULTS[told](document)
    (tmp_path / "hero.bin").write_bytes(buffer)
    (tmp_path / "inner").mkdir()
    assert told in outcome(documents.write_glb(tmp_path / "inner" / "in.glb", document, buffer))


def test_a_damaged_fbx_gets_its_sentence(tmp_path):
    source = made_assets.fbx(tmp_path / "in.fbx", SHORT)
    whole, tree = source.read_bytes(), Tree(source)
    models = [obj[0] for obj in tree.root.find("Objects").all("Model")]
    next(link for link in tree.root.find("Connections").children if link[1] == models[0])[2] = models[3]
    source.write_bytes(tree.to_bytes())
    assert "cycle" in outcome(source)
    source.write_bytes(whole[: len(whole) // 2])
    assert "cut off" in outcome(source)


def places(value):
    """Each container in a document with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("seed", range(3))
def test_any_change_to_a_gltf_document_gives_a_result_or_a_sentence(tmp_path, seed):
    random = np.random.default_rng(seed)
    whole, buffer = documents.gltf(small_glb().save(tmp_path / "whole.glb"))
    strange = [None, -1, 0, 3, 10**12, 0.5, float("nan"), "x", [], {}, [0], True]
    errors = []
    for _ in range(60):
        document = copy.deepcopy(whole)
        section = random.choice(list(document))
        found = [(document, section), *places(document[section])]
        container, key = found[random.integers(len(found))]
        if random.random() < 0.2:
            del container[key]
        else:
            container[key] = strange[random.integers(len(strange))]
        errors.append(outcome(documents.write_glb(tmp_path / "in.glb", json.loads(json.dumps(document)), buffer)))
    assert any(errors) and not all(errors)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("ending", ["glb", "fbx"])
def test_any_change_to_a_files_bytes_gives_a_result_or_a_sentence(tmp_path, ending, seed):
    random, source = np.random.default_rng(seed), tmp_path / f"in.{ending}"
    whole = (small_glb().save(source) if ending == "glb" else made_assets.fbx(source, SHORT)).read_bytes()
    errors = []
    for _ in range(50):
        data = np.frombuffer(whole, np.uint8).copy()
        data[random.integers(27, len(data), 2)] = random.integers(256, size=2)
        source.write_bytes(data.tobytes())
        errors.append(outcome(source))
    assert any(errors) and not all(errors)
