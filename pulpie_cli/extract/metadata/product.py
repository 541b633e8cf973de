"""What a product's page says that it sells."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice

from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.metadata.structured_data import LinkedData, Thing

_PRODUCT = re.compile(r"^(?:Individual)?Product(?:Group|Model)?$")
_MOST_THINGS = 100
_LONGEST_TITLE = 1_000
_AMOUNT = re.compile(r"\d(?:[\d.,]|[\s'’](?=\d{3}(?!\d)))*")
_NOT_NUMERIC = re.compile(r"[^\d.,]")
_DECIMAL_COMMA = re.compile(r",\d\d?$")


def product_of(head: PageHead, data: LinkedData, items: Mapping[str, str]) -> dict[str, str]:
    """From JSON-LD, else Open Graph, else microdata. A page that lists several has none."""
    products = data.of_type(_PRODUCT)
    names = {name for product in products for name in data.texts([product], "name")}
    if len(names) > 1:
        title = f"{head.title} {head.social_title}".casefold()[:_LONGEST_TITLE]
        products = [p for p in products if "".join(data.texts([p], "name")).casefold() in title]
        if not products:
            return {}
    products += [variant for p in products[:1] for variant in _things(data, [p], "hasVariant")]
    offers = _things(data, products, "offers")
    offers += _things(data, offers, "offers")
    offers += _things(data, offers, "priceSpecification")

    def said(things: list[Thing], key: str, *metas: str) -> str:
        return next(iter(data.texts(things, key) or head.meta(*metas)), items.get(key, ""))

    name = next(iter(data.texts(products, "name")), items.get("product", ""))
    price = said(offers, "price", "product:price:amount", "og:price:amount")
    is_on_sale = head.declared_types[0].lower().removeprefix("og:") in ("product", "product.item")
    if not (name or (is_on_sale and price)):
        return {}
    return {
        "product_name": name or head.social_title,
        "brand": said(products, "brand", "product:brand", "og:brand"),
        "sku": said(products + offers, "sku", "product:retailer_item_id"),
        "price": _amount(price or said(offers, "lowPrice")),
        "currency": said(offers, "priceCurrency", "product:price:currency", "og:price:currency"),
    }


def _things(data: LinkedData, owners: Iterable[Thing], key: str) -> list[Thing]:
    values = (each for owner in owners for each in data.values(owner, key))
    return list(islice((each for each in values if isinstance(each, Mapping)), _MOST_THINGS))


def _amount(price: str) -> str:
    """`1.299,00 €`, `1 299,00` and `$1,299.00` are all 1299.00."""
    digits = match[0].rstrip(".,") if (match := _AMOUNT.search(price)) else ""
    digits = _NOT_NUMERIC.sub("", digits)
    if _DECIMAL_COMMA.search(digits) or digits.count(".") > 1:
        return digits.replace(".", "").replace(",", ".")
    return digits.replace(",", "")
