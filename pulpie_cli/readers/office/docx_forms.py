"""Find the values that Word shows in form fields and content controls."""

import re
from functools import cached_property

from lxml import etree

from pulpie_cli.readers.common.budget import NODE_BYTES
from pulpie_cli.readers.common.elements import Element, number_of, tag_of, value_of
from pulpie_cli.readers.office.blocks import format_check_box
from pulpie_cli.readers.office.docx_styles import WordStyles
from pulpie_cli.readers.office.ooxml import PackagePart, is_on

_CHOICES = ("dropDownList", "comboBox")
_PATH_STEP = re.compile(r"(@?)(?:[\w.-]++:)?([\w.-]++)(?:\[([0-9]{1,6})\])?")
_PROMPT_STYLES = ("placeholder text", "placeholdertext")


def read_form_field(start: Element) -> str:
    """Return the value of the legacy form field that a `fldChar` begins, or "" for other fields."""
    if (box := start.find("{*}ffData/{*}checkBox")) is not None:
        checked = box.find("{*}checked")
        return _check_box(box.find("{*}default") if checked is None else checked)
    if (choices := start.find("{*}ffData/{*}ddList")) is not None:
        default = number_of(choices.find("{*}default"))
        entries = dict(enumerate(choices.iterfind("{*}listEntry")))
        return value_of(entries.get(number_of(choices.find("{*}result"), default=default)))
    return ""


def update_content_controls(main: PackagePart, styles: WordStyles) -> None:
    """Make each content control hold the text of its value, and no prompt if it has none."""
    controls = [
        (properties, content)
        for control in main.root.iter("{*}sdt")
        if (properties := control.find("{*}sdtPr")) is not None
        and (content := control.find("{*}sdtContent")) is not None
        and content.find(".//{*}sdt") is None
    ]
    unfilled = [pair for pair in controls if is_on(pair[0].find("{*}showingPlcHdr"))]
    prompts = _read_prompts(main) if unfilled else {}
    for properties, content in unfilled:
        if _shows_prompt(properties, content, prompts, styles):
            _set_text(content, "")
    data = _BoundData(main)
    for properties, content in controls:
        text = _read_text(content)
        # A date or a choice is shown in another form than it is bound in, so its text is kept.
        if not text or properties.find("{*}text") is not None:
            value = data.find_value(properties) or text or _stored_value(properties)
            if "".join(value.split()) != "".join(text.split()):
                _set_text(content, value)


class _BoundData:
    """The custom XML from which Word fills content controls as it opens a document."""

    def __init__(self, main: PackagePart) -> None:
        self._main = main
        self._children: dict[Element, dict[str, list[Element]]] = {}

    @cached_property
    def _stores(self) -> dict[str, PackagePart]:
        return {
            value_of(part.find_related("customXmlProps").optional_root, "itemID").upper(): part
            for part in self._main.list_related("customXml")
        }

    def find_value(self, properties: Element) -> str:
        """Return the value that a control is bound to, if a plain path leads to it."""
        if (binding := properties.find("{*}dataBinding")) is None:
            return ""
        store = self._stores.get(value_of(binding, "storeItemID").upper())
        value = self._follow(store.optional_root, value_of(binding, "xpath")) if store else ""
        self._main.archive.budget.spend(len(value))
        if properties.find("{*}date") is not None:
            return value.partition("T")[0]
        if properties.find("{*}picture") is not None or value.startswith("<"):  # Not plain text.
            return ""
        return "" if properties.find("{*}checkbox") is not None else _label_of(value, properties)

    def _follow(self, node: Element, path: str) -> str:
        for step in map(_PATH_STEP.fullmatch, path.split("/")[2:]):
            if step is None:
                return ""
            if step[1]:
                self._main.archive.budget.spend(len(node.attrib) * NODE_BYTES)
                keys = (key for key in node.attrib if str(key).rpartition("}")[2] == step[2])
                return node.get(next(keys, step[2]), "").strip()
            if node not in self._children:
                self._children[node] = {}
                for child in node:
                    self._children[node].setdefault(tag_of(child), []).append(child)
            siblings, position = self._children[node].get(step[2], []), int(step[3] or 1)
            if not 0 < position <= len(siblings):
                return ""
            node = siblings[position - 1]
        return (node.text or "").strip()


def _read_prompts(main: PackagePart) -> dict[str, str]:
    glossary = main.find_related("glossaryDocument").optional_root
    return {
        value_of(entry.find("{*}docPartPr/{*}name")): _read_text(entry)
        for entry in glossary.iterfind("{*}docParts/{*}docPart")
    }


def _shows_prompt(
    properties: Element, content: Element, prompts: dict[str, str], styles: WordStyles
) -> bool:
    """Return whether a control that is marked as unfilled shows a prompt such as "Choose an item".

    Programs often fill one in and leave the mark, and a template's sample text has it too.
    """
    text = _read_text(content)
    if text != prompts.get(value_of(properties.find("{*}placeholder/{*}docPart")), text):
        return False
    style = styles.name_of(value_of(content.find(".//{*}r/{*}rPr/{*}rStyle")))
    is_choice = any(tag_of(node) in _CHOICES for node in properties)
    values = (value_of(item, "displayText") for item in properties.iterfind("*/{*}listItem"))
    return style.lower() in _PROMPT_STYLES or (is_choice and text not in values)


def _stored_value(properties: Element) -> str:
    """Return the value that a control's properties record, for one that has no text."""
    if is_on(properties.find("{*}showingPlcHdr")):
        return ""
    for node in properties:
        if tag_of(node) == "checkbox":
            return _check_box(node.find("{*}checked"))
        if tag_of(node) == "date":
            return value_of(node, "fullDate").partition("T")[0]
        if tag_of(node) in _CHOICES and (chosen := value_of(node, "lastValue")):
            return _label_of(chosen, properties)
    return ""


def _label_of(value: str, properties: Element) -> str:
    """Return the text with which a control's list shows a value, or else the value."""
    items = properties.iterfind("*/{*}listItem")
    labels = {value_of(item, "value"): value_of(item, "displayText") for item in items}
    return (value and labels.get(value)) or value


def _check_box(toggle: Element | None) -> str:
    return format_check_box(is_checked=is_on(toggle))


def _read_text(parent: Element) -> str:
    """Return the text under an element, with U+FFFC for each character of a symbol font."""
    nodes = parent.iter("{*}t", "{*}sym")
    return "".join("\ufffc" if tag_of(node) == "sym" else node.text or "" for node in nodes).strip()


def _set_text(content: Element, text: str) -> None:
    for node in content.iter("{*}t"):
        node.text, text = text, ""
    if text:
        paragraph = next(content.iter("{*}p"), content)
        etree.SubElement(etree.SubElement(paragraph, "r"), "t").text = text
