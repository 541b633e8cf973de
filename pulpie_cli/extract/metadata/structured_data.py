"""Read a page's schema.org data, from JSON-LD and microdata, and the product that it describes."""

import json
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from html import unescape
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.head import PageHead
from pulpie_cli.html.nodes import ancestors, attribute, short_text
from pulpie_cli.text.html_tags import name_set
from pulpie_cli.text.strings import one_line

Entity = Mapping[str, Any]
"""A JSON-LD object."""

# Under other keys are entities that the page only mentions, such as reviews and related articles.
_NESTING_KEYS = ("@graph", "mainEntity", "mainEntityOfPage", "itemReviewed")
_FALLBACK_KEYS = {"name": ("givenName", "familyName"), "url": ("contentUrl",)}
_MAX_VALUES = 100  # References can multiply them.
_MAX_TEXT_CHARS = 5_000
_TRAILING_COMMA = re.compile(r",(?=\s*+[]}])")
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str)  # Keeps 19.90 as it is.
_ARTICLE_TYPE = re.compile(
    r"Article$|Posting$|^(?:Report|Recipe|Review|Question|HowTo|PodcastEpisode)$"
)
_PAGE_TYPE = re.compile(r"Page$|^(?:CreativeWork|Blog)$")

_MICRODATA_KEYS = name_set(
    "name author datePublished dateCreated dateModified brand sku price priceCurrency"
)
_MENTIONED_TYPES = ("Review", "Comment", "Answer", "ListItem")  # Never the page's subject.
_MAX_PROPERTIES_TRIED = 40
_MAX_VALUE_NODES = 20
_MAX_ITEM_DEPTH = 12

_PRODUCT_TYPE = re.compile(r"^(?:Individual)?Product(?:Group|Model)?$")
_MAX_TITLE_CHARS = 1_000
_AMOUNT = re.compile(r"\d(?:[\d.,]|[\s'’](?=\d{3}(?!\d)))*")
_NOT_NUMERIC = re.compile(r"[^\d.,]")
_DECIMAL_COMMA = re.compile(r",\d\d?$")


class JsonLd:
    """The entities in a page's JSON-LD scripts. A script that cannot be parsed is skipped."""

    def __init__(self, scripts: Iterable[str]) -> None:
        self._entities = [each for script in scripts for each in _walk(_parse_script(script))]
        self._by_id: dict[str, dict[str, Any]] = {}
        for entity in self._entities:
            if isinstance(entity_id := entity.get("@id"), str):
                self._by_id.setdefault(entity_id, {}).update(entity)
        self.articles = self.of_type(_ARTICLE_TYPE)
        self.works = self.articles + self.of_type(_PAGE_TYPE)
        """The entities that may describe the page itself, best first."""

    def of_type(self, pattern: re.Pattern[str]) -> list[Entity]:
        """Return the entities that have a type which matches `pattern`."""
        return [each for each in self._entities if any(map(pattern.search, _types(each)))]

    def texts(self, entities: Iterable[Entity], key: str, inner: str = "name") -> list[str]:
        """Return the values of `key`, as text, from the first entity that has any.

        A value that is itself an entity gives its property `inner`.
        """
        for entity in entities:
            if texts := list(filter(None, (_text(v, inner) for v in self._values(entity, key)))):
                return texts
        return []

    def children(self, entities: Iterable[Entity], key: str) -> list[Entity]:
        """Return the values of `key` that are entities, from all of `entities`."""
        values = (value for entity in entities for value in self._values(entity, key))
        return list(islice((each for each in values if isinstance(each, Mapping)), _MAX_VALUES))

    def _values(self, entity: Entity, key: str) -> list[Any]:
        """Return the values of `key`, with references to other entities resolved."""
        return [
            ChainMap(value, self._by_id.get(str(value.get("@id")), {}))
            if isinstance(value, dict)
            else value
            for value in _as_list(entity.get(key))[:_MAX_VALUES]
        ]


def _parse_script(script: str) -> Any:
    """Parse JSON, allowing trailing commas and text around it such as a CDATA marker."""
    start = min((at for at in (script.find("{"), script.find("[{")) if at >= 0), default=0)
    if script[:start].strip() == "[":
        start = script.index("[")
    text = script[start:]
    for repair in (False, True):
        try:
            return _DECODER.raw_decode(_TRAILING_COMMA.sub("", text) if repair else text)[0]
        except (ValueError, RecursionError):
            continue
    return None


