"""Mutators that keep most of a format's shape, so that an input gets past its outer parser."""

import copy
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random

from lxml import etree

from pulpie_cli.readers.common.elements import Element

Mutation = Callable[[bytes, Random], bytes]

NUMBERS = (
    *("0", "1", "2", "9", "-1", "0.5", "-0", "60", "255", "65536", "1048577", "2958466"),
    *("2147483648", "-999999999999", "999999999999", "1e308", "1e-320", "1e999", "9" * 5000),
)
ODD_TEXTS = (
    *("", " ", "\n", "\r", "\t", "\x7f", "\x85", "\x9b", "\u2028", "\ufeff", "\u0301", "İ", "²"),
    *("٣", "日本", "😀", "nan", "inf", "true", "#", "..", "/", "\\", "%", "%00", "%ff", "`", "|"),
    *("<b>", "&#27;", "_x001B_", "_xD800_", "http://[", "//[::", "javascript:x", '"', "'"),
)
_CONTROLS = ("\0", "\x1b[2J", "\x0c", "\x1c", "\ud800", "\uffff")
_VALUES = (*NUMBERS, *ODD_TEXTS)
_NUMBER = re.compile(rb"-?\d+(?:\.\d+)?")
_JSON_VALUES: tuple[object, ...] = (None, True, 0, -1, 1e308, [], {}, [[]], [None], [1], {"": {}})


def splice_mutator(words: Sequence[str], donors: Sequence[bytes] = ()) -> Mutation:
    """Return a mutator that edits bytes.

    It inserts a word or a piece of a donor, drops or repeats a piece, or changes a number.
    """

    def mutate(body: bytes, random: Random) -> bytes:
        start = random.randint(0, len(body))
        end = start + random.choice((1, 3, 10, 40, 200))
        match random.randrange(10):
            case 0:
                return body[:start] + body[end:]
            case 1:
                return body[:start] + body[start:end] * random.choice((2, 3, 30)) + body[end:]
            case 2 if number := _NUMBER.search(body, start):
                start, end, new = number.start(), number.end(), random.choice(NUMBERS).encode()
                return body[:start] + new + body[end:]
            case 3 | 4 if donor := random.choice(donors or [body]):
                offset = random.randrange(len(donor))
                return body[:start] + donor[offset : offset + end - start] + body[start:]
            case 5:
                word = random.choice((*ODD_TEXTS, *_CONTROLS))
            case _:
                word = random.choice(words)
        return body[:start] + word.encode(errors="surrogatepass") + body[start:]

    return mutate


def mutate_xml(body: bytes, random: Random) -> bytes:
    """Change one element of an XML document."""
    # The recovering parser takes names and bytes that lxml then cannot handle.
    with suppress(etree.LxmlError, ValueError, KeyError):
        root = etree.fromstring(body, etree.XMLParser(resolve_entities=False, recover=True))
        if root is not None:
            _mutate_element(list(root.iter("{*}*")), random)
            return etree.tostring(root)
    return body


def _mutate_element(elements: list[Element], random: Random) -> None:
    """Drop, copy or rename an element, or change its text or an attribute."""
    element, other = random.choice(elements), random.choice(elements)
    parent = element.getparent()
    value = random.choice([*other.values(), *(_VALUES if random.randrange(3) else [""])])
    match random.randrange(10):
        case 0 if parent is not None:
            parent.remove(element)
        case 1 if parent is not None:
            other.insert(random.randint(0, len(other)), copy.deepcopy(element))
        case 2:
            element.tag = other.tag
        case 3 if element.keys():
            del element.attrib[random.choice(element.keys())]
        case 4 if other.keys():
            element.set(random.choice(other.keys()), value)
        case 5 | 6 | 7 | 8 if element.keys():
            element.set(random.choice(element.keys()), value)
        case _:
            element.text = str(value)


def mutate_json(body: bytes, random: Random) -> bytes:
    """Replace one value of a JSON document with a value of any type."""
    try:
        holder = [json.loads(body)]
    except (ValueError, RecursionError):
        return body
    slots: list[tuple[object, object]] = []
    stack: list[object] = [holder]
    while stack:
        value = stack.pop()
        if isinstance(value, dict | list):
            keys = list(value) if isinstance(value, dict) else range(len(value))
            slots += [(value, key) for key in keys]
            stack += [value[key] for key in keys]
    container, key = random.choice(slots)
    assert isinstance(container, dict | list) and isinstance(key, str | int)
    container[key] = random.choice((*_JSON_VALUES * 4, *_VALUES, *_CONTROLS))  # type: ignore[index]
    return json.dumps(holder[0]).encode()


def one_of(*mutations: Mutation) -> Mutation:
    """Return a mutator that applies one of these at random."""
    return lambda body, random: random.choice(mutations)(body, random)
