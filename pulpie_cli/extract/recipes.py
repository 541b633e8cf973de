"""Recipes: YAML that says where a docs generator or a site puts its content."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.yaml_files import read_yaml
from pulpie_cli.html import selectors
from pulpie_cli.html.parse import finish_loading

_SHIPPED = Path(__file__).with_name("recipes")
PRECOMPILED_RECIPES = _SHIPPED / "parsed.json"
"""The shipped recipes' values by their checksums. Parsing YAML would be a tenth of a short run."""
_SELECTOR_KEYS = ("detect", "content", "drop")
_KEYS = ("hosts", "generator", *_SELECTOR_KEYS)


@dataclass(frozen=True, slots=True)
class Recipe:
    """It applies to a page that any of `hosts`, `generator` or `detect` recognises."""

    name: str
    hosts: tuple[str, ...] = ()
    """Each covers its subdomains too."""
    generator: tuple[str, ...] = ()
    """Texts to look for in <meta name="generator">, in any case."""
    detect: tuple[str, ...] = ()
    """Selectors that match only on such a page."""
    content: tuple[str, ...] = ()
    """Selectors tried in order: all that the first to match matches is kept whole."""
    drop: tuple[str, ...] = ()
    """Selectors of what is left out."""

    def roots(self, tree: LexborHTMLParser) -> list[LexborNode]:
        for selector in self.content:
            if found := selectors.find(tree, [selector]):
                return found
        return []


def load_recipes() -> tuple[Recipe, ...]:
    """The user's recipes, then those that ship with pulpie, each in order of name."""
    own = settings.config_dir() / "recipes"
    files = sorted([*own.glob("*.yaml"), *own.glob("*.yml")]) if own.is_dir() else []
    return _load(tuple((file, file.lstat().st_mtime_ns) for file in files))


@lru_cache(maxsize=1)
def _load(own: tuple[tuple[Path, int], ...]) -> tuple[Recipe, ...]:
    recipes = [_recipe(file, read_yaml(file)) for file, _ in own]
    for recipe, (file, _) in zip(recipes, own, strict=True):
        for key in _SELECTOR_KEYS:
            selectors.validate(getattr(recipe, key), str(file))
    replaced = {recipe.name for recipe in recipes}
    parsed = json.loads(PRECOMPILED_RECIPES.read_bytes())
    for file in _shipped():
        if file.stem not in replaced:
            recipes.append(_recipe(file, parsed.get(_checksum(file)) or read_yaml(file)))
    return tuple(recipes)


def parse_bundled_recipes() -> dict[str, object]:
    """What PARSED should hold."""
    return {_checksum(file): read_yaml(file) for file in _shipped()}


def _shipped() -> list[Path]:
    return sorted(_SHIPPED.glob("*.yaml"))


def _checksum(file: Path) -> str:
    return f"{file.stem}-{zlib.crc32(b' '.join(file.read_bytes().splitlines())):08x}"


def _recipe(file: Path, written: object) -> Recipe:
    keys = f"A recipe's keys are {', '.join(_KEYS)}."
    if not isinstance(written, dict):
        raise BadInput(f"{file} is not a recipe.", remedy=keys)
    values = {}
    for key, value in written.items():
        items = value if isinstance(value, list) else [value]
        if key not in _KEYS:
            raise BadInput(f"{file} has the unknown key {key!r}.", remedy=keys)
        if not all(isinstance(item, str) and item for item in items):
            raise BadInput(f"{key} in {file} is not text.", remedy="Put each value in quotes.")
        values[key] = tuple(items)
    recipe = Recipe(file.stem, **values)
    if not (recipe.hosts or recipe.generator or recipe.detect):
        raise BadInput(f"{file} applies to no page.", remedy="Add hosts, generator or detect.")
    return recipe


def find_recipe(
    tree: LexborHTMLParser, url: str, generator: str
) -> tuple[Recipe | None, list[LexborNode]]:
    """The first recipe that recognises the page and finds its content, and that content."""
    for recipe in _recognising(tree, url, generator.lower()):
        finish_loading(tree)
        roots = recipe.roots(tree)
        if roots or not recipe.content:
            return recipe, roots
    return None, []


def _recognising(tree: LexborHTMLParser, url: str, generator: str) -> Iterator[Recipe]:
    """Cheapest evidence first: hosts, the generator's name, then a search of the tree."""
    recipes = load_recipes()
    host = "." + (urlsplit(url).hostname or "")
    yield from (r for r in recipes if any(host.endswith("." + h.lower()) for h in r.hosts))
    yield from (r for r in recipes if any(name.lower() in generator for name in r.generator))
    # Most pages match no recipe, and one search settles that.
    detectable = [recipe for recipe in recipes if recipe.detect]
    if detectable and tree.css_first(", ".join(s for r in detectable for s in r.detect)):
        yield from (r for r in detectable if tree.css_first(", ".join(r.detect)))
