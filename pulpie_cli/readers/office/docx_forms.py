"""Find the values that Word shows in form fields and content controls."""

from lxml import etree

from pulpie_cli.readers.common.elements import Element, number_of, tag_of, value_of
from pulpie_cli.readers.office.docx_styles import WordStyles, is_on
from pulpie_cli.readers.office.ooxml import PackagePart

_CHOICES = ("dropDownList", "comboBox")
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
    for properties, content in controls:
        if not _read_text(content) and (value := _stored_value(properties)):
            _set_text(content, value)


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
            labels = {value_of(item, "value"): value_of(item, "displayText") for item in node}
            return labels.get(chosen) or chosen
    return ""


def _check_box(toggle: Element | None) -> str:
    return "☒" if is_on(toggle) else "☐"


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
