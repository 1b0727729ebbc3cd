"""Rigs as other programs name and build them, from their published bone lists, and bodies that lack something."""

import numpy as np
import pytest

from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.clip.kinematics import positions
from motion_style.core.clip.motion import Motion, unit_scales
from motion_style.core.clip.skeleton import Skeleton
from motion_style.core.formats import asset_files
from motion_style.core.maths import quat

from support import clips, made_assets, outside
from support.terminal import apply

PLACES = {
    "floor": (0, 0, 0),
    "centre": (0, 0, 0.7),
    "hips": (0, 0, 0.98),
    "waist": (0, 0, 1.08),
    "ribs": (0, 0, 1.2),
    "chest": (0, 0, 1.34),
    "neck": (0, 0, 1.5),
    "head": (0, 0, 1.6),
    "collar": (0.03, 0, 1.45),
    "upper_arm": (0.18, 0, 1.44),
    "biceps": (0.3, 0, 1.44),
    "forearm": (0.45, 0.01, 1.44),
    "ulna": (0.58, 0, 1.44),
    "hand": (0.7, 0, 1.44),
    "thigh": (0.09, 0, 0.93),
    "quadriceps": (0.09, 0, 0.7),
    "shin": (0.09, -0.01, 0.5),
    "calf": (0.09, 0, 0.3),
    "foot": (0.09, 0, 0.08),
    "toe": (0.09, -0.13, 0.02),
}
# Each line is a chain of name@place. One that opens with a known bone hangs from it. * is the side, ! marks a role.
RIGS = {
    "Character Creator": (
        ("L", "R"),
        """CC_Base_BoneRoot@floor CC_Base_Hip@hips! CC_Base_Waist@waist CC_Base_Spine01@ribs CC_Base_Spine02@chest!
        CC_Base_Spine02 CC_Base_NeckTwist01@neck CC_Base_NeckTwist02@neck CC_Base_Head@head! CC_Base_FacialBone@head
        CC_Base_Hip CC_Base_Pelvis@hips CC_Base_*_Thigh@thigh! CC_Base_*_ThighTwist01@thigh
        CC_Base_*_Thigh CC_Base_*_Calf@shin! CC_Base_*_KneeShareBone@shin
        CC_Base_*_Calf CC_Base_*_CalfTwist01@shin CC_Base_*_CalfTwist02@calf
        CC_Base_*_Calf CC_Base_*_Foot@foot! CC_Base_*_ToeBaseShareBone@toe
        CC_Base_*_Foot CC_Base_*_ToeBase@toe! CC_Base_*_BigToe1@toe
        CC_Base_Spine02 CC_Base_*_Clavicle@collar CC_Base_*_Upperarm@upper_arm! CC_Base_*_UpperarmTwist01@upper_arm
        CC_Base_*_Upperarm CC_Base_*_Forearm@forearm! CC_Base_*_ElbowShareBone@forearm
        CC_Base_*_Forearm CC_Base_*_Hand@hand!""",
    ),
    "Unreal 5": (
        ("l", "r"),
        """root@floor pelvis@hips! spine_01@waist spine_02@waist spine_03@ribs spine_04@ribs spine_05@chest!
        spine_05 neck_01@neck neck_02@neck head@head!
        pelvis thigh_*@thigh! thigh_correctiveRoot_*@thigh thigh_fwd_*@quadriceps
        thigh_* calf_*@shin! calf_correctiveRoot_*@shin calf_knee_*@shin
        calf_* calf_twist_01_*@calf
        calf_* foot_*@foot! ankle_fwd_*@foot
        foot_* ball_*@toe!
        spine_05 clavicle_*@collar upperarm_*@upper_arm! upperarm_correctiveRoot_*@upper_arm upperarm_out_*@biceps
        upperarm_* lowerarm_*@forearm! lowerarm_correctiveRoot_*@forearm lowerarm_in_*@forearm
        lowerarm_* hand_*@hand! wrist_inner_*@hand
        root ik_foot_root@floor ik_foot_*@foot
        root ik_hand_root@floor ik_hand_gun@chest ik_hand_*@hand
        root center_of_mass@floor""",
    ),
    "MMD": (
        ("左", "右"),
        """全ての親@floor センター@centre グルーブ@centre 腰@hips! 上半身@waist 上半身2@chest! 首@neck 頭@head!
        腰 下半身@waist 腰キャンセル*@thigh *足@thigh! *ひざ@shin! *足首@foot! *つま先@toe!
        腰キャンセル* *足D@thigh *ひざD@shin *足首D@foot *足先EX@toe
        上半身2 *肩P@collar *肩@collar *肩C@upper_arm *腕@upper_arm! *腕捩@biceps *ひじ@forearm! *手捩@ulna *手首@hand!
        全ての親 *足IK親@floor *足ＩＫ@foot *つま先ＩＫ@toe""",
    ),
    "Roblox": (
        ("Left", "Right"),
        """Root@floor HumanoidRootNode@hips LowerTorso@hips! UpperTorso@chest! Head@head!
        LowerTorso *UpperLeg@thigh! *LowerLeg@shin! *Foot@foot!
        UpperTorso *UpperArm@upper_arm! *LowerArm@forearm! *Hand@hand!""",
    ),
    "Valve": (
        ("L", "R"),
        """V_Pelvis@hips! V_Spine@waist V_Spine1@ribs V_Spine2@ribs V_Spine4@chest! V_Neck1@neck V_Head1@head!
        V_Pelvis V_*_Thigh@thigh! V_*_Knee@shin
        V_*_Thigh V_*_Calf@shin! V_*_Foot@foot! V_*_Toe0@toe!
        V_Spine4 V_*_Clavicle@collar V_*_UpperArm@upper_arm! V_*_Elbow@forearm
        V_*_UpperArm V_*_Bicep@biceps
        V_*_UpperArm V_*_Forearm@forearm! V_*_Wrist@hand
        V_*_Forearm V_*_Ulna@ulna
        V_*_Forearm V_*_Hand@hand! ValveBiped.Anim_Attachment_*H@hand""".replace("V_", "ValveBiped.Bip01_"),
    ),
    "Auto-Rig Pro": (
        ("l", "r"),
        """c_traj@floor root.x@hips! spine_01.x@waist spine_02.x@ribs spine_03.x@chest! neck.x@neck head.x@head!
        root.x thigh_stretch.*@thigh! thigh_twist.*@thigh
        thigh_stretch.* leg_stretch.*@shin! leg_twist.*@calf
        leg_stretch.* foot.*@foot! toes_01.*@toe!
        spine_03.x shoulder.*@collar arm_stretch.*@upper_arm! arm_twist.*@upper_arm
        arm_stretch.* forearm_stretch.*@forearm! forearm_twist.*@ulna
        forearm_stretch.* hand.*@hand!""",
    ),
    "Biped": (
        ("L", "R"),
        """Bip01@hips Bip01_Pelvis@hips! Bip01_Spine@waist Bip01_Spine1@ribs Bip01_Spine2@chest! Bip01_Neck@neck
        Bip01_Neck Bip01_Head@head!
        Bip01_Spine Bip01_*_Thigh@thigh! Bip01_*_Calf@shin! Bip01_*_Foot@foot! Bip01_*_Toe0@toe!
        Bip01_Spine2 Bip01_*_Clavicle@collar Bip01_*_UpperArm@upper_arm! Bip01_*_Forearm@forearm! Bip01_*_Hand@hand!""",
    ),
}


