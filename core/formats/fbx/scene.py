"""An FBX file's objects, their properties, and the connections between them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from .tree import Element

WORLD = 0  # the id that the top nodes connect to
_NAME_ENDS = "\0\1"  # between an object's name and its class
_TICKS, _NEW_TICKS = 46_186_158_000, 141_120_000  # in a second
_KEEPS_OLD_TICKS = 127  # the header's TCDefinition
_CLASSES = {
    "AnimationStack": "AnimStack",
    "AnimationLayer": "AnimLayer",
    "AnimationCurveNode": "AnimCurveNode",
    "AnimationCurve": "AnimCurve",
}


def name_of(obj: Element) -> str:
    name: str = obj[1].partition(_NAME_ENDS)[0]
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _entries(owner: Element) -> dict[str, Element]:
    return {entry[0]: entry for table in owner.all("Properties70") for entry in table.all("P")}


def properties(owner: Element) -> dict[str, list[Any]]:
    """An entry has its name, type, label and flags, and then these values."""
    return {name: entry.values()[4:] for name, entry in _entries(owner).items()}


def set_property(owner: Element, name: str, about: Sequence[str], codes: str, *values: Any) -> None:
    """`about` is the type, label and flags, for an entry that is not there yet."""
    new = Element.of("P", "SSSS" + codes, name, *about, *values)
    if (old := _entries(owner).get(name)) is None:
        owner.child("Properties70").children.append(new)
    else:
        old.raw[4:] = new.raw[4:]


class Scene:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.objects = {obj[0]: obj for obj in root.child("Objects").children if len(obj.raw) >= 3}
        self.settings = root.find("GlobalSettings") or Element("")
        header = root.find("FBXHeaderExtension") or Element("")
        definition = (header.find("OtherFlags") or Element("")).get("TCDefinition", _KEEPS_OLD_TICKS)
        has_new_ticks = header.get("FBXHeaderVersion", 0) >= 1004 and definition != _KEEPS_OLD_TICKS
        self.ticks = _NEW_TICKS if has_new_ticks else _TICKS
        # By an object's id: the other end of each connection, its property, and the connection's own element.
        self._sources = defaultdict[int, list[tuple[int, str, Element]]](list)
        self._targets = defaultdict[int, list[tuple[int, str, Element]]](list)
        for connection in root.child("Connections").all("C"):
            self._index(connection)
        self._next_id = 1

    def _index(self, connection: Element) -> None:
        kind, source, target, *rest = connection.values()
        if kind in ("OO", "OP"):
            self._sources[target].append((source, rest[0] if rest else "", connection))
            self._targets[source].append((target, rest[0] if rest else "", connection))

    def every(self, kind: str) -> list[Element]:
        return [obj for obj in self.objects.values() if obj.name == kind]

    def _found(self, links: list[tuple[int, str, Element]], kind: str | None) -> Iterator[tuple[Element, str]]:
        ends = ((self.objects.get(other), name) for other, name, _ in links)
        return ((obj, name) for obj, name in ends if obj is not None and kind in (None, obj.name))

    def sources(self, obj: Element, kind: str | None = None) -> list[tuple[Element, str]]:
        """The objects that connect to this one, each with the property that it connects to, or ""."""
        return list(self._found(self._sources[obj[0]], kind))

    def targets(self, obj: Element, kind: str | None = None) -> list[tuple[Element, str]]:
        return list(self._found(self._targets[obj[0]], kind))

    def parts(self, obj: Element, kind: str, subtype: str | None = None) -> list[Element]:
        return [part for part, _ in self.sources(obj, kind) if subtype in (None, part[2])]

    def defaults(self, kind: str) -> dict[str, list[Any]]:
        """The properties that objects of this kind have unless they say otherwise."""
        types = (entry for table in self.root.all("Definitions") for entry in table.all("ObjectType"))
        templates = [template for entry in types if entry[0] == kind for template in entry.all("PropertyTemplate")]
        return properties(templates[0]) if templates else {}

    def connect(self, source: Element, target: Element | None, name: str = "") -> None:
        ends = source[0], WORLD if target is None else target[0]
        connection = Element.of("C", "SLLS", "OP", *ends, name) if name else Element.of("C", "SLL", "OO", *ends)
        self.root.child("Connections").children.append(connection)
        self._index(connection)

    def disconnect(self, source: Element, target: Element | None, name: str = "") -> None:
        target_id = WORLD if target is None else target[0]
        for link in [link for link in self._targets[source[0]] if link[:2] == (target_id, name)]:
            self._targets[source[0]].remove(link)
            self._sources[target_id].remove((source[0], name, link[2]))
            self.root.child("Connections").children.remove(link[2])

    def add(self, kind: str, name: str, subtype: str = "") -> Element:
        while self._next_id in self.objects or self._sources.get(self._next_id) or self._targets.get(self._next_id):
            self._next_id += 1
        obj = Element.of(kind, "LSS", self._next_id, name + _NAME_ENDS + _CLASSES.get(kind, kind), subtype)
        obj.is_block = True
        self.objects[self._next_id] = obj
        self.root.child("Objects").children.append(obj)
        self._count(Counter([kind]))
        return obj

    def remove(self, objects: Collection[Element]) -> None:
        gone = {self.objects.pop(number) for number in {obj[0] for obj in objects}}
        links = {link[2] for obj in gone for link in (*self._sources[obj[0]], *self._targets[obj[0]])}
        for section, dropped in ((self.root.child("Objects"), gone), (self.root.child("Connections"), links)):
            section.children = [child for child in section.children if child not in dropped]
        self._count(Counter({kind: -count for kind, count in Counter(obj.name for obj in gone).items()}))

    def _count(self, changes: Counter[str]) -> None:
        """Autodesk's reader goes by the counts that the file declares."""
        definitions = self.root.child("Definitions")
        for kind, change in changes.items():
            entry = next((entry for entry in definitions.all("ObjectType") if entry[0] == kind), None)
            if entry is None:
                definitions.children.append(entry := Element.of("ObjectType", "S", kind))
            for counted in (entry, definitions):
                counted.put("Count", "I", max(counted.get("Count", 0) + change, 0))
