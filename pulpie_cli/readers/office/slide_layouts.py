"""What a slide's placeholders inherit from its layout and its master: places and bullets."""

from pulpie_cli.readers.common.elements import Element, number_of, tag_of, value_of
from pulpie_cli.readers.office.ooxml import Part

_BULLETS = ("buNone", "buAutoNum", "buChar", "buBlip")
_BODIES = ("body", "obj")


def placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def role_of(shape: Element) -> str:
    """A placeholder's type, such as `title`; empty for any other shape."""
    mark = placeholder(shape)
    return "" if mark is None else mark.get("type", "obj")


class Layout:
    def __init__(self, part: Part) -> None:
        master = part.related("slideMaster").optional_root
        shapes = [shape for shape in part.optional_root.iterfind(".//{*}sp") if role_of(shape)]
        self._by_index = {value_of(placeholder(shape), "idx"): shape for shape in shapes}
        self._by_role = {role_of(shape): shape for shape in reversed(shapes)}
        self._masters = {role_of(shape): shape for shape in master.iterfind(".//{*}sp")}
        self._body_style = master.find("{*}txStyles/{*}bodyStyle")

    def place(self, shape: Element) -> tuple[int, int]:
        """Its top and its left."""
        for each in self._lineage(shape):
            for path in ("*/{*}xfrm/{*}off", "{*}xfrm/{*}off"):
                if (offset := each.find(path)) is not None:
                    return number_of(offset, "y"), number_of(offset, "x")
        return 0, 0

    def bullet(self, shape: Element, paragraph: Element, level: int) -> Element | None:
        """The `buChar` or `buAutoNum` that marks a paragraph, if any does."""
        lists = [each.find("{*}txBody/{*}lstStyle") for each in self._lineage(shape)]
        lists += [self._body_style] if role_of(shape) in _BODIES else []
        inherited = (each.find(f"{{*}}lvl{level + 1}pPr") for each in lists if each is not None)
        for properties in (paragraph.find("{*}pPr"), *inherited):
            for node in properties if properties is not None else ():
                if tag_of(node) in _BULLETS:
                    return None if tag_of(node) == "buNone" else node
        return None

    def _lineage(self, shape: Element) -> list[Element]:
        if not (role := role_of(shape)):
            return [shape]
        in_layout = self._by_index.get(value_of(placeholder(shape), "idx"), self._by_role.get(role))
        in_master = self._masters.get("body" if role in _BODIES else role)
        return [each for each in (shape, in_layout, in_master) if each is not None]
