"""What a bone's name says about its side and its part of the body."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

_PARTS = {
    "thigh": "thigh upleg upperleg legupper femur hip",
    "shin": "shin calf knee lowleg lowerleg leglower tibia crus",
    "foot": "foot ankle",
    "toe": "toe toes toebase ball",
    "upper_arm": "arm upperarm uparm armupper humerus shldr",
    "forearm": "forearm lowarm lowerarm armlower elbow radius",
    "hand": "hand wrist",
    "head": "head",
}
# The standard bones of MikuMikuDance, longest first.
_JAPANESE = {
    "足首": "ankle",
    "手首": "wrist",
    "つま先": "toe",
    "ひざ": "knee",
    "ひじ": "elbow",
    "捩": "twist",
    "足": "thigh",
    "腕": "arm",
    "頭": "head",
    "左": "left",
    "右": "right",
    "指": "finger",
    "目": "eye",
}
_PART_OF = {word: part for part, words in _PARTS.items() for word in words.split()}
_SIDE_OF = {"l": "left", "left": "left", "lf": "left", "lft": "left", "r": "right", "right": "right", "rt": "right"}
_OTHER_SIDE = {
    "left": "right",
    "Left": "Right",
    "LEFT": "RIGHT",
    "左": "右",
    "lf": "rt",
    "Lf": "Rt",
    "l": "r",
    "L": "R",
}
_OTHER_SIDE |= {right: left for left, right in _OTHER_SIDE.items()}
_HELPER_WORDS = (
    "ik fk mch ctrl ctl con control tweak pole target twist roll share helper vis spin socket attach prop offset "
    "end nub leaf top tip site thumb index middle mid ring pinky little big finger fingers"
)
_HELPERS = frozenset(_HELPER_WORDS.split())
_DIGITS = {
    "thumb": "thumb pollex",
    "index": "index pointer forefinger",
    "middle": "middle mid",
    "ring": "ring",
    "little": "little pinky pinkie",
}
_DIGIT_OF = {word: digit for digit, words in _DIGITS.items() for word in words.split()}
_JAPANESE_DIGITS = {
    "親指": "thumb",
    "人指": "index",
    "人差指": "index",
    "中指": "middle",
    "薬指": "ring",
    "小指": "little",
}
_ACCESSORY_WORDS = "ik mch ctrl pole target twist roll share helper socket attach prop weapon slot item half bulge"
_ACCESSORIES = frozenset(_ACCESSORY_WORDS.split())
_SOCKET_WORDS = "socket attach prop weapon slot handslot item gun sword shield holder tool"
_SOCKETS = frozenset(_SOCKET_WORDS.split())
_WORN_WORDS = "glove gloves gauntlet gauntlets mitten watch bracelet bracer cuff ring hand hands fist palm wrist finger"
_WORN = frozenset(_WORN_WORDS.split())
_LOOSE_WORDS = (
    "hair bang bangs fringe ponytail pigtail twintail braid ahoge mane beard whisker whiskers tail ear ears antenna "
    "antennae feeler tentacle cape cloak mantle scarf muffler skirt dress coat robe apron cloth sash tabard hood "
    "ribbon tie necktie tassel plume feather earring necklace pendant strap rope"
)
_LOOSE = frozenset(_LOOSE_WORDS.split())
_JAPANESE_LOOSE = (
    "髪",
    "アホ毛",
    "テール",
    "尻尾",
    "しっぽ",
    "耳",
    "スカート",
    "マント",
    "マフラー",
    "リボン",
    "ネクタイ",
)
_FIRM_WORDS = (
    "eye eyes eyelid lid brow eyebrow jaw chin tongue teeth lip lips mouth nose cheek face forehead temple neck spine "
    "chest breast bust belly stomach wing horn leg shoulder clavicle collar pelvis hat helmet backpack bag root"
)
_FIRM = frozenset(_FIRM_WORDS.split())
_END_MARKERS = frozenset(["end", "nub", "leaf", "site"])
_IN_PALM = frozenset(["palm", "meta", "metacarpal", "carpal"])
_COMMON_PREFIX_SHARE = 0.8  # of a rig's names


@dataclass(frozen=True)
class Meaning:
    side: str | None
    part: str | None
    helper: bool  # a control, twist bone, end marker or digit: never the first choice for a role


def _side_split_off(word: str) -> list[str]:
    """Lower-case names run the side into the part: "lfemur", "rightfoot", "footl"."""
    if word not in _PART_OF:
        for side in _SIDE_OF:
            for rest in (word.removeprefix(side), word.removesuffix(side)):
                if rest in _PART_OF:
                    return [side, rest]
    return [word]


def _words(name: str) -> list[str]:
    for japanese, english in _JAPANESE.items():
        name = name.replace(japanese, f" {english} ")
    without_namespace = name.rsplit(":", 1)[-1]
    plain = unicodedata.normalize("NFKD", without_namespace).encode("ascii", "ignore").decode()
    words = []
    for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", plain):
        words += _side_split_off(word.lower())
    return words


def meaning(name: str) -> Meaning:
    words = _words(name)
    sides = [_SIDE_OF[word] for word in words if word in _SIDE_OF]
    rest = [word for word in words if word not in _SIDE_OF]
    pairs = [a + b for a, b in pairwise(rest)]
    # Prefixes come first, so the last word that means anything is the bone's own.
    parts = [_PART_OF[word] for word in rest + pairs if word in _PART_OF]
    return Meaning(
        side=sides[-1] if sides else None,
        part=parts[-1] if parts else None,
        helper=not _HELPERS.isdisjoint(words),
    )


def on_other_side(name: str) -> set[str]:
    """Each name that one change of side makes of this one."""
    return {
        name[: found.start()] + other + name[found.end() :]
        for side, other in _OTHER_SIDE.items()
        for found in re.finditer(side, name)
    }


def mirrored_name(name: str, among: Collection[str] | None = None) -> str:
    """Such as "Blink.R" for "Blink.L". A name without a side, or without a partner among these, stays."""
    side = meaning(name).side
    # MikuMikuDance's left wink has no side in its name.
    if among is not None and (other := name.removesuffix("右") if name.endswith("右") else f"{name}右") in among:
        return other
    others = (other for other in sorted(on_other_side(name)) if among is None or other in among)
    return next((other for other in others if side and meaning(other).side not in (side, None)), name)


def digit(name: str) -> str | None:
    """Thumb, index, middle, ring or little; "finger" where the name does not say which."""
    for japanese, english in _JAPANESE_DIGITS.items():
        name = name.replace(japanese, f" {english} ")
    # Lower-case names run a side or "finger" into it: "lthumb", "indexfinger".
    words = [
        form
        for word in _words(name)
        for form in (word, word[1:] if word[0] in "lr" else "", word.removesuffix("finger"))
    ]
    if digits := [_DIGIT_OF[word] for word in words if word in _DIGIT_OF]:
        return digits[-1]
    return "finger" if {"finger", "fingers", "digit"} & set(words) else None


def is_accessory(name: str) -> bool:
    """A control, a corrective bone, or a place to hold things."""
    return not _ACCESSORIES.isdisjoint(_words(name))


def is_socket(name: str) -> bool:
    """A place to hold things."""
    return not _SOCKETS.isdisjoint(_words(name))


def is_twist(name: str) -> bool:
    return not {"twist", "roll"}.isdisjoint(_words(name))


def is_worn_on_hand(name: str) -> bool:
    """Of a mesh: the hand itself, or what it wears. The last word tells a hand axe from a left hand."""
    return not _WORN.isdisjoint([word for word in _words(name) if word not in _SIDE_OF][-1:])


def is_end_marker(name: str) -> bool:
    return not _END_MARKERS.isdisjoint(_words(name))


def is_loose(name: str) -> bool:
    """Hair, a tail, an ear or cloth."""
    return not _LOOSE.isdisjoint(_words(name)) or any(word in name for word in _JAPANESE_LOOSE)


def is_ear(name: str) -> bool:
    return not {"ear", "ears"}.isdisjoint(_words(name))


def is_eye(name: str) -> bool:
    """An eyeball, and not its lid, its brow or the target that it looks at."""
    words = [word for word in _words(name) if word not in _SIDE_OF and word not in ("bone", "jnt", "joint")]
    return words[-1:] in (["eye"], ["eyeball"], ["leye"], ["reye"]) and not meaning(name).helper


def is_firm(name: str) -> bool:
    """A part of the face or the body that does not dangle."""
    return not _FIRM.isdisjoint(_words(name)) or bool(meaning(name).part or digit(name))


def is_tip(name: str) -> bool:
    return is_end_marker(name) or "tip" in _words(name)


def is_root(name: str) -> bool:
    return "root" in _words(name)


def is_chest(name: str) -> bool:
    return "chest" in _words(name)


def is_spine(name: str) -> bool:
    return "spine" in _words(name)


def is_pelvis(name: str) -> bool:
    return not {"pelvis", "hips", "hip"}.isdisjoint(_words(name))


def is_in_palm(name: str) -> bool:
    """A metacarpal, or a further bone of the hand itself."""
    words = [word for word in _words(name) if word not in _SIDE_OF]
    return not _IN_PALM.isdisjoint(words) or words[-1:] == ["hand"]


def meanings(names: tuple[str, ...]) -> list[Meaning]:
    """Each name's meaning, after dropping an opening word that nearly all share, such as a character's name."""
    prefixes = [re.findall(r"^[^_:.\- ]*[_:.\- ]|^", name)[0] for name in names]
    commonest = max(set(prefixes), key=prefixes.count)
    shared = commonest if prefixes.count(commonest) >= _COMMON_PREFIX_SHARE * len(names) else ""
    return [meaning(name.removeprefix(shared)) for name in names]
