"""Run trafilatura with the interface of `pulpie get --json`, so that one scorer scores both."""

import argparse
import json
from pathlib import Path

import trafilatura

INCLUDE_OPTIONS = dict.fromkeys(["include_links", "include_images", "include_formatting"], True)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("verb", choices=["get"])
parser.add_argument("files", nargs="+")
parser.add_argument("--json", action="store_true")
parser.add_argument("--metadata", action="store_true")
parser.add_argument("--url")
arguments = parser.parse_intermixed_args()
options = INCLUDE_OPTIONS | {"url": arguments.url, "with_metadata": arguments.metadata}
for file in arguments.files:
    body = Path(file).read_bytes()
    markdown = trafilatura.extract(body, output_format="markdown", **options)
    print(json.dumps({"input": file, "markdown": markdown}))
