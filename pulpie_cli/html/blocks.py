"""Split a page into a flat list of text blocks and the boxes that group them.

These are what an extraction engine scores.
"""

from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pulpie_cli.text.html_tags import BLOCK_TAGS, HEADING_LEVELS

# The walk does not descend into these.
_ATOMIC_TAGS = frozenset({"pre", "img", "hr", "video", "audio", "iframe"})
_MAX_NAME_CHARS = 200  # The names of a paragraph's hundredth link add no information.


@dataclass(slots=True)
class HtmlBlock:
    """A run of text and images with no block boundary inside it."""

    nodes: list[LexborNode]
    """Its text nodes and images, or the outermost element that holds it and nothing else."""
    text: str
    inner_names: str
    """Tag, class and id names of the inline elements in it."""
    kind: str
    """The heading's tag, `pre`, or empty."""
    link_chars: int
    """How many of its characters are in links."""
    names: str = ""
    """Tag, class and id names of the elements that hold it and nothing else."""
    parent: int = -1
    """The index of its box in `HtmlLayout.boxes`."""


@dataclass(slots=True)
class HtmlBox:
    """An element that holds `blocks[start:end]`, two or more, merged with its wrappers."""

    node: LexborNode
    start: int
    end: int
    names: str = ""
    table: LexborNode | None = None
    parent: int = -1


@dataclass(slots=True)
class HtmlLayout:
    """The blocks of a page, in document order, and the boxes that group them."""

    blocks: list[HtmlBlock]
    boxes: list[HtmlBox]
    """Each box comes before its parent. The last holds every block, even if there is only one."""


def build_layout(body: LexborNode) -> HtmlLayout:
    """Return the blocks and boxes of `body`, from one walk of its tree."""
    return _LayoutBuilder().build(body)


class _LayoutBuilder:
    """Collects blocks and boxes in an iterative walk, since pages nest deeper than Python can."""

    def __init__(self) -> None:
        self.blocks: list[HtmlBlock] = []
        self.boxes: list[HtmlBox] = []
        # The block being gathered.
        self.nodes: list[LexborNode] = []
        self.texts: list[str] = []
        self.inner_names = ""
        self.link_chars = 0
        # Finished blocks and boxes whose parent is still open.
        self.open_blocks: list[int] = []
        self.open_boxes: list[int] = []

    def build(self, body: LexborNode) -> HtmlLayout:
        blocks, nodes, texts = self.blocks, self.nodes, self.texts
        tags: dict[int, str] = {}  # Names by `tag_id`, since `node.tag` is slow to read.
        stack: list[tuple[LexborNode, str, int, bool, str, bool]] = []
        kind, in_link = "", False
        node = body.first_child
        while node is not None or stack:
            if node is None:
                node, tag, start, mid_block, outer_kind, in_link = stack.pop()
                self.close_element(node, tag, start, mid_block, kind)
                kind = outer_kind
            elif node.is_text_node:
                if not (text := node.text_lexbor()).isspace():
                    nodes.append(node)
                    texts.append(text)
                    self.link_chars += in_link and len(text)
            elif (
                tag := tags.get(node.tag_id) or tags.setdefault(node.tag_id, node.tag or "")
            ) in _ATOMIC_TAGS:
                self.add_atomic(node, tag, kind)
            else:
                if nodes and tag in BLOCK_TAGS:
                    self.end_block(kind)
                if (child := node.first_child) is not None:
                    stack.append((node, tag, len(blocks), bool(nodes), kind, in_link))
                    kind, in_link = tag if tag in HEADING_LEVELS else kind, in_link or tag == "a"
                    node = child
                    continue
            node = node.next
        self.end_block("")
        self.add_box(HtmlBox(body, 0, len(blocks), _describe_element(body, "body")))
        return HtmlLayout(blocks, self.boxes)

    def add_atomic(self, node: LexborNode, tag: str, kind: str) -> None:
        if tag == "pre":
            self.end_block(kind)
            self.open_blocks.append(len(self.blocks))
            self.blocks.append(
                HtmlBlock([node], node.text_lexbor(), "", tag, 0, _describe_element(node, tag))
            )
        else:
            self.nodes.append(node)
            self.inner_names = f"{self.inner_names[:_MAX_NAME_CHARS]} x{tag}"

    def end_block(self, kind: str) -> None:
        if self.nodes:
            raw = " ".join(self.texts)
            text = " ".join(raw.split())
            link_chars = self.link_chars and self.link_chars * len(text) // len(raw)
            self.open_blocks.append(len(self.blocks))
            self.blocks.append(
                HtmlBlock(self.nodes.copy(), text, self.inner_names, kind, link_chars)
            )
            self.nodes.clear()
            self.texts.clear()
            self.inner_names, self.link_chars = "", 0

    def close_element(
        self, node: LexborNode, tag: str, start: int, mid_block: bool, kind: str
    ) -> None:
        """Record an element that has ended, and whose first block has the index `start`.

        `mid_block` says whether it opened after some text of the current block.
        """
        blocks, boxes = self.blocks, self.boxes
        if tag in BLOCK_TAGS:
            if self.nodes:
                self.end_block(kind)
        elif mid_block or self.nodes:
            # This inline element shares a block with its siblings, so it cannot be a box.
            if len(blocks) == start and len(self.inner_names) < _MAX_NAME_CHARS:
                self.inner_names += _describe_element(node, tag)
            return
        end = len(blocks)
        if end - start == 1:
            block = blocks[start]
            block.nodes = [node]
            block.names += _describe_element(node, tag)
        elif end > start:
            if not (boxes and boxes[-1].start == start and boxes[-1].end == end):
                self.add_box(HtmlBox(node, start, end))
            box = boxes[-1]
            box.node = node
            box.names += _describe_element(node, tag)
            if tag == "table" and box.table is None:
                box.table = node

    def add_box(self, box: HtmlBox) -> None:
        """Add a box, as the parent of the blocks and boxes in it that have none yet."""
        blocks, boxes = self.blocks, self.boxes
        while self.open_blocks and self.open_blocks[-1] >= box.start:
            blocks[self.open_blocks.pop()].parent = len(boxes)
        while self.open_boxes and boxes[self.open_boxes[-1]].start >= box.start:
            boxes[self.open_boxes.pop()].parent = len(boxes)
        self.open_boxes.append(len(boxes))
        boxes.append(box)


def _describe_element(node: LexborNode, tag: str) -> str:
    """Return the element's tag, classes, id and role as words, for an engine's features."""
    # The x keeps the tag <nav> apart from the class "nav".
    if not (attributes := node.attributes):
        return " x" + tag
    get = attributes.get
    if tag == "a" and (get("href") or "").startswith("#"):
        tag = "local"
    role = get("role") or get("itemprop") or get("data-testid") or ""
    name = get("id")
    return f" x{tag} {get('class') or ''} {'#' + name if name else ''} {role}"
