"""The sample character as a game asset, put together by hand. Y is up, and bones have the world's axes at rest."""

import numpy as np
from scipy.spatial.transform import Rotation

from motion_style.core.clip.kinematics import positions
from motion_style.core.formats.fbx.tree import Element, Tree

from . import clips, documents

_CORNERS = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]])
_FACES = np.array([[a, b, c] for a in (0, 1) for b in (2, 3) for c in (4, 5)])
HEIGHT = 1.75
TICKS = 46_186_158_000


def vrm_limbs():
    """The sample's bone for each limb's role in a VRM's map."""
    limbs = {
        "UpperLeg": "Thigh",
        "LowerLeg": "Shin",
        "Foot": "Foot",
        "UpperArm": "UpperArm",
        "LowerArm": "Forearm",
        "Hand": "Hand",
    }
    return {side + role: f"{bone}.{side[0].upper()}" for side in ("left", "right") for role, bone in limbs.items()}


def y_up(vectors):
    return np.asarray(vectors)[..., [0, 2, 1]] * [1, 1, -1]


def _turns(motion):
    """(frames, joints, xyzw)"""
    return np.concatenate([y_up(motion.rotations[..., 1:]), motion.rotations[..., :1]], axis=-1)


def body(motion):
    """A small diamond on each joint, at the crown and at each sole: vertices, faces and their joints."""
    heads = positions(motion.at_rest())[0]
    centres = [(joint, head) for joint, head in enumerate(heads) if head[2] > 0.05]
    centres.append((motion.skeleton.index("Head"), np.array([0, 0, HEIGHT - 0.04])))
    centres += [(leg.end, heads[leg.end] * [1, 1, 0] + [0, 0, 0.04]) for leg in motion.skeleton.roles.legs]
    vertices = np.concatenate([centre + 0.04 * _CORNERS for _, centre in centres])
    faces = np.concatenate([_FACES + 6 * number for number in range(len(centres))])
    return y_up(vertices), faces, np.repeat([joint for joint, _ in centres], 6)


class Glb:
    def __init__(self):
        self.buffer = bytearray()
        self.document = {
            "asset": {"version": "2.0", "copyright": "A studio", "extras": {"licence": 7}},
            "scene": 0,
            "scenes": [{"nodes": []}],
            "nodes": [],
        }

    def add(self, section, entry):
        self.document.setdefault(section, []).append(entry)
        return len(self.document[section]) - 1

    def array(self, values, number="<f4", bounded=False):
        values = np.asarray(values, number).reshape(len(values), -1)
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": values.nbytes})
        self.buffer += values.tobytes() + bytes(-values.nbytes % 4)
        entry = {"bufferView": view, "count": len(values), "componentType": {"<f4": 5126, "<u2": 5123}[number]}
        entry["type"] = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[values.shape[1]]
        bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self.add("accessors", entry | (bounds if bounded else {}))

    def node(self, name, parent=None, **more):
        number = self.add("nodes", {"name": name, **more})
        above = self.document["scenes"][0] if parent is None else self.document["nodes"][parent]
        above.setdefault("nodes" if parent is None else "children", []).append(number)
        return number

    def named(self, name):
        return [node["name"] for node in self.document["nodes"]].index(name)

    def actor(self, motion, name="Hero", prefix="", skinned=True, **placed):
        """With a mesh that has one shape key."""
        skeleton = motion.skeleton
        holder = self.node(name, extras={"team": "red"}, **placed)
        joints = []
        for bone, parent, offset in zip(skeleton.names, skeleton.parents, skeleton.rest_translations, strict=True):
            joints.append(
                self.node(prefix + bone, joints[parent] if parent >= 0 else holder, translation=y_up(offset).tolist())
            )
        if not skinned:
            return
        vertices, faces, bones = body(motion)
        binds = np.tile(np.eye(4), (len(joints), 1, 1))
        binds[:, 3, :3] = -y_up(positions(motion.at_rest())[0])
        primitive = {
            "attributes": {
                "POSITION": self.array(vertices, bounded=True),
                "JOINTS_0": self.array(np.outer(bones, [1, 0, 0, 0]), "<u2"),
                "WEIGHTS_0": self.array(np.outer(np.ones(len(bones)), [1, 0, 0, 0])),
            },
            "indices": self.array(faces.ravel(), "<u2"),
            "targets": [{"POSITION": self.array(np.tile([0, 0, 0.02], (len(vertices), 1)), bounded=True)}],
        }
        mesh = self.add(
            "meshes", {"name": f"{name}Mesh", "primitives": [primitive], "extras": {"targetNames": ["Smile"]}}
        )
        skin = self.add("skins", {"joints": joints, "inverseBindMatrices": self.array(binds)})
        self.node(f"{name}Body", mesh=mesh, skin=skin)

    def track(self, clip, node, path, times, values, kind="LINEAR"):
        known = [entry["name"] for entry in self.document.get("animations", [])]
        number = (
            known.index(clip)
            if clip in known
            else self.add("animations", {"name": clip, "channels": [], "samplers": []})
        )
        entry = self.document["animations"][number]
        entry["channels"].append(
            {"sampler": len(entry["samplers"]), "target": {"node": self.named(node), "path": path}}
        )
        entry["samplers"].append(
            {"input": self.array(times, bounded=True), "output": self.array(values), "interpolation": kind}
        )

    def clip(self, name, motion, prefix="", without=()):
        for joint, bone in enumerate(motion.skeleton.names):
            if bone not in without:
                self.track(name, prefix + bone, "rotation", motion.times, _turns(motion)[:, joint])
            if np.ptp(motion.translations[:, joint], axis=0).any():
                self.track(name, prefix + bone, "translation", motion.times, y_up(motion.translations[:, joint]))

    def save(self, path):
        self.document["buffers"] = [{"byteLength": len(self.buffer)}]
        return documents.write_glb(path, self.document, bytes(self.buffer))


