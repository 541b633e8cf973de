"""Read XML as a code block. Entities are never expanded, and a DOCTYPE is never parsed."""

import re

from lxml import etree

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.code import compose_code_document
from pulpie_cli.readers.common.errors import damaged_error
from pulpie_cli.readers.text import decode_data

_PROLOG = re.compile(r"(?:<(?:\?.*?\?|!--.*?--)>\s*)*+", re.DOTALL)
_ROOT_TAG = re.compile(r"""<([\w:.-]+)(?:[^>"'/]|"[^"]*"|'[^']*')*+(?P<empty>/>)?""")
_MAX_CHARS_TO_PARSE = 5_000_000  # A tree takes up to thirty times the memory of its text.


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    text, warnings = decode_data(resource).strip(), []
    body = _PROLOG.sub("", text, count=1)
    root = _ROOT_TAG.match(body)
    if root and not root["empty"] and f"</{root[1]}" not in body:
        raise damaged_error(resource, "its XML stops before its end")
    if root and len(text) <= _MAX_CHARS_TO_PARSE:  # `root` is None after a DOCTYPE.
        prolog = text.removesuffix(body)
        parser = etree.XMLParser(resolve_entities=False, strip_cdata=False)
        try:
            tree = etree.fromstring(body, parser)
        except etree.XMLSyntaxError as error:
            line = prolog.count("\n") + (error.lineno or 1)
            warnings.append(f"Line {line} is not valid XML. The text is kept as it is.")
        else:
            if "\n" not in body and body.endswith(f"</{root[1]}>"):
                # This indents only between elements, as white space beside text is part of it.
                indented = etree.tostring(tree, encoding="unicode", pretty_print=True)
                text = f"{prolog.rstrip()}\n{indented}"
    return compose_code_document(text, "xml", resource, options, warnings)
