"""Which landmark of the body a point's name stands for, however a lab spells it.

A name is a side, a part and where on that part, in any order: "R.Knee.Medial", "RMedKnee". Or it is a side and a code
from one of the marker sets: "RKNI", "R_FME".
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

# Landmarks that the body has once, and their names.
_MIDDLE = {
    "sacrum": "sacr sacrum sacral vsac vsacral sac s1 s2 midpsis waistback mbwt",
    "pelvis": "pelvis hip hips midhip chip hipcenter hipcentre spinebase root",
    "pelvis_cluster": "spine1",
    "thorax": "c7 cv7 ij snj sjn clav jugular notch sternalnotch manubrium manu strn sternum ster px sxs xyph xiph xp "
    "xiphoid xpro chest chestfront thorax spine3 spinetop spinechest t1 t2 t3 t4 t5 t6 t7 t8 t9 t10 tv1 tv2 tv7 tv8 "
    "tv10 spinethoracic2 spinethoracic12 t12 mai backtop c7spinalprocess",
    "neck": "neck spineshoulder shouldercenter",
    "head": "head headtop tophead thead ariel vertex topofhead",
    "face": "nose forehead headfront fronthead fhead glabella sgl nasion",
    "head_back": "headback backhead rearhead headrear occiput",
}
# Landmarks of either side, and their codes without the side.
_CODES = {
    "asis": "asi asis ias fwt waistfront frontwaist",
    "psis": "psi psis csi ips bwt waistback backwaist",
    "pelvis_cluster": "mwt ic icr ict iliaccrest iliac waist",
    "trochanter": "gt gtr gtro tro troc troch ftc trochanter greatertrochanter",
    "hip_centre": "hjc",
    "knee": "kne",
    "knee_outer": "fle lek lfe lfc lk lkn lepi lep latepi latcon lcon",
    "knee_inner": "kni knm fme mek mfe mfc mk mkn mepi medepi medcon mcon",
    "knee_centre": "kjc",
    "ankle": "ank",
    "ankle_outer": "fal lm lma lmal la",
    "ankle_inner": "med tam mm mma mmal ma",
    "ankle_centre": "ajc",
    "heel": "hee hel fcc cal calc calcaneus ca",
    "toe": "mt2 2mt mth2 sm dp1 toebase secondmetatarsal "
    "fm2 smh 2meta mtp2 meta2 met2 forefoot2 footindex bigtoe hallux hlx toetip foot",
    "toe_inner": "mt1 1mt mth1 fm firstmetatarsal fm1 fmt1 fmh 1meta mtp1 meta1 met1 forefoot1",
    "toe_outer": "mt5 5mt mth5 vm fifthmetatarsal fm5 fmt5 vmh 5meta mtp5 meta5 met5 forefoot5 smalltoe",
    "acromion": "ac acr acro acrom acromion acromium aa sae saj caj cap shouldertop topshoulder",
    "shoulder": "sho shld",
    "shoulder_front": "fsh ash",
    "shoulder_back": "bsh psh",
    "shoulder_centre": "sjc gh ghjc",
    "elbow": "elb",
    "elbow_outer": "hle el lee lel epl armlatepicondyle",
    "elbow_inner": "iel hme em mee mel mep epm armmedepicondyle",
    "elbow_centre": "ejc",
    "wrist": "wri wr",
    "wrist_inner": "wra iwr rsp rs mw rad faradius radius radialstyloid wristradial wristradius",
    "wrist_outer": "wrb owr usp uhe us lw uln faulna ulna ulnarstyloid wristulnar wristulna",
    "wrist_centre": "wjc",
    "hand": "fin finger hm2 hm5 hmc2 hand2 index pinky",
    "head": "fhd bhd hdf hdb ah ph temple temp ear auricularis",
    "face": "eye",
    "thorax": "bak bac back scap collar clavicle",
    "thigh": "thi th thap thad",
    "shank": "tib tb shn sha sh sk ttc tt hf fax tiap tiad ati tibialtub",
    # These place no joint, but help to fill the gaps of their neighbours.
    "upper_arm": "upa ua uarm uarmhigh arm delt",
    "forearm": "frm fra fasuperior",
}
# Codes that mean different things in different sets: the first of these that the set has nothing else for.
_BY_THE_SET = {
    "le": ("knee_outer", "elbow_outer"),
    "me": ("knee_inner", "elbow_inner"),
    "a": ("ankle", "acromion"),
    "foot": ("ankle",),
    "hand": ("wrist",),
}
# A rig's joints are named for the bones that start at them.
_OF_A_RIG = {"upleg": "hip", "leg": "knee", "shoulder": "thorax", "arm": "shoulder", "forearm": "elbow"}
_PARTS = {
    "hip": "hip",
    "knee": "knee kne",
    "ankle": "ankle ank malleolus malleoli mal",
    "heel": "heel",
    "toe": "toe toes forefoot foot foo",
    "shoulder": "shoulder sho",
    "elbow": "elbow elb",
    "wrist": "wrist wri",
    "hand": "hand",
    "head": "head",
    "thigh": "thigh",
    "shank": "shank shin tibia",
}
_PLACES = {
    "outer": "lateral lat outer outside out external ext o l",
    "inner": "medial med inner inside in internal int i m",
    "front": "front anterior ant",
    "back": "back rear posterior post",
    "centre": "jointcentre jointcenter centre center joint jc",
    "": "upper lower top bottom high low tip sup inf superior inferior proximal distal epicondyle condyle of",
}
_CLUSTERS = ("thigh", "shank", "upper_arm")
_SIDES = {"l": "left", "left": "left", "lt": "left", "r": "right", "right": "right", "rt": "right"}
_IDLE_WORDS = ("study", "marker", "mkr")
_LONGEST_NAME = 60  # letters


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in table.items() for word in words.split()}


def _at(part: str, place: str) -> str:
    """A place that means nothing to that part is dropped."""
    return f"{part}_{place}" if f"{part}_{place}" in _CODES else part


def _spelt_out() -> dict[str, str]:
    """Each part alone, and with a place before or behind it."""
    found = dict(_PART_OF)
    for (word, part), (where, place) in product(_PART_OF.items(), _PLACE_OF.items()):
        found[word + where] = found[where + word] = _at(part, place)
    return found


_PART_OF = _by_word(_PARTS)
_PLACE_OF = _by_word(_PLACES)
_WORDS = sorted((word for word in (*_PART_OF, *_PLACE_OF) if len(word) > 1), key=len, reverse=True)
_WORD = re.compile("|".join([*_WORDS, r"\d"]))
_OF_THE_MIDDLE = _by_word(_MIDDLE)
_OF_A_SIDE = _spelt_out() | _by_word(_CODES) | {kind.replace("_", ""): kind for kind in _CODES}


@dataclass(frozen=True)
class Landmark:
    kind: str
    side: str = ""


def _in_many_words(letters: str) -> str | None:
    """Such as "thightoplateral" and "kneelatepicondyle"."""
    words = _WORD.findall(letters)
    parts = [_PART_OF[word] for word in words if word in _PART_OF]
    if "".join(words) != letters or not parts or (parts[0] not in _CLUSTERS and not letters.isalpha()):
        return None
    return _at(parts[0], next(filter(None, map(_PLACE_OF.get, words)), ""))


def _of_a_side(letters: str) -> str | None:
    if letters in _OF_A_SIDE:
        return _OF_A_SIDE[letters]
    kind = _OF_A_SIDE.get(letters.rstrip("0123456789"))
    return kind if kind in _CLUSTERS else _in_many_words(letters)


def _words(name: str) -> list[str]:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", re.sub(r"^p(?=[A-Z])", "", name))  # Xsens's "pLeftASI"
    return [word.lower() for word in words if word.lower() not in _IDLE_WORDS]


def _sides_and_codes(name: str) -> list[tuple[str, str]]:
    """Each way in which the name may be a side and something else, the likeliest first."""
    words = _words(name)
    letters = "".join(words)
    readings = [(word, "".join(words[:at] + words[at + 1 :])) for at, word in enumerate(words) if word in _SIDES]
    readings += [(side, letters.removeprefix(side)) for side in _SIDES if letters.startswith(side)]
    readings += [(side, letters.removesuffix(side)) for side in _SIDES if letters.endswith(side)]
    return [(_SIDES[side], code) for side, code in readings]


def landmark(name: str) -> Landmark | None:
    """What the name means by itself."""
    if len(name) > _LONGEST_NAME:
        return None
    if kind := _OF_THE_MIDDLE.get("".join(_words(name))):
        return Landmark(kind)
    return next((Landmark(kind, side) for side, code in _sides_and_codes(name) if (kind := _of_a_side(code))), None)


def _joint_at(kind: str) -> str:
    return "shoulder" if kind == "acromion" else kind.partition("_")[0]


def landmarks_of(names: Sequence[str]) -> list[Landmark | None]:
    """What they mean as one set."""
    found = [landmark(name) for name in names]
    readings = [next(iter(_sides_and_codes(name)), ("", "")) for name in names]
    if any(code == "upleg" for _, code in readings):
        rigs = [Landmark(_OF_A_RIG[code], side) if code in _OF_A_RIG else None for side, code in readings]
        found = [own or mark for own, mark in zip(rigs, found, strict=True)]
    joints = {_joint_at(mark.kind) for mark in found if mark}
    for index, (side, code) in enumerate(readings):
        for kind in _BY_THE_SET.get(code, ())[::-1]:
            if _joint_at(kind) not in joints:
                found[index] = Landmark(kind, side)
    return found


def subject_and_label(name: str) -> tuple[str, str]:
    """Apart, from "Kim:LASI", and from "Skeleton_001_LASI" if the label is a landmark's."""
    if ":" in name:
        subject, label = name.rsplit(":", 1)
        return subject.strip(), label.strip()
    if not landmark(name):
        for separator in re.finditer(r"[_. -]", name):
            if landmark(name[separator.end() :]):
                return name[: separator.start()], name[separator.end() :]
    return "", name
