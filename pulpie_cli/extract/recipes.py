"""Load and match recipes: YAML files that say where a site or docs generator puts its content."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.yaml_files import read_yaml
from pulpie_cli.html import selectors

_BUNDLED_FOLDER = Path(__file__).with_name("recipes")
PRECOMPILED_RECIPES = _BUNDLED_FOLDER / "parsed.json"
"""The bundled recipes as JSON, by checksum. Parsing their YAML would be a tenth of a short run."""
_SELECTOR_KEYS = ("detect", "content", "drop")
_KEYS = ("hosts", "generator", *_SELECTOR_KEYS)


@dataclass(frozen=True, slots=True)
class Recipe:
    """Selectors for the pages that match any of `hosts`, `generator` or `detect`."""

    name: str
    hosts: tuple[str, ...] = ()
    """Host names, each of which covers its subdomains too."""
    generator: tuple[str, ...] = ()
    """Strings to look for in <meta name="generator">, ignoring case."""
    detect: tuple[str, ...] = ()
    """Selectors that match only on such a page."""
    content: tuple[str, ...] = ()
    """Selectors for the content. The first that matches is used, and its matches are kept whole."""
    drop: tuple[str, ...] = ()
    """Selectors for what to remove."""
    is_bundled: bool = False

    def find_content(self, tree: LexborHTMLParser) -> list[LexborNode]:
        """Return the matches of the first `content` selector that has any."""
        for selector in self.content:
            if found := selectors.find(tree, [selector]):
                return found
        return []


def find_recipe(
    tree: LexborHTMLParser, url: str, generator: str
) -> tuple[Recipe | None, list[LexborNode]]:
    """Return the first recipe that matches the page and finds its content, with that content."""
    for recipe in _matching_recipes(tree, url, generator.lower()):
        roots = recipe.find_content(tree)
        if roots or not recipe.content:
            return recipe, roots
    return None, []


def _matching_recipes(tree: LexborHTMLParser, url: str, generator: str) -> Iterator[Recipe]:
    """Yield the recipes that match by host, then by generator, then by selector (the slowest)."""
    recipes = load_recipes()
    host = "." + (urlsplit(url).hostname or "")
    yield from (r for r in recipes if any(host.endswith("." + h.lower()) for h in r.hosts))
    yield from (r for r in recipes if any(name.lower() in generator for name in r.generator))
    yield from _detect(tree.root, [recipe for recipe in recipes if not recipe.is_bundled])
    bundled = [recipe for recipe in recipes if recipe.is_bundled]
    # Like a generator's name, a mark in the head is the whole site's. It is also quick to find.
    yield from _detect(tree.head, bundled)
    yield from _detect(tree.root, bundled)


def _detect(scope: LexborNode | None, recipes: list[Recipe]) -> Iterator[Recipe]:
    """Yield the recipes that have a `detect` selector which matches in `scope`."""
    detectable = [recipe for recipe in recipes if recipe.detect]
    # Most pages match no recipe, and one combined search shows that.
    combined = ", ".join(selector for recipe in detectable for selector in recipe.detect)
    if scope and combined and scope.css_first(combined):
        yield from (recipe for recipe in detectable if scope.css_first(", ".join(recipe.detect)))


def is_user_recipe(name: str) -> bool:
    """Tell whether a recipe is from the user's own folder."""
    folder = settings.config_dir() / "recipes"
    return bool(name) and any((folder / f"{name}{suffix}").exists() for suffix in (".yaml", ".yml"))


def load_recipes() -> tuple[Recipe, ...]:
    """Return the user's recipes and then the bundled ones, each sorted by name."""
    folder = settings.config_dir() / "recipes"
    files = sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")]) if folder.is_dir() else []
    return _load_recipes(
        tuple(
            (file, (file.stat() if file.exists() else file.lstat()).st_mtime_ns) for file in files
        )
    )


@lru_cache(maxsize=1)
def _load_recipes(user_files: tuple[tuple[Path, int], ...]) -> tuple[Recipe, ...]:
    """Read the recipes. Each file comes with its modification time, to invalidate the cache."""
    recipes = [_parse_recipe(file, read_yaml(file)) for file, _ in user_files]
    for recipe, (file, _) in zip(recipes, user_files, strict=True):
        for key in _SELECTOR_KEYS:
            selectors.validate(getattr(recipe, key), str(file))
    overridden = {recipe.name for recipe in recipes}
    precompiled = json.loads(PRECOMPILED_RECIPES.read_bytes())
    for file in _bundled_files():
        if file.stem not in overridden:
            data = precompiled.get(_checksum(file)) or read_yaml(file)
            recipes.append(replace(_parse_recipe(file, data), is_bundled=True))
    return tuple(recipes)


def parse_bundled_recipes() -> dict[str, object]:
    """Return the data that belongs in `PRECOMPILED_RECIPES`."""
    return {_checksum(file): read_yaml(file) for file in _bundled_files()}


def _bundled_files() -> list[Path]:
    return sorted(_BUNDLED_FOLDER.glob("*.yaml"))


def _checksum(file: Path) -> str:
    """Return a key for the file's name and text, whatever its line endings."""
    return f"{file.stem}-{zlib.crc32(b' '.join(file.read_bytes().splitlines())):08x}"


def _parse_recipe(file: Path, data: object) -> Recipe:
    keys_hint = f"A recipe's keys are {', '.join(_KEYS)}."
    if not isinstance(data, dict):
        raise BadInput(f"{file} is not a recipe.", remedy=keys_hint)
    values: dict[str, Any] = {}
    for key, value in data.items():
        items = value if isinstance(value, list) else [value]
        if key not in _KEYS:
            raise BadInput(f"{file} has the unknown key {key!r}.", remedy=keys_hint)
        if not all(isinstance(item, str) and item for item in items):
            raise BadInput(f"{key} in {file} is not text.", remedy="Put each value in quotes.")
        values[key] = tuple(items)
    recipe = Recipe(file.stem, **values)
    if not (recipe.hosts or recipe.generator or recipe.detect):
        raise BadInput(f"{file} applies to no page.", remedy="Add hosts, generator or detect.")
    return recipe
