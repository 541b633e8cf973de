"""The data of charts and the text of SmartArt, which Word and PowerPoint keep alike."""

from html import escape

from pulpie_cli.readers.common.elements import Element, number_of, text_of, value_of
from pulpie_cli.readers.office.blocks import DEEPEST_ITEM, Block, Kind
from pulpie_cli.readers.office.grid import Grid
from pulpie_cli.readers.office.ooxml import Part
from pulpie_cli.readers.sheets.numbers import shown


def drawn(frame: Element, part: Part) -> list[Block]:
    """Nothing if the frame holds neither a chart nor a diagram."""
    if (chart := frame.find(".//{*}graphicData/{*}chart")) is not None:
        return _chart(part.follow(chart))
    if (diagram := frame.find(".//{*}graphicData/{*}relIds")) is not None:
        return _diagram(part.follow(diagram, "dm").optional_root)
    return []


def _chart(part: Part) -> list[Block]:
    """A row for each category and a column for each series."""
    grid, column = Grid(part.archive.budget), 0
    categories: dict[int, str] | None = None
    for series in part.optional_root.iterfind(".//{*}ser"):
        own = _points(series.find("{*}cat")) or _points(series.find("{*}xVal"))
        columns = [] if own == categories or not own else [("", own)]
        name = " ".join(map(text_of, series.iterfind("{*}tx//{*}v"))) or "Value"
        columns.append((name, _points(series.find("{*}val")) or _points(series.find("{*}yVal"))))
        categories = own or categories
        for heading, points in columns:
            for row, text in (points | {-1: heading}).items():
                grid.put(row, column, text)
            column += 1
    title = _words(part.optional_root.find("{*}chart/{*}title"))
    return [Block(Kind.TEXT, title and f"<b>{title}</b>"), Block(Kind.FINISHED, grid.html())]


def _points(data: Element | None) -> dict[int, str]:
    if data is None:
        return {}
    code = data.findtext(".//{*}formatCode")
    points: dict[int, str] = {}
    for point in data.iterfind(".//{*}pt"):  # Categories of several levels come innermost first.
        text, index = point.findtext("{*}v") or "", number_of(point, "idx")
        text = shown(text, point.get("formatCode", code)) if code else text
        points[index] = f"{text} {points.get(index, '')}".strip()
    return points


def _diagram(data: Element) -> list[Block]:
    texts = {value_of(point, "modelId"): _words(point) for point in data.iterfind(".//{*}pt")}
    links = [link for link in data.iterfind(".//{*}cxn") if link.get("type", "parOf") == "parOf"]
    below: dict[str, list[str]] = {}
    for link in sorted(links, key=lambda link: number_of(link, "srcOrd"), reverse=True):
        below.setdefault(link.get("srcId", ""), []).append(link.get("destId", ""))
    placed = {name for names in below.values() for name in names}
    waiting = [(name, 0) for name in reversed(texts) if name not in placed]
    items = []
    while waiting:
        name, level = waiting.pop()
        if text := texts.pop(name, ""):
            items.append(Block(Kind.ITEM, text, min(level, DEEPEST_ITEM)))
        waiting += [(each, level + 1) for each in below.pop(name, [])]
    return items


def _words(holder: Element | None) -> str:
    paragraphs = holder.iterfind(".//{*}p") if holder is not None else ()
    lines = ("".join(map(text_of, each.iterfind(".//{*}t"))) for each in paragraphs)
    return escape(" ".join(lines).strip())