def _walk(data: Any) -> Iterator[Entity]:
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            yield value
            pending += (value[key] for key in _NESTING_KEYS if key in value)


def _types(entity: Entity) -> Iterator[str]:
    """Return the entity's types, without a prefix such as `schema:` or a URL."""
    names = (name for name in _as_list(entity.get("@type")) if isinstance(name, str))
    return (name.rpartition("/")[2].rpartition(":")[2] for name in names)


def _text(value: Any, inner: str) -> str:
    if isinstance(value, Mapping):
        if inner_values := _as_list(value.get(inner) or value.get("@value")):
            value = inner_values[0]
        else:
            parts = (value.get(key) for key in _FALLBACK_KEYS.get(inner, ()))
            value = " ".join(part for part in parts if isinstance(part, str))
    return one_line(unescape(value[:_MAX_TEXT_CHARS])) if isinstance(value, str) else ""


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def read_microdata(tree: LexborHTMLParser) -> dict[str, str]:
    """Return the first value of each property that is used. A product's `name` is `product`.

    Call this before the tree is cleaned, since microdata is often hidden.
    """
    found: dict[str, str] = {}
    tried = 0
    for node in tree.css("[itemprop]"):
        properties = (node.attrs["itemprop"] or "").split()
        key = next((key for key in properties if key in _MICRODATA_KEYS), None)
        key = "product" if key == "name" else key
        if key is None or key in found:
            continue
        if (tried := tried + 1) > _MAX_PROPERTIES_TRIED:
            break
        item_type = _item_type(node)
        if key == "product" and not item_type.endswith("/Product"):
            continue
        if not item_type.endswith(_MENTIONED_TYPES) and (value := _property_value(node)):
            found[key] = value
    return found


def _item_type(node: LexborNode) -> str:
    types = (attribute(ancestor, "itemtype") for ancestor in ancestors(node, _MAX_ITEM_DEPTH))
    return next(filter(None, types), "")


def _property_value(node: LexborNode) -> str:
    if "itemscope" in node.attributes:
        node = node.css_first("[itemprop=name]") or node
    value = attribute(node, "content") or attribute(node, "datetime")
    return one_line(value or short_text(node, _MAX_VALUE_NODES) or "")


def read_product(head: PageHead, json_ld: JsonLd, microdata: Mapping[str, str]) -> dict[str, str]:
    """Return the metadata of the product that the page sells. A page that lists several has none.

    Each value is from JSON-LD, or else Open Graph, or else microdata.
    """
    products = json_ld.of_type(_PRODUCT_TYPE)
    names = {name for product in products for name in json_ld.texts([product], "name")}
    if len(names) > 1:
        title = f"{head.title} {head.social_title}".casefold()[:_MAX_TITLE_CHARS]
        products = [p for p in products if "".join(json_ld.texts([p], "name")).casefold() in title]
        if not products:
            return {}
    products += json_ld.children(products[:1], "hasVariant")
    offers = json_ld.children(products, "offers")
    offers += json_ld.children(offers, "offers")
    offers += json_ld.children(offers, "priceSpecification")

    def find(entities: list[Entity], key: str, *metas: str) -> str:
        return next(iter(json_ld.texts(entities, key) or head.meta(*metas)), microdata.get(key, ""))

    name = next(iter(json_ld.texts(products, "name")), microdata.get("product", ""))
    price = find(offers, "price", "product:price:amount", "og:price:amount")
    is_product = head.declared_types[0].lower().removeprefix("og:") in ("product", "product.item")
    if not (name or (is_product and price)):
        return {}
    return {
        "product_name": name or head.social_title,
        "brand": find(products, "brand", "product:brand", "og:brand"),
        "sku": find(products + offers, "sku", "product:retailer_item_id"),
        "price": _parse_price(price or find(offers, "lowPrice")),
        "currency": find(offers, "priceCurrency", "product:price:currency", "og:price:currency"),
    }


def _parse_price(price: str) -> str:
    """Return the amount, so that `1.299,00 €`, `1 299,00` and `$1,299.00` all give 1299.00."""
    digits = match[0].rstrip(".,") if (match := _AMOUNT.search(price)) else ""
    digits = _NOT_NUMERIC.sub("", digits)
    if _DECIMAL_COMMA.search(digits) or digits.count(".") > 1:
        return digits.replace(".", "").replace(",", ".")
    return digits.replace(",", "")
