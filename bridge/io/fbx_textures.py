"""Showing the FBX exporter the textures of a glTF's materials, which it would not find."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import Object


def _image_behind(socket: Any) -> Any:
    """The output of the first image that a socket's colour is made of."""
    for link in socket.links:
        if link.from_node.type == "TEX_IMAGE":
            return link.from_socket
        if link.from_node.type in ("MIX", "MIX_RGB", "REROUTE"):
            return next(filter(None, map(_image_behind, link.from_node.inputs)), None)
    return None


@contextmanager
def exposed(objects: Sequence[Object]) -> Iterator[None]:
    """It takes only an image that is linked straight to its socket, and only one of those that have no file."""
    materials: set[Any] = {slot.material for obj in objects for slot in obj.material_slots}
    trees = [material.node_tree for material in materials if material and material.node_tree and not material.library]
    with ExitStack() as undo:
        for tree, node in [(own, node) for own in trees for node in own.nodes]:
            if node.type == "BSDF_PRINCIPLED" and (image := _image_behind(colour := node.inputs["Base Color"])):
                undo.callback(tree.links.new, colour.links[0].from_socket, colour)
                tree.links.new(image, colour)
            elif node.type == "TEX_IMAGE" and node.image and node.image.packed_file and not node.image.filepath_raw:
                ending = ".jpg" if node.image.packed_file.data.startswith(b"\xff\xd8") else ".png"
                undo.callback(setattr, node.image, "filepath_raw", "")
                node.image.filepath_raw = bpy.path.clean_name(node.image.name) + ending
        yield
