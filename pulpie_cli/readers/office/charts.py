"""Read the data of charts and the text of SmartArt, which Word and PowerPoint store alike."""

from html import escape

from pulpie_cli.readers.common.elements import Element, number_of, text_of, value_of
from pulpie_cli.readers.office.blocks import MAX_LIST_LEVEL, OfficeBlock, ParagraphKind
from pulpie_cli.readers.office.grid import SheetGrid
from pulpie_cli.readers.office.number_formats import format_value
from pulpie_cli.readers.office.ooxml import PackagePart


def read_graphic_frame(frame: Element, part: PackagePart) -> list[OfficeBlock]:
    """Return the blocks of a frame's chart or diagram, or an empty list if it has neither."""
    if (chart := frame.find(".//{*}graphicData/{*}chart")) is not None:
        return _read_chart(part.follow(chart))
    if (diagram := frame.find(".//{*}graphicData/{*}relIds")) is not None:
        return _read_diagram(part.follow(diagram, "dm").optional_root)
    return []


def _read_chart(part: PackagePart) -> list[OfficeBlock]:
    """Return a chart's title, and a table with a row per category and a column per series."""
    grid, column = SheetGrid(part.archive.budget), 0
    categories: dict[int, str] | None = None
    for series in part.optional_root.iterfind(".//{*}ser"):
        labels = _read_points(series.find("{*}cat")) or _read_points(series.find("{*}xVal"))
        values = _read_points(series.find("{*}val")) or _read_points(series.find("{*}yVal"))
        name = " ".join(map(text_of, series.iterfind("{*}tx//{*}v"))) or "Value"
        columns = [(name, values)]
        if labels and labels != categories:
            columns.insert(0, ("", labels))
            categories = labels
        for heading, points in columns:
            for row, text in (points | {-1: heading}).items():
                grid.put(row, column, text)
            column += 1
    title = _read_text(part.optional_root.find("{*}chart/{*}title"))
    return [
        OfficeBlock(ParagraphKind.TEXT, title and f"<b>{title}</b>"),
        OfficeBlock(ParagraphKind.RAW_HTML, grid.render()),
    ]


def _read_points(data: Element | None) -> dict[int, str]:
    if data is None:
        return {}
    code = data.findtext(".//{*}formatCode")
    points: dict[int, str] = {}
    for point in data.iterfind(".//{*}pt"):  # Categories of several levels come innermost first.
        text, index = point.findtext("{*}v") or "", number_of(point, "idx")
        text = format_value(text, point.get("formatCode", code)) if code else text
        points[index] = f"{text} {points.get(index, '')}".strip()
    return points


def _read_diagram(data: Element) -> list[OfficeBlock]:
    """Return a SmartArt diagram as a nested list."""
    texts = {value_of(point, "modelId"): _read_text(point) for point in data.iterfind(".//{*}pt")}
    links = [link for link in data.iterfind(".//{*}cxn") if link.get("type", "parOf") == "parOf"]
    children: dict[str, list[str]] = {}
    for link in sorted(links, key=lambda link: number_of(link, "srcOrd"), reverse=True):
        children.setdefault(link.get("srcId", ""), []).append(link.get("destId", ""))
    with_parent = {name for names in children.values() for name in names}
    stack = [(name, 0) for name in reversed(texts) if name not in with_parent]
    items = []
    while stack:
        name, level = stack.pop()
        if text := texts.pop(name, ""):
            items.append(OfficeBlock(ParagraphKind.LIST_ITEM, text, min(level, MAX_LIST_LEVEL)))
        stack += [(child, level + 1) for child in children.pop(name, [])]
    return items


def _read_text(parent: Element | None) -> str:
    paragraphs = parent.iterfind(".//{*}p") if parent is not None else ()
    lines = ("".join(map(text_of, paragraph.iterfind(".//{*}t"))) for paragraph in paragraphs)
    return escape(" ".join(lines).strip())
