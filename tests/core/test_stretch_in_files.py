"""Squash and stretch within what each format allows, as other programs read it."""

import numpy as np
import pytest

from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import asset_files

from support import acts, clips, documents, loose, made_assets, outside
from support.terminal import apply, printed

TIMES = [0.5, 1.0, 1.6]
MAPPED = {"hips": "Hips", "spine": "Spine", "chest": "Chest", "neck": "Neck", "head": "Head"} | made_assets.vrm_limbs()


def furthest_from_ufbx(path):
    """In metres, and ufbx's matrices as columns."""
    ours, (take,) = asset_files.clip_in(path, None), outside.ufbx(path, TIMES)["takes"].values()
    bones = ours.skeleton.bones()
    theirs = np.array([[own[ours.skeleton.names[joint]] for joint in bones] for own in take["matrices"]])
    points = made_assets.y_up(positions(ours, bones)[np.round(np.multiply(TIMES, ours.rate)).astype(int)])
    return np.abs(points - theirs[:, :, 3] / 100).max(), take["matrices"]


@pytest.mark.parametrize("inherit_type", [0, 1, 2])
def test_an_uneven_scale_is_inherited_as_the_fbx_says(tmp_path, inherit_type):
    def of_nodes(name):
        return {"InheritType": inherit_type} | ({"Lcl_Scaling": [0.8, 1.4, 0.9]} if name == "Spine" else {})

    path = made_assets.fbx(tmp_path / "in.fbx", acts.sample("jump"), of_nodes=of_nodes)
    assert furthest_from_ufbx(path)[0] < 1e-4


@pytest.mark.parametrize("inherit_type", [0, 1, 2])
def test_cartoon_stretches_an_fbx_and_leaves_the_head_its_shape(tmp_path, inherit_type):
    path = made_assets.fbx(tmp_path / "in.fbx", acts.sample("jump"), of_nodes=lambda _: {"InheritType": inherit_type})
    off, matrices = furthest_from_ufbx(apply(path, tmp_path / "out.fbx", "--preset", "Cartoon"))
    spine, head = (np.linalg.svd([own[bone][:3] for own in matrices], compute_uv=False) for bone in ("Spine", "Head"))
    assert off < 1e-4
    assert np.abs(spine - 1).max() > 0.03 and np.abs(head - 1).max() < 0.01


def with_vrm_map(motion, extension):
    made = made_assets.Glb()
    made.actor(motion, skinned=extension == "VRMC_vrm")
    made.clip("Jump", motion)
    bones = {bone: {"node": made.named(name)} for bone, name in MAPPED.items()}
    made.document["extensions"] = {extension: {"specVersion": "1.0", "humanoid": {"humanBones": bones}}}
    made.document["extensionsUsed"] = [extension]
    return made


def tracks(path):
    document = documents.gltf(path)[0]
    targets = [channel["target"] for channel in document["animations"][0]["channels"]]
    return {(document["nodes"][target["node"]]["name"], target["path"]) for target in targets}


def test_a_vrm_animation_gets_only_rotations_and_the_hips_path(tmp_path):
    source = with_vrm_map(clips.clip("jump"), "VRMC_vrm_animation").save(tmp_path / "in.vrma")
    told = printed("apply", source, "-o", tmp_path / "out.vrma", "--preset", "Cartoon")
    assert {own for own in tracks(tmp_path / "out.vrma") if own[1] != "rotation"} == {("Hips", "translation")}
    assert "squash and stretch were left out" in told


@pytest.mark.parametrize("version", [0, 1])
def test_a_vrms_spring_bones_are_read(tmp_path, version):
    made = with_vrm_map(loose.with_hair(clips.clip("jump")), "VRMC_vrm")
    hair = [made.named(f"Hair{number}") for number in range(4)]
    made.document["extensions"] |= [
        {"VRM": {"secondaryAnimation": {"boneGroups": [{"bones": hair[:1]}]}}},
        {"VRMC_springBone": {"springs": [{"joints": [{"node": node} for node in hair]}]}},
    ][version]
    source = made.save(tmp_path / "in.vrm")
    left, baked = (
        asset_files.clip_in(
            apply(source, tmp_path / f"{chains}.vrm", "--step", f"follow_through chains={chains}"), None
        )
        for chains in ("auto", "all")
    )
    joint = left.skeleton.index("Hair1")
    assert (
        np.ptp(left.rotations[:, joint], axis=0).max() < 1e-6 < 0.01 < np.ptp(baked.rotations[:, joint], axis=0).max()
    )
