"""Trafilatura behind pulpie's `get --json` interface, so that one scorer judges both."""

import argparse
import json
from pathlib import Path

import trafilatura

KEEP = dict.fromkeys(["include_links", "include_images", "include_formatting"], True)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("verb", choices=["get"])
parser.add_argument("files", nargs="+")
parser.add_argument("--json", action="store_true")
parser.add_argument("--url")
arguments = parser.parse_intermixed_args()
for file in arguments.files:
    body = Path(file).read_bytes()
    markdown = trafilatura.extract(body, url=arguments.url, output_format="markdown", **KEEP)
    print(json.dumps({"input": file, "markdown": markdown}))