def hero(skinned=True):
    """With a socket in its hand, a Walk in which it smiles after a second, and a Wave that leaves the left arm out."""
    walk, made = clips.clip().take(slice(0, 61)), Glb()
    made.actor(walk, skinned=skinned)
    made.node("Socket", made.named("Hand.R"), translation=[-0.1, 0, 0.02], extras={"holds": "sword"})
    made.clip("Walk", walk)
    made.clip("Wave", clips.clip("wave").take(slice(0, 46)), without=("UpperArm.L", "Forearm.L"))
    if skinned:
        made.track("Walk", "HeroBody", "weights", [0, 1, 2], [0, 1, 1], "STEP")
    return made


def _with(element, *children):
    element.children = list(children)
    return element


def _properties(**entries):
    def entry(name, value):
        name = name.replace("_", " ")
        if isinstance(value, int):
            kind, code = ("KTime", "L") if name.endswith("Stop") else ("enum", "I")
            return Element.of("P", "SSSS" + code, name, kind, "", "", value)
        kind = name if name.startswith("Lcl") else "Vector3D" if np.size(value) == 3 else "double"
        return Element.of("P", "SSSS" + "D" * np.size(value), name, kind, "", "A", *np.ravel(value))

    return _with(Element("Properties70"), *(entry(name, value) for name, value in entries.items()))


def fbx(path, motion, kind="LimbNode", version=7400, flags=0x4, every=1, of_nodes=lambda name: {}):
    """A skeleton in centimetres with one take, "Take 1". `of_nodes` gives each node more properties."""
    skeleton, objects, links = motion.skeleton, [], []

    def add(element, name, subtype, *children):
        objects.append(
            _with(Element.of(element, "LSS", 100 + len(objects), f"{name}\0\1{element}", subtype), *children)
        )
        return objects[-1][0]

    def link(source, target, *name):
        links.append(Element.of("C", "SLL" + "S" * len(name), "OP" if name else "OO", source, target, *name))

    slopes = (20, -20) if flags & 0x400 else (0, 0)
    ticks = np.round(motion.times * TICKS)[::every]
    stack = add("AnimationStack", "Take 1", "", _properties(LocalStop=int(ticks[-1])))
    link(layer := add("AnimationLayer", "Base", ""), stack)
    models = []
    for joint, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        stated = _properties(Lcl_Translation=100 * y_up(skeleton.rest_translations[joint]), **of_nodes(name))
        models.append(add("Model", name, kind, Element.of("Version", "I", 232), stated))
        link(models[-1], models[parent] if parent >= 0 else 0)
        channels = {"Lcl Rotation": Rotation.from_quat(_turns(motion)[:, joint]).as_euler("xyz", degrees=True)}
        if parent < 0:
            channels["Lcl Translation"] = 100 * y_up(motion.translations[:, joint])
        for channel, values in channels.items():
            group = add("AnimationCurveNode", channel[4], "", _properties(**{f"d|{axis}": 0.0 for axis in "XYZ"}))
            link(group, layer)
            link(group, models[-1], channel)
            for axis, column in zip("XYZ", values[::every].T, strict=True):
                curve = add(
                    "AnimationCurve",
                    "",
                    "",
                    Element.of("KeyTime", "l", ticks),
                    Element.of("KeyValueFloat", "f", column),
                    Element.of("KeyAttrFlags", "i", [flags]),
                    Element.of("KeyAttrDataFloat", "f", [*slopes, 9.419963346924634e-30, 0]),
                    Element.of("KeyAttrRefCount", "i", [len(ticks)]),
                )
                link(curve, group, f"d|{axis}")
    axes = {"UpAxis": 1, "UpAxisSign": 1, "FrontAxis": 2, "FrontAxisSign": 1, "CoordAxis": 0, "CoordAxisSign": 1}
    path.write_bytes(
        b"Kaydara FBX Binary  \0\x1a\0"
        + version.to_bytes(4, "little")
        + bytes(25 if version >= 7500 else 13)
        + bytes(176)
    )
    tree = Tree(path)
    tree.root.children = [
        _with(Element("FBXHeaderExtension"), Element.of("FBXVersion", "I", version)),
        _with(Element("GlobalSettings"), _properties(**axes, UnitScaleFactor=1.0, TimeMode=6)),
        _with(Element("Definitions"), Element.of("Version", "I", 100)),
        _with(Element("Objects"), *objects),
        _with(Element("Connections"), *links),
        _with(Element("Takes"), Element.of("Take", "S", "Take 1")),
    ]
    path.write_bytes(tree.to_bytes())
    return path