def standing(sides, chains):
    """The rig, and the bone that each role should go to."""
    bones, roles = {}, {}
    for line in chains.splitlines():
        for side, word, sign in zip(sides, ("left", "right"), (1, -1), strict=True):
            parent = None
            for entry in line.split():
                name, _, place = entry.replace("*", side).rstrip("!").partition("@")
                if place:
                    bones.setdefault(name, (parent, np.multiply(PLACES[place], [sign, 1, 1])))
                if entry.endswith("!"):
                    roles[f"{word}_{place}" if "*" in entry else place] = name
                parent = name
    names = tuple(bones)
    parents = tuple(names.index(parent) if parent else -1 for parent, _ in bones.values())
    offsets = np.array([place - (bones[parent][1] if parent else 0) for parent, place in bones.values()], float)
    skeleton = Skeleton(names, parents, quat.identity(len(names)), offsets, 0 * offsets)
    motion = Motion(skeleton, 30, quat.identity(2, len(names)), np.tile(offsets, (2, 1, 1)), unit_scales(2, len(names)))
    return recognise(motion, Corrections()), roles


@pytest.mark.parametrize("program", RIGS)
def test_each_role_goes_to_its_bone_and_a_kick_arrives_and_is_mirrored(program):
    rig, wanted = standing(*RIGS[program])
    found = rig.skeleton.roles.by_name()
    assert {role: rig.skeleton.names[joint] for role, joint in found.items()} == wanted
    kick = clips.edit(clips.clip("kick"), "retarget character=it", it=rig).motion
    feet = [found["left_foot"], found["right_foot"]]
    assert positions(kick, feet)[..., 2].max() > 0.5
    mirrored = clips.run(kick, "mirror")
    assert positions(mirrored, feet) == pytest.approx(positions(kick, feet[::-1]) * [-1, 1, 1], abs=1e-6)


def test_limbs_without_feet_or_hands_end_at_their_tips():
    chains = """Hips@hips! Chest@chest! Head@head!
    Hips Thigh.*@thigh! Shin.*@shin!
    Chest UpperArm.*@upper_arm! Forearm.*@forearm!"""
    rig, _ = standing("LR", chains)
    walk = clips.edit(clips.clip(), "retarget character=it", it=rig).motion
    tips = positions(walk, [leg.end for leg in walk.skeleton.roles.legs])
    assert len(walk.skeleton.virtual) == 4 and np.abs(tips[..., 2].min(axis=1)).max() < 0.03
    assert clips.run(walk, "child").skeleton.stature == pytest.approx(1.21, abs=0.01)


def test_a_big_head_counts_by_its_mesh(tmp_path, monkeypatch):
    monkeypatch.setattr(made_assets, "HEIGHT", 2.6)
    source = made_assets.hero().save(tmp_path / "toon.glb")
    assert asset_files.clip_in(source, None).skeleton.stature == pytest.approx(2.6, abs=0.02)
    child = apply(source, tmp_path / "child.glb", "--step", "child manner=0")
    assert outside.skin(child, [0], "Wave")[..., 2].max() == pytest.approx(1.21, rel=0.03)
