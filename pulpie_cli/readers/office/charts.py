"""Read the data of charts and the text of SmartArt, which all of Office stores alike."""

from collections.abc import Callable, Iterable, Iterator
from html import escape
from typing import NamedTuple, TypeAlias

from pulpie_cli.readers.common.elements import Element, number_of, text_of, value_of
from pulpie_cli.readers.office.blocks import MAX_LIST_LEVEL, OfficeBlock, ParagraphKind
from pulpie_cli.readers.office.grid import SheetGrid
from pulpie_cli.readers.office.number_formats import format_value
from pulpie_cli.readers.office.ooxml import PackagePart, read_drawing_lines

_Points: TypeAlias = dict[int, str]
"""The HTML of each value of a series, by its position."""
_Lookup: TypeAlias = Callable[[str], _Points | None]

MAX_REPEATED_POINTS = 100
"""A longer series that is also on a sheet is named, and not repeated."""
_SERIES_TAGS = (("{*}tx",), ("{*}cat", "{*}xVal"), ("{*}val", "{*}yVal"), ("{*}bubbleSize",))


class _Series(NamedTuple):
    """The elements that hold the data of one series."""

    name: Element | None
    labels: Element | None
    values: Element | None
    sizes: Element | None


def read_graphic_frame(
    frame: Element, part: PackagePart, lookup: _Lookup = lambda _: None
) -> list[OfficeBlock]:
    """Return the blocks of a frame's chart or diagram, or an empty list if it has neither.

    In a workbook, `lookup` gives the cells of a range such as `Sales!$B$2:$B$9`.
    """
    if (chart := frame.find(".//{*}graphicData/{*}chart")) is not None:
        return _read_chart(part.follow(chart), lookup)
    if (diagram := frame.find(".//{*}graphicData/{*}relIds")) is not None:
        return _read_diagram(part.follow(diagram, "dm").optional_root)
    return []


def make_chart(title: str, details: Iterable[str], table: str) -> list[OfficeBlock]:
    """Return a chart's blocks, from the HTML of its title, of its axes' titles and of its data."""
    detail = ", ".join(dict.fromkeys(filter(None, details)))
    caption = f"<b>{title}</b> ({detail})" if title and detail else f"<b>{title or detail}</b>"
    return [
        OfficeBlock(ParagraphKind.TEXT, caption if title or detail else ""),
        OfficeBlock(ParagraphKind.RAW_HTML, table),
    ]


def _read_chart(part: PackagePart, lookup: _Lookup) -> list[OfficeBlock]:
    """Return a chart's titles, and a table with a row per category and a column per series."""
    root, grid = part.optional_root, SheetGrid(part.archive.budget)
    titles = {
        tag: [_read_title(axis, lookup) for axis in root.iterfind(f"{{*}}chart/*/{{*}}{tag}")]
        for tag in ("catAx", "dateAx", "valAx")
    }
    corner = next(filter(None, titles["catAx"] + titles["dateAx"]), "")
    details, columns, categories = titles["valAx"], [], None
    for series in _find_series(root):
        names, labels, values, sizes = (_read_points(data, lookup) for data in series)
        name = " ".join(names.values()) or "Value"
        source = "" if series.values is None else series.values.findtext(".//{*}f") or ""
        if len(values) > MAX_REPEATED_POINTS and lookup(source):
            details.append(f"{name}: {escape(source.replace('$', ''))}")
            continue
        if labels and labels != categories:
            columns.append((corner, labels))
            categories = labels
        columns += [(name, values)] if values else []
        columns += [("Size", sizes)] if sizes else []
        part.archive.budget.spend(len(corner))
    for column, (heading, points) in enumerate(columns):
        for row, html in (points | {-1: heading}).items():
            if html:
                grid.put_html(row, column, html)
    return make_chart(_read_title(root.find("{*}chart"), lookup), details, grid.render())


def _find_series(root: Element) -> Iterator[_Series]:
    for series in root.iterfind(".//{*}ser"):
        yield _Series(*(next(series.iterchildren(*tags), None) for tags in _SERIES_TAGS))
    # The kinds that came with Office 2016, such as the waterfall, store their data apart.
    names = {
        value_of(node.find("{*}dataId")): node.find("{*}tx") for node in root.iter("{*}series")
    }
    for data in root.iterfind("{*}chartData/{*}data"):
        name = names.get(value_of(data, "id"))
        yield _Series(name, data.find("{*}strDim"), data.find("{*}numDim"), None)


def _read_title(parent: Element | None, lookup: _Lookup) -> str:
    """Return the title of a chart or an axis, which is typed or is taken from a cell."""
    text = parent.find("{*}title/{*}tx") if parent is not None else None
    return _read_text(text) or " ".join(_read_points(text, lookup).values())


def _read_points(data: Element | None, lookup: _Lookup) -> _Points:
    """Return the values that the chart has a copy of, or else those of the cells that it names."""
    if data is None:
        return {}
    code = data.findtext(".//{*}formatCode") or value_of(data.find("{*}lvl"), "formatCode")
    texts: dict[int, list[str]] = {}
    for point in data.iterfind(".//{*}pt"):  # Categories of several levels come innermost first.
        text = text_of(point).strip()
        text = format_value(text, point.get("formatCode", code)) if code else text
        texts.setdefault(number_of(point, "idx"), []).append(text)
    points = {index: escape(" ".join(reversed(levels))) for index, levels in texts.items()}
    if not points and (literal := data.findtext(".//{*}v")):
        return {0: escape(literal)}
    return points or lookup(data.findtext(".//{*}f") or "") or {}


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
    return escape(" ".join(read_drawing_lines(parent)))
