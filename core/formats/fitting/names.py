"""Which landmark of the body a point's name stands for, however a lab spells it.

A name is a side, a part and where on that part, in any order: "R.Knee.Medial", "RMedKnee". Or it is a side and a code
from one of the marker sets: "RKNI", "R_FME".
"""

import re
from dataclasses import dataclass
from itertools import product

# Landmarks that the body has once, and their names.
_MIDDLE = {
    "sacrum": "sacr sacrum sacral vsac vsacral sac s1 s2 midpsis waistback mbwt",
    "pelvis": "pelvis hip hips midhip chip hipcenter hipcentre spinebase root",
    "pelvis_cluster": "spine1",
    "thorax": "c7 cv7 ij snj sjn clav jugular notch sternalnotch manubrium manu strn sternum ster px sxs xyph xiph xp "
    "xiphoid xpro chest chestfront thorax spine3 spinetop spinechest t1 t2 t3 t4 t5 t6 t7 t8 t9 t10 tv1 tv2 tv7 tv8 "
    "tv10 spinethoracic2",
    "neck": "neck spineshoulder shouldercenter",
    "head": "head headtop tophead thead ariel vertex",
    "face": "nose forehead headfront fronthead fhead glabella nasion",
    "head_back": "headback backhead rearhead headrear occiput",
}
# Landmarks of either side, and their codes without the side.
_CODES = {
    "asis": "asi asis ias fwt waistfront frontwaist",
    "psis": "psi psis ips bwt waistback backwaist",
    "pelvis_cluster": "mwt ic icr ict iliaccrest iliac waist",
    "trochanter": "gt gtr gtro tro troc troch ftc trochanter greatertrochanter",
    "hip_centre": "hjc",
    "knee": "kne",
    "knee_outer": "fle lek lfe lfc lk lkn lepi",
    "knee_inner": "kni knm fme mek mfe mfc mk mkn mepi",
    "knee_centre": "kjc",
    "ankle": "ank",
    "ankle_outer": "fal lm lma lmal",
    "ankle_inner": "med tam mm mma mmal",
    "ankle_centre": "ajc",
    "heel": "hee hel fcc cal calc calcaneus ca",
    "toe": "mt2 fm2 smh 2meta mtp2 meta2 met2 forefoot2 footindex bigtoe hallux hlx toetip foot",
    "toe_inner": "mt1 fm1 fmt1 fmh 1meta mtp1 meta1 met1 forefoot1",
    "toe_outer": "mt5 fm5 fmt5 vmh 5meta mtp5 meta5 met5 forefoot5 smalltoe",
    "acromion": "ac acr acro acrom acromion acromium aa sae saj cap shouldertop topshoulder",
    "shoulder": "sho",
    "shoulder_front": "fsh",
    "shoulder_back": "bsh",
    "shoulder_centre": "sjc gh ghjc",
    "elbow": "elb",
    "elbow_outer": "hle el lee lel epl",
    "elbow_inner": "iel hme em mee mel mep epm",
    "elbow_centre": "ejc",
    "wrist": "wri wr",
    "wrist_inner": "wra iwr rsp rs mw radius radialstyloid wristradial wristradius",
    "wrist_outer": "wrb owr usp uhe us lw ulna ulnarstyloid wristulnar wristulna",
    "wrist_centre": "wjc",
    "hand": "fin finger hm2 hm5 hmc2 hand2 index pinky",
    "head": "fhd bhd hdf hdb temple temp ear",
    "face": "eye",
    "thorax": "bak bac scap collar clavicle",
    "thigh": "thi th",
    "shank": "tib shn sha sk ttc fax",
}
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
    "outer": "lateral lat outer outside out o l",
    "inner": "medial med inner inside in i m",
    "front": "front anterior ant",
    "back": "back rear posterior post",
    "centre": "jointcentre jointcenter centre center joint jc",
    "": "upper lower top tip sup inf superior inferior",
}
_CLUSTERS = ("thigh", "shank")
_SIDES = {"l": "left", "left": "left", "lt": "left", "r": "right", "right": "right", "rt": "right"}
_IDLE_WORDS = ("study", "marker", "mkr")


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in table.items() for word in words.split()}


def _spelt_out() -> dict[str, str]:
    """Each part alone, and with a place before or behind it. A place that means nothing to that part is dropped."""
    found = _by_word(_PARTS)
    for (word, part), (where, place) in product(_by_word(_PARTS).items(), _by_word(_PLACES).items()):
        kind = f"{part}_{place}" if f"{part}_{place}" in _CODES else part
        found[word + where] = found[where + word] = kind
    return found


_OF_THE_MIDDLE = _by_word(_MIDDLE)
_OF_A_SIDE = _spelt_out() | _by_word(_CODES) | {kind.replace("_", ""): kind for kind in _CODES}


@dataclass(frozen=True)
class Landmark:
    kind: str
    side: str = ""


def _of_a_side(letters: str) -> str | None:
    if letters in _OF_A_SIDE:
        return _OF_A_SIDE[letters]
    kind = _OF_A_SIDE.get(letters.rstrip("0123456789"))
    return kind if kind in _CLUSTERS else None


def landmark(name: str) -> Landmark | None:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]
    words = [word for word in words if word not in _IDLE_WORDS]
    letters = "".join(words)
    if letters in _OF_THE_MIDDLE:
        return Landmark(_OF_THE_MIDDLE[letters])
    readings = [(word, "".join(words[:at] + words[at + 1 :])) for at, word in enumerate(words) if word in _SIDES]
    readings += [(side, letters.removeprefix(side)) for side in _SIDES if letters.startswith(side)]
    readings += [(side, letters.removesuffix(side)) for side in _SIDES if letters.endswith(side)]
    for side, rest in readings:
        if kind := _of_a_side(rest):
            return Landmark(kind, _SIDES[side])
    return None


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
