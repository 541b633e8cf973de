"""Word's fields, which are how older files and tables of contents hold their links."""

import re
from dataclasses import dataclass

from pulpie_cli.readers.common.elements import Element, tag_of, value_of
from pulpie_cli.readers.office.blocks import Span, linked
from pulpie_cli.readers.office.docx_styles import is_on

_HYPERLINK = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\]\S*))?(?:.*?\\l\s+"([^"]*)")?', re.S)
_REFERENCE = re.compile(r"\s*REF\s+(\S+).*\\h", re.DOTALL)
_LONGEST_INSTRUCTION = 4000


@dataclass(slots=True)
class _Field:
    instruction: str = ""
    result: int | None = None
    """Where among the paragraph's spans the result starts."""


class Fields:
    """The fields that are open in one paragraph."""

    def __init__(self) -> None:
        self._open: list[_Field] = []

    def take(self, node: Element, spans: list[Span]) -> None:
        """Follow a `fldChar` or an `instrText`, and rewrite a result in `spans` as it ends."""
        step = value_of(node, "fldCharType")
        if step == "begin":
            self._open.append(_Field())
            spans += map(_check_box, node.iterfind("{*}ffData/{*}checkBox"))
        elif not self._open:
            return
        elif tag_of(node) == "instrText":
            field = self._open[-1]
            field.instruction = (field.instruction + (node.text or ""))[:_LONGEST_INSTRUCTION]
        elif step == "separate":
            self._open[-1].result = len(spans)
        elif (field := self._open.pop()).result is not None:
            if self._open and self._open[-1].result is None:  # It is part of an instruction.
                del spans[field.result :]
            elif address := address_in(field.instruction):
                spans[field.result :] = linked(spans[field.result :], address)


def _check_box(box: Element) -> Span:
    checked = box.find("{*}checked")
    return Span("☒" if is_on(box.find("{*}default") if checked is None else checked) else "☐")


def address_in(instruction: str) -> str:
    instruction = instruction[:_LONGEST_INSTRUCTION]
    if link := _HYPERLINK.match(instruction):
        return (link[1] or link[2] or "") + (f"#{link[3]}" if link[3] else "")
    reference = _REFERENCE.match(instruction)
    return f"#{reference[1]}" if reference else ""
