"""Load JSON or YAML as JSON's types, at a cost that is linear in its length."""

import json
from typing import Any

# Real schemas nest less than half as deep.
_MAX_DEPTH = 100
_MAX_MERGED_KEYS = 1_000_000
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_MERGE_KEY = "<<"


def load_data(text: str) -> Any:
    """Return the value of the first document. Raise ValueError, which says why, if it has none."""
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text, strict=False, parse_float=_keep_number)
        except (ValueError, RecursionError):
            pass  # YAML may still read it, as when it has a trailing comma.
    import yaml

    try:
        return _load_yaml(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"line {line} is not valid YAML") from error
    except yaml.YAMLError as error:
        raise ValueError("it is not valid YAML") from error


class WrittenNumber(float):
    """A number that prints as it was written, so that version 1.10 does not become 1.1."""

    text: str

    def __str__(self) -> str:
        return self.text


def _keep_number(text: str) -> WrittenNumber:
    number = WrittenNumber(text)
    number.text = text
    return number


def _load_yaml(text: str) -> Any:
    """Build the value from the parser's events.

    PyYAML's own constructor recurses, reads `no` and dates as YAML 1.1 does, and takes exponential
    time over merge keys.
    """
    import yaml

    stack: list[tuple[list[Any], Any]] = [([], None)]
    anchors: dict[str, Any] = {}
    merged_keys = 0
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        items, opening = stack[-1]
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(([], event))
            if len(stack) > _MAX_DEPTH:
                raise ValueError(f"it nests over {_MAX_DEPTH} deep")
        elif isinstance(event, yaml.AliasEvent):
            items.append(anchors.get(event.anchor or ""))
        elif isinstance(event, yaml.ScalarEvent):
            is_key = isinstance(opening, yaml.MappingStartEvent) and len(items) % 2 == 0
            items.append(event.value if is_key or event.style else _plain_value(event.value))
            anchors.update({event.anchor: items[-1]} if event.anchor else {})
        elif isinstance(event, yaml.CollectionEndEvent):
            stack.pop()
            value: Any = items
            if isinstance(event, yaml.MappingEndEvent):
                value, count = _to_mapping(items, _MAX_MERGED_KEYS - merged_keys)
                merged_keys += count
            stack[-1][0].append(value)
            anchors.update({opening.anchor: value} if opening.anchor else {})
        elif isinstance(event, yaml.DocumentEndEvent):
            return items[0]
    return None


def _to_mapping(items: list[Any], max_merged_keys: int) -> tuple[dict[str, Any], int]:
    """Return the mapping of alternating keys and values, and how many keys it merged in."""
    pairs = zip(items[::2], items[1::2], strict=True)
    mapping = {key: value for key, value in pairs if isinstance(key, str)}
    merged = mapping.pop(_MERGE_KEY, [])
    sources = [
        each
        for each in (merged if isinstance(merged, list) else [merged])
        if isinstance(each, dict)
    ]
    count = sum(map(len, sources))
    if count > max_merged_keys:
        raise ValueError(f"it merges over {_MAX_MERGED_KEYS:,} keys")
    for source in sources:
        mapping.update({key: value for key, value in source.items() if key not in mapping})
    return mapping, count


def _plain_value(text: str) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if text[0] in "-0123456789":
        try:
            return json.loads(text, parse_float=_keep_number, parse_constant=str)
        except ValueError:
            pass
    return text
