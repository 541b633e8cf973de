"""Measure the default reply of the MCP tool search_library: its size, and whether it answers.

    python bench/search_replies.py QUERIES LIBRARY [--max-chars N] [--command COMMAND]

LIBRARY holds one folder for each corpus that QUERIES names. A reply has the answer if it holds one
of the expected phrases. Each hit gives its path, so a longer LIBRARY makes longer replies.
"""

import json
import os
import shlex
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import anyio
from mcp import Client, StdioServerParameters
from mcp.types import TextContent
from reporting import header, parser_for, row
from score import words


async def measure(command: list[str], queries: Path, library: Path, max_chars: int | None) -> None:
    program, *arguments = command
    server = StdioServerParameters(command=program, args=[*arguments, "mcp"], env=dict(os.environ))
    budget = {"max_chars": max_chars} if max_chars else {}
    results: dict[str, list[tuple[bool, int]]] = defaultdict(list)
    async with Client(server) as client:
        for query in map(json.loads, queries.read_bytes().splitlines()):
            folder = str(library.resolve() / query["corpus"])
            reply = await search(client, {"query": query["query"], "directory": folder, **budget})
            text = " ".join(words(reply.replace("\\", "")))
            has_answer = any(" ".join(words(each["phrase"])) in text for each in query["answers"])
            for kind in ("all", query["kind"]):
                results[kind].append((has_answer, len(reply)))
    header("Queries", "Count", "Has the answer", "Median characters", "Most")
    for kind, pairs in results.items():
        answered, sizes = zip(*pairs, strict=True)
        row(kind, len(pairs), float(mean(answered)), round(median(sizes)), max(sizes))


async def search(client: Client, arguments: dict[str, object]) -> str:
    """Return the tool's reply, and wait for it if a folder's first index takes long."""
    while True:
        result = await client.call_tool("search_library", arguments)
        text = "".join(part.text for part in result.content if isinstance(part, TextContent))
        if not result.is_error:
            return text
        if "still working" not in text:
            raise SystemExit(text)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("queries", type=Path)
    parser.add_argument("library", type=Path)
    parser.add_argument("--max-chars", type=int)
    parser.add_argument("--command", type=shlex.split, default=["pulpie"])
    args = parser.parse_args()
    anyio.run(measure, args.command, args.queries, args.library, args.max_chars)


if __name__ == "__main__":
    main()
