"""Describe a JSON Schema as a type, and as a table of its fields."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote

from pulpie_cli.readers.openapi.markup import code, format_table, inline_prose, literal, plain
from pulpie_cli.readers.openapi.spec import Json, Spec, mapping, sequence, string
from pulpie_cli.text.escaping import escape_label
from pulpie_cli.text.strings import one_line

# Named schemas inside a body are written out if the table stays this short, and else linked.
_MAX_EXPANDED_ROWS = 40
_MAX_ROWS = 500
_MAX_FIELD_DEPTH = 8
_MAX_TYPE_DEPTH = 3
_MAX_MERGE_DEPTH = 20
# The allowed values of a named schema are all in its own section.
_MAX_REPEATED_VALUES = 20
_MAX_VARIANTS = 100
# Schemas that one table may visit, with or without a row for each.
_MAX_VISITS = 5000
_FIELD_HEADER = ("Field", "Type", "Required", "Description")
_FLAGS = {
    "deprecated": "Deprecated.",
    "readOnly": "Read-only.",
    "writeOnly": "Write-only.",
    "uniqueItems": "Unique items.",
}
_FACTS = {
    "const": "Always",
    "default": "Default",
    "minimum": "Minimum",
    "exclusiveMinimum": "Exclusive minimum",
    "maximum": "Maximum",
    "exclusiveMaximum": "Exclusive maximum",
    "multipleOf": "Multiple of",
    "minLength": "Minimum length",
    "maxLength": "Maximum length",
    "minItems": "Minimum items",
    "maxItems": "Maximum items",
    "minProperties": "Minimum properties",
    "maxProperties": "Maximum properties",
    "pattern": "Pattern",
    "collectionFormat": "Format",
}
_STRUCTURE = frozenset({"$ref", "type", "properties", "allOf", "oneOf", "anyOf", "items"})
_ENDS_SENTENCE = re.compile(r"[.:!?。]\W*$")


class _Row(NamedTuple):
    name: str
    schema: Json | None
    """None for the line that names one of several alternatives."""
    is_required: bool = False


class SchemaWriter:
    """Writes the schemas of one description, with links to the named ones."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._names = {id(each): name for name, each in spec.schemas.items() if mapping(each)}
        # Each schema is kept with its result, so that its id is never reused.
        self._merged: dict[int, tuple[Json, Json]] = {}
        self._types: dict[tuple[int, int], tuple[Json, str]] = {}
        self._tables: dict[tuple[int, str], tuple[Json, str]] = {}
        self._visits = 0

    def type_of(self, value: object, depth: int = 0) -> str:
        """Return a type such as `array of [Pet](#schema-Pet) or null`."""
        schema = mapping(value)
        if (id(schema), depth) not in self._types:
            self._types[id(schema), depth] = schema, self._describe_type(schema, depth)
        return self._types[id(schema), depth][1]

    def describe(self, value: object, description: object = None, *, with_text: bool = True) -> str:
        """Return a schema's description and its constraints on one line."""
        schema = self.merge(mapping(value))
        if len(variants := self._variants(schema)) == 1:  # The other one was null.
            schema = self.merge(variants[0]) | schema
        text = inline_prose(description or schema.get("description")) if with_text else ""
        facts = " ".join(self._facts(schema, is_repeat=bool(self.name_of(value))))
        stop = "." if text and facts and not _ENDS_SENTENCE.search(text[-10:]) else ""
        return f"{text}{stop} {facts}".strip()

    def table(self, value: object, *, without: str = "", expands_names: bool = True) -> str:
        """Return the table of a schema's fields. `without` is `readOnly` or `writeOnly`."""
        schema = mapping(value)
        schema = (self._spec.target(schema) or schema) if len(schema) == 1 else schema
        key = id(schema), f"{without} {expands_names}"
        if key not in self._tables:
            rows = (
                self._list_rows(schema, without, True, _MAX_EXPANDED_ROWS) if expands_names else []
            )
            if not 0 < len(rows) <= _MAX_EXPANDED_ROWS:
                rows = self._list_rows(schema, without, False, _MAX_ROWS)
            cells = [self._format_row(row) for row in rows[:_MAX_ROWS]]
            cells += [("…", "", "", "More fields are left out.")] if len(rows) > _MAX_ROWS else []
            self._tables[key] = schema, format_table(_FIELD_HEADER, cells)
        return self._tables[key][1]

    def name_of(self, value: object) -> str:
        """Return the name of the schema that `value` only refers to, or ""."""
        schema = mapping(value)
        parts = [
            each for each in sequence(schema.get("allOf")) if _STRUCTURE & mapping(each).keys()
        ]
        if len(parts) == 1 and "properties" not in schema:
            schema = parts[0]
        return self._names.get(id(self._spec.target(schema)), "")

    def merge(self, schema: Json, depth: int = 0) -> Json:
        """Return a schema with its `$ref` and its `allOf` folded in."""
        if "$ref" not in schema and "allOf" not in schema:
            return schema
        if id(schema) not in self._merged and depth < _MAX_MERGE_DEPTH:
            own = {key: value for key, value in schema.items() if key not in ("$ref", "allOf")}
            self._merged[id(schema)] = schema, own  # This ends a cycle.
            parts = map(mapping, [self._spec.target(schema), *sequence(schema.get("allOf"))])
            merged = _combine([*(self.merge(part, depth + 1) for part in parts), own])
            self._merged[id(schema)] = schema, merged
        return self._merged.get(id(schema), (schema, schema))[1]

    def _describe_type(self, schema: Json, depth: int) -> str:
        merged = self.merge(schema)
        if name := self.name_of(schema):
            link = f"[{escape_label(one_line(name))}](#{quote(schema_id(name))})"
            variants = self._variants(merged)
            kind = string((variants[0] if len(variants) == 1 else merged).get("type"))
            kinds = [link if kind in ("", "object") else f"{link} ({plain(kind)})"]
        elif "$ref" in schema and self._spec.target(schema) is None:
            return code(schema["$ref"])
        elif depth >= _MAX_TYPE_DEPTH:
            kinds = [plain(merged.get("type")) or "…"]
        else:
            kinds = self._own_types(merged, depth)
        kinds += ["null"] if merged.get("nullable") is True or merged.get("x-nullable") else []
        return " or ".join(dict.fromkeys(kinds))

    def _own_types(self, schema: Json, depth: int) -> list[str]:
        written = sequence(schema.get("oneOf") or schema.get("anyOf"))
        if variants := [each for each in written if _STRUCTURE & mapping(each).keys()]:
            limit = _MAX_VARIANTS if depth == 0 else _MAX_REPEATED_VALUES
            kinds = [self.type_of(each, depth + 1) for each in variants[:limit]]
            return kinds + (["…"] if len(variants) > limit else [])
        declared = schema.get("type") or ("array" if "items" in schema else "")
        declared = declared or ("object" if "properties" in schema else "any")
        names = dict.fromkeys(map(string, sequence(declared) or [declared]))
        return [self._name_type(name or "null", schema, depth) for name in names]

    def _name_type(self, name: str, schema: Json, depth: int) -> str:
        is_map = name == "object" and "properties" not in schema
        inner = schema.get("items" if name == "array" else "additionalProperties")
        if (name == "array" or is_map) and mapping(inner):
            text = self.type_of(inner, depth + 1)
            return f"{'map' if is_map else name} of {f'({text})' if ' or ' in text else text}"
        detail = plain(schema.get("format")) if name != "null" else ""
        return f"{plain(name)} ({detail})" if detail else plain(name)

    def _facts(self, schema: Json, *, is_repeat: bool) -> Iterator[str]:
        yield from (text for key, text in _FLAGS.items() if schema.get(key) is True)
        holders = [schema, mapping(schema.get("items")), *map(mapping, self._variants(schema))]
        values = [each for holder in holders for each in sequence(holder.get("enum"))]
        values += [holder["const"] for holder in holders[1:] if "const" in holder]
        if values:
            shown = values[:_MAX_REPEATED_VALUES] if is_repeat else values
            more = f" and {len(values) - len(shown)} more" if len(shown) < len(values) else ""
            is_open = any(
                each.get("type") == "string" and not each.keys() & {"enum", "const"}
                for each in holders[2:]
            )
            label = "Values include" if is_open else "Values"
            yield f"{label}: {', '.join(map(literal, shown))}{more}."
        for key, label in _FACTS.items():
            if key in schema:
                yield f"{label}: {literal(schema[key])}."
        example = schema.get("example", next(iter(sequence(schema.get("examples"))), None))
        if isinstance(example, str | int | float):
            yield f"Example: {literal(example)}."
        if field := code(mapping(schema.get("discriminator")).get("propertyName")):
            yield f"{field} tells which variant it is."

    def _variants(self, schema: Json) -> list[Json]:
        written = sequence(schema.get("oneOf") or schema.get("anyOf"))[:_MAX_VARIANTS]
        return [
            each for each in map(mapping, written) if each.get("type") not in ("null", ["null"])
        ]

    def _list_rows(self, schema: Json, without: str, expands_names: bool, limit: int) -> list[_Row]:
        """Return up to one row more than `limit`."""
        self._visits = 0
        rows = self._walk(schema, "", (), without, expands_names)
        return list(islice(rows, limit + 1))

    def _walk(
        self, written: Json, path: str, parents: tuple[int, ...], without: str, expands_names: bool
    ) -> Iterator[_Row]:
        """Yield the fields inside a schema, with dotted names."""
        self._visits += 1
        name = self.name_of(written)
        identity = id(self._spec.schemas[name] if name else self._spec.target(written) or written)
        is_linked = name and not expands_names and path.strip("[]")
        if is_linked or identity in parents or len(parents) > _MAX_FIELD_DEPTH:
            return
        if self._visits > _MAX_VISITS:
            return
        schema, parents = self.merge(written), (*parents, identity)
        required = set(map(string, sequence(schema.get("required"))))
        for key, value in _fields(schema):
            if self.merge(value).get(without) is not True:
                field = f"{path}.{key}" if path else key
                yield _Row(field, value, key in required)
                yield from self._walk(value, field, parents, without, expands_names)
        if items := mapping(schema.get("items")):
            yield from self._walk(items, f"{path}[]", parents, without, expands_names)
        variants = self._variants(schema)
        for number, variant in enumerate(variants, 1):
            if len(variants) > 1 and not expands_names and self.name_of(variant):
                continue
            rows = self._walk(variant, path, parents, without, expands_names)
            if first := next(rows, None):
                if len(variants) > 1:
                    label = (
                        self.name_of(variant) or string(variant.get("title")) or f"variant {number}"
                    )
                    yield _Row(f"*{f'{code(path)} as' if path else 'As'} {plain(label)}*", None)
                yield first
                yield from rows

    def _format_row(self, row: _Row) -> tuple[str, str, str, str]:
        if row.schema is None:
            return row.name, "", "", ""
        required = "yes" if row.is_required else ""
        return code(row.name), self.type_of(row.schema), required, self.describe(row.schema)


def schema_id(name: str) -> str:
    """Return the id of the anchor above a named schema."""
    return f"schema-{one_line(name)}"


def _fields(schema: Json) -> Iterator[tuple[str, Json]]:
    properties = mapping(schema.get("properties"))
    for group in (properties, mapping(schema.get("patternProperties"))):
        yield from ((key, mapping(value)) for key, value in group.items())
    others = mapping(schema.get("additionalProperties"))
    if others and (properties or "properties" in others):
        yield "*", others


def _combine(parts: list[Json]) -> Json:
    """Return the schema that all of `parts` describe. A later one overrides an earlier one."""
    combined: Json = {}
    properties: Json = {}
    required: dict[str, None] = {}
    for part in parts:
        combined |= part
        required |= dict.fromkeys(map(string, sequence(part.get("required"))))
        for key, value in mapping(part.get("properties")).items():
            only_refines = key in properties and not _STRUCTURE & mapping(value).keys()
            properties[key] = mapping(properties[key]) | mapping(value) if only_refines else value
    return combined | ({"properties": properties} if properties else {}) | {"required": [*required]}
