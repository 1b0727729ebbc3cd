"""What VRM 0, VRM 1 and VRM animations add to glTF: a humanoid map, and lengths for hair and cloth."""

from collections.abc import Iterator
from typing import Any

from ...anatomy.bone_names import mirrored_name

ANIMATION = "VRMC_vrm_animation"
_LIMBS = {
    "UpperLeg": "thigh",
    "LowerLeg": "shin",
    "Foot": "foot",
    "Toes": "toe",
    "UpperArm": "upper_arm",
    "LowerArm": "forearm",
    "Hand": "hand",
}
# The chest is where the arms part, which is the map's chest, its upper chest or a bone that it leaves out.
_ROLES = {"hips": "hips", "head": "head"} | {
    side + bone: f"{side}_{role}" for side in ("left", "right") for bone, role in _LIMBS.items()
}


def humanoid(document: Any) -> dict[str, Any]:
    """The node of each bone that the map names."""
    extensions = document.get("extensions", {})
    for name in ("VRMC_vrm", ANIMATION):
        if bones := extensions.get(name, {}).get("humanoid", {}).get("humanBones"):
            return {bone: entry["node"] for bone, entry in bones.items()}
    listed = extensions.get("VRM", {}).get("humanoid", {}).get("humanBones", [])
    return {entry["bone"]: entry["node"] for entry in listed if entry.get("node", -1) != -1}


def roles(bones: dict[str, int]) -> dict[str, int]:
    return {_ROLES[bone]: node for bone, node in bones.items() if bone in _ROLES}


def _animation(document: Any) -> Any:
    return document.get("extensions", {}).get(ANIMATION, {})


def played(document: Any) -> dict[str, int]:
    """The bones that a player reads of a VRM animation. It may move only the hips, and scale none."""
    return humanoid(document) if _animation(document) else {}


def gaze_node(document: Any) -> Any:
    return _animation(document).get("lookAt", {}).get("node")


def face_nodes(document: Any) -> set[int]:
    """Those whose tracks stand for a VRM animation's expressions and gaze."""
    groups = _animation(document).get("expressions", {})
    expressions = [own for kind in ("preset", "custom") for own in groups.get(kind, {}).values()]
    return {gaze_node(document), *(own["node"] for own in expressions)} - {None}


def mirror_expressions(document: Any) -> None:
    """Each track then stands for the other side's expression."""
    groups = _animation(document).get("expressions", {})
    for kind in groups.keys() & {"preset", "custom"}:
        groups[kind] = {mirrored_name(name): own for name, own in groups[kind].items()}


def spring_bones(document: Any) -> tuple[set[int], set[int]]:
    """The nodes that its player swings: VRM 0's, which take all below them along, and VRM 1's."""
    extensions = document.get("extensions", {})
    groups = extensions.get("VRM", {}).get("secondaryAnimation", {}).get("boneGroups", [])
    springs = extensions.get("VRMC_springBone", {}).get("springs", [])
    return (
        {node for group in groups for node in group.get("bones", [])},
        {joint.get("node") for spring in springs for joint in spring.get("joints", [])},
    )


def _lengths(document: Any) -> Iterator[tuple[Any, Any, str]]:
    """Each as its node, the entry that holds it, and its key there."""
    extensions = document.get("extensions", {})
    old = extensions.get("VRM", {})
    eyes = old.get("firstPerson", {})
    yield eyes.get("firstPersonBone"), eyes, "firstPersonBoneOffset"
    for group in old.get("secondaryAnimation", {}).get("colliderGroups", []):
        yield from (
            (group.get("node"), ball, key) for ball in group.get("colliders", []) for key in ("offset", "radius")
        )
    for group in old.get("secondaryAnimation", {}).get("boneGroups", []):
        yield next(iter(group.get("bones", [])), None), group, "hitRadius"
    for name in ("VRMC_vrm", ANIMATION):
        yield humanoid(document).get("head"), extensions.get(name, {}).get("lookAt", {}), "offsetFromHeadBone"
    springs = extensions.get("VRMC_springBone", {})
    for collider in springs.get("colliders", []):
        extended = collider.get("extensions", {}).get("VRMC_springBone_extended_collider", {})
        for shape in (*collider.get("shape", {}).values(), *extended.get("shape", {}).values()):
            yield from ((collider.get("node"), shape, key) for key in ("offset", "radius", "tail"))
    for spring in springs.get("springs", []):
        yield from ((joint.get("node"), joint, "hitRadius") for joint in spring.get("joints", []))


def _scaled(value: Any, factor: float) -> Any:
    if isinstance(value, dict):
        return {axis: factor * number for axis, number in value.items()}
    return [factor * number for number in value] if isinstance(value, list) else factor * value


def resize(document: Any, factors: dict[int, float]) -> None:
    for node, entry, key in _lengths(document):
        if node in factors and key in entry:
            entry[key] = _scaled(entry[key], factors[node])
