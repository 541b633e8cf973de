"""Find the values that an OpenDocument file shows in its form controls and fields."""

from pulpie_cli.readers.common.elements import TRUE, Element, tag_of, value_of
from pulpie_cli.readers.office.blocks import format_check_box


def read_controls(root: Element) -> dict[str, str]:
    """Return the value of each form control, by id."""
    controls = (control for form in root.iter("{*}form") for control in form)
    return {value_of(control, "id"): _read_control(control) for control in controls}


def _read_control(control: Element) -> str:
    match tag_of(control):
        case "checkbox" | "radio":
            state = value_of(control, "current-state") or value_of(control, "current-selected")
            mark = format_check_box(is_checked=state in ("checked", *TRUE))
            return f"{mark} {value_of(control, 'label')}".strip()
        case "listbox":
            chosen = (node for node in control if value_of(node, "current-selected") in TRUE)
            return ", ".join(value_of(node, "label") for node in chosen)
        case "password" | "hidden":
            return ""
    return value_of(control, "current-value")


def read_fieldmark(node: Element) -> str:
    """Return the value of a drop-down or a check box, as LibreOffice stores those of Word."""
    pairs = [(value_of(parameter, "name"), value_of(parameter, "value")) for parameter in node]
    if value_of(node, "type").endswith("FORMCHECKBOX"):
        return format_check_box(is_checked=dict(pairs).get("Checkbox_Checked") in TRUE)
    entries = (value for name, value in pairs if name == "Dropdown_ListEntry")
    by_index = {str(index): entry for index, entry in enumerate(entries)}
    return by_index.get(dict(pairs).get("Dropdown_Selected", "0"), "")
