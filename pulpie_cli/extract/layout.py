"""A page as a flat list of text blocks and the boxes that group them, from one walk of its tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from pulpie_cli.markdown.tags import BLOCK_TAGS, HEADING_LEVELS

_WORDLESS = frozenset({"img", "hr", "video", "audio", "iframe"})


@dataclass(slots=True)
class Block:
    """A run of text and images with no block boundary inside it."""

    nodes: list[LexborNode]
    """Its text nodes and images, or the outermost element that holds it and nothing else."""
    text: str
    inner_names: str
    """Tag, class and id names of the inline elements in it."""
    kind: str
    """The heading's tag, `pre`, or empty."""
    linked: int
    """How many of its characters are in links."""
    names: str = ""
    """The same for the elements that hold it and nothing else."""
    parent: int = -1


@dataclass(slots=True)
class Box:
    """An element that holds blocks[start:end], two or more. Mere wrappers are merged into it."""

    node: LexborNode
    start: int
    end: int
    names: str = ""
    table: LexborNode | None = None
    parent: int = -1


@dataclass(slots=True)
class Layout:
    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """Each before its parent. The last holds every block, even if there is only one."""


def lay_out(body: LexborNode) -> Layout:
    return _Walk().run(body)


def _names(node: LexborNode, tag: str) -> str:
    # The x keeps the tag <nav> apart from the class "nav".
    if attributes := node.attributes:
        get = attributes.get
        return (
            f" x{tag} {get('class') or ''} {get('id') or ''} "
            f"{get('role') or get('itemprop') or get('data-testid') or ''}"
        )
    return " x" + tag


class _Walk:
    """Iterative, since pages nest deeper than Python recurses."""

    def __init__(self) -> None:
        self.layout = Layout()
        # The block being gathered.
        self.nodes: list[LexborNode] = []
        self.texts: list[str] = []
        self.inner_names: list[str] = []
        self.linked = 0
        # Finished blocks and boxes whose parent is still open.
        self.open_blocks: list[int] = []
        self.open_boxes: list[int] = []

    def run(self, body: LexborNode) -> Layout:
        blocks, nodes, texts = self.layout.blocks, self.nodes, self.texts
        stack: list[tuple[Iterator[LexborNode], LexborNode, str, int, bool, str, bool]] = []
        children = body.iter(include_text=True, skip_empty=True)
        kind, in_link = "", False
        while True:
            for node in children:
                tag = node.tag or ""
                if tag == "-text":
                    text = node.text_content or ""
                    nodes.append(node)
                    texts.append(text)
                    self.linked += in_link and len(text)
                elif tag in _WORDLESS:
                    nodes.append(node)
                    self.inner_names.append(" x" + tag)
                elif tag == "pre":
                    self.end_block(kind)
                    blocks.append(Block([node], node.text(), "", tag, 0, _names(node, tag)))
                    self.open_blocks.append(len(blocks) - 1)
                elif tag != "-comment":
                    if tag in BLOCK_TAGS:
                        self.end_block(kind)
                    stack.append((children, node, tag, len(blocks), bool(nodes), kind, in_link))
                    children = node.iter(include_text=True, skip_empty=True)
                    kind, in_link = tag if tag in HEADING_LEVELS else kind, in_link or tag == "a"
                    break
            else:
                if not stack:
                    return self.finish(body)
                children, node, tag, start, mid_block, outer_kind, in_link = stack.pop()
                self.leave(node, tag, start, mid_block, kind)
                kind = outer_kind

    def end_block(self, kind: str) -> None:
        if self.nodes:
            blocks, raw = self.layout.blocks, " ".join(self.texts)
            text = " ".join(raw.split())
            linked = self.linked and self.linked * len(text) // len(raw)
            self.open_blocks.append(len(blocks))
            blocks.append(Block(self.nodes.copy(), text, "".join(self.inner_names), kind, linked))
            self.nodes.clear()
            self.texts.clear()
            self.inner_names.clear()
            self.linked = 0

    def leave(self, node: LexborNode, tag: str, start: int, mid_block: bool, kind: str) -> None:
        blocks, boxes = self.layout.blocks, self.layout.boxes
        if tag not in BLOCK_TAGS and len(blocks) == start:
            if self.nodes:
                self.inner_names.append(_names(node, tag))
            return
        if tag in BLOCK_TAGS:
            self.end_block(kind)
        elif mid_block or self.nodes:
            # This inline element shares its first or last block with its siblings.
            return
        end = len(blocks)
        if end - start == 1:
            blocks[start].nodes = [node]
            blocks[start].names += _names(node, tag)
        elif end > start:
            if not (boxes and boxes[-1].start == start and boxes[-1].end == end):
                self.add_box(Box(node, start, end))
            box = boxes[-1]
            box.node = node
            box.names += _names(node, tag)
            if tag == "table" and box.table is None:
                box.table = node

    def add_box(self, box: Box) -> None:
        blocks, boxes = self.layout.blocks, self.layout.boxes
        while self.open_blocks and self.open_blocks[-1] >= box.start:
            blocks[self.open_blocks.pop()].parent = len(boxes)
        while self.open_boxes and boxes[self.open_boxes[-1]].start >= box.start:
            boxes[self.open_boxes.pop()].parent = len(boxes)
        self.open_boxes.append(len(boxes))
        boxes.append(box)

    def finish(self, body: LexborNode) -> Layout:
        self.end_block("")
        self.add_box(Box(body, 0, len(self.layout.blocks), _names(body, "body")))
        return self.layout
