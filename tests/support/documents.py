"""All of a glTF or FBX file but its animation, read without the add-on's readers."""

import base64
import json
import struct
from urllib.parse import unquote

_ANIMATION = (b"AnimationStack", b"AnimationLayer", b"AnimationCurveNode", b"AnimationCurve")


def gltf(path):
    """The document, and its first buffer."""
    data = path.read_bytes()
    if data.startswith(b"glTF"):
        (size,) = struct.unpack_from("<I", data, 12)
        return json.loads(data[20 : 20 + size]), data[28 + size :]
    document = json.loads(data)
    uri = document["buffers"][0]["uri"]
    is_inside = uri.startswith("data:")
    return document, base64.b64decode(uri.partition(",")[2]) if is_inside else (path.parent / unquote(uri)).read_bytes()


def write_glb(path, document, buffer):
    text = json.dumps(document).encode()
    text, buffer = text + b" " * (-len(text) % 4), buffer + bytes(-len(buffer) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN\0") + buffer
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return path


def _gltf_without_animation(path):
    """With the bytes of each array and picture in the place of their numbers."""
    document, buffer = gltf(path)
    accessors, views, _ = (document.pop(name, []) for name in ("accessors", "bufferViews", "buffers"))

    def view(number):
        start = views[number].get("byteOffset", 0)
        return buffer[start : start + views[number]["byteLength"]]

    def array(number, size=None):
        entry = dict(accessors[number])
        content = view(entry.pop("bufferView"))[entry.pop("byteOffset", 0) :] if "bufferView" in entry else b""
        return entry, content[:size]

    for primitive in (primitive for mesh in document.get("meshes", []) for primitive in mesh["primitives"]):
        for arrays in (primitive["attributes"], *primitive.get("targets", [])):
            arrays.update({name: array(number) for name, number in arrays.items()})
        if "indices" in primitive:
            primitive["indices"] = array(primitive["indices"])
    for skin in document.get("skins", []):
        skin["inverseBindMatrices"] = array(skin["inverseBindMatrices"], 64 * len(skin["joints"]))
    for image in document.get("images", []):
        if "bufferView" in image:
            image["bufferView"] = view(image["bufferView"])
    clips = document.pop("animations", [])
    return document | {"clips": [(clip.get("name"), clip.get("extras")) for clip in clips]}


def _elements(data, place, limit, record):
    """Each as its name, its values' bytes, and its children."""
    while place < limit:
        end, _, size, name_size = record.unpack_from(data, place)
        if not end:
            return
        values = place + record.size + name_size
        children = list(_elements(data, values + size, end, record))
        yield data[values - name_size : values], data[values : values + size], children
        place = end


def _fbx_without_animation(path):
    data = path.read_bytes()
    record = struct.Struct("<QQQB" if struct.unpack_from("<I", data, 23)[0] >= 7500 else "<IIIB")
    sections = {name: children or values for name, values, children in _elements(data, 27, len(data), record)}
    objects = sections[b"Objects"]
    ids = {values[:9] for name, values, _ in objects if name in _ANIMATION}
    sections[b"Objects"] = [
        (name, values, [] if name in _ANIMATION else children)
        for name, values, children in objects
        if name not in _ANIMATION[2:]
    ]
    sections[b"Connections"] = [link for link in sections[b"Connections"] if link[1][7:16] not in ids]
    settings = [entry for _, _, entries in sections[b"GlobalSettings"] for entry in entries]
    sections[b"GlobalSettings"] = [entry for entry in settings if b"TimeSpanStop" not in entry[1]]
    sections[b"Takes"] = [take[:2] for take in sections[b"Takes"]]
    del sections[b"Definitions"]  # which counts the curves
    return sections


def without_animation(path):
    return _fbx_without_animation(path) if path.suffix.lower() == ".fbx" else _gltf_without_animation(path)
