"""A compact copy of a track's curves as the last step left them. Hand edits are what has changed since."""

import io
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import FCurve, Object

from ...core.maths.vectors import Array
from ..data import curves, keys, paths, stored
from ..data.key_timing import FrameMap
from ..data.keys import Keys
from ..data.tracks import Address, Track
from ..rig import characters

_PREFIX = "result "  # before the record's token, in the name of the action's entry
_SHAPE = ("interpolation", "handle_left", "handle_right", "handle_left_type", "handle_right_type")

Pose = Mapping[tuple[str, str], list[float]]  # by bone and property. The object is the bone ""


@dataclass(frozen=True, eq=False)
class LastResult:
    keys: dict[Address, Keys]  # only `co` for a curve that is linear throughout
    settings: dict[Address, dict[str, Any]]  # of the curves that do not have Blender's defaults
    unkeyed: Pose  # the object's channels that lack a curve, and those of bones that are not at rest

    @staticmethod
    def of(rig: Object, track: Track) -> "LastResult":
        found = track.by_address()
        settings = {address: own for address, c in found.items() if (own := curves.settings_of(c)) != curves.PLAIN}
        pose = [("", name, getattr(rig, name)[:]) for name in characters.AT_REST] + characters.pose_of(rig)
        unkeyed = {
            (bone, name): list(values)
            for bone, name, values in pose
            if (not bone or values != characters.AT_REST[name])
            and any((paths.of_channel(bone, name), index) not in found for index in range(len(values)))
        }
        return LastResult({address: _keys_of(curve) for address, curve in found.items()}, settings, unkeyed)

    def renamed(self, owners: Mapping[str, str]) -> "LastResult":
        return LastResult(
            {(paths.renamed(path, owners), index): own for (path, index), own in self.keys.items()},
            {(paths.renamed(path, owners), index): own for (path, index), own in self.settings.items()},
            {(paths.bone_renamed(bone, owners), name): values for (bone, name), values in self.unkeyed.items()},
        )

    def grown(self, factor: float) -> "LastResult":
        """For bones that are so many times as long."""
        scaled = {
            address: own | {name: own[name] * [1, factor] for name in keys.POINTS if name in own}
            for address, own in self.keys.items()
            if paths.is_bone_location(address[0])
        }
        unkeyed = {
            (bone, name): [factor * value for value in values] if bone and name == "location" else values
            for (bone, name), values in self.unkeyed.items()
        }
        return replace(self, keys=self.keys | scaled, unkeyed=unkeyed)

    def retimed(self, to_frames: FrameMap) -> "LastResult":
        def moved(own: Keys) -> Keys:
            points = {name: own[name] for name in keys.POINTS if name in own}
            return own | {name: np.column_stack([to_frames(at[:, 0]), at[:, 1]]) for name, at in points.items()}

        return replace(self, keys={address: moved(own) for address, own in self.keys.items()})

    def write_keys(self, track: Track, addresses: Collection[Address]) -> None:
        """Make these curves of the track what they were."""
        present = track.by_address()
        for address in addresses:
            if address in self.keys:
                own = self.keys[address]
                curve = track.ensure_curve(*address, "")
                curve.keyframe_points.clear()
                linear = dict.fromkeys(keys.POINTS, own["co"]) | {"interpolation": np.full(len(own["co"]), keys.LINEAR)}
                keys.write(curve, linear | own)
            elif address in present:
                track.remove_curve(present[address])


def _keys_of(curve: FCurve) -> Keys:
    interpolation = keys.read(curve, ["interpolation"])["interpolation"]
    shape = () if (interpolation == keys.LINEAR).all() else _SHAPE
    easing = keys.EASING if (interpolation > keys.BEZIER).any() else ()
    return {"co": keys.coordinates(curve)} | keys.read(curve, [*shape, *easing])


def _packed(result: LastResult) -> bytes:
    """One array for each attribute of a key. Curves of a capture share their frames, which are kept once."""
    columns: dict[str, list[Array]] = {"frames": [], "values": []}
    listed = []
    for (path, index), own in result.keys.items():
        frames, values = own["co"].T
        has_new_frames = not (columns["frames"] and np.array_equal(columns["frames"][-1], frames))
        parts = {"frames": frames} if has_new_frames else {}
        parts |= {"values": values} | {name: array for name, array in own.items() if name != "co"}
        for name, array in parts.items():
            columns.setdefault(name, []).append(array)
        listed.append([path, index, len(frames), list(parts), result.settings.get((path, index))])
    header = json.dumps({"curves": listed, "unkeyed": [[*key, values] for key, values in result.unkeyed.items()]})
    arrays: dict[str, Any] = {name: np.concatenate(own) for name, own in columns.items() if own}
    np.savez(file := io.BytesIO(), header=np.bytes_(header), **arrays)
    return file.getvalue()


@lru_cache(maxsize=1)
def _unpacked(data: bytes) -> LastResult:
    columns = dict(np.load(io.BytesIO(data)))
    header = json.loads(columns.pop("header").item())
    found, settings, frames = {}, {}, np.zeros(0)
    for path, component, count, names, own_settings in header["curves"]:
        own = {name: columns[name][:count] for name in names}
        columns |= {name: columns[name][count:] for name in names}
        frames = own.pop("frames", frames)
        found[path, component] = {"co": np.column_stack([frames, own.pop("values")])} | own
        if own_settings:
            settings[path, component] = own_settings
    return LastResult(found, settings, {(bone, name): values for bone, name, values in header["unkeyed"]})


def entry_name(token: str) -> str:
    return _PREFIX + token


def load(track: Track, token: str) -> LastResult | None:
    """None for steps that were made before 0.3.0."""
    data = stored.get(track.action, entry_name(token))
    return _unpacked(data) if data else None


def save(track: Track, token: str, result: LastResult | None) -> None:
    stored.put(track.action, entry_name(token), result and _packed(result))
