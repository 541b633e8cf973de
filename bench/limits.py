"""Measure how a conversion's cost grows with its input, and how fast oversized input is refused.

    python bench/limits.py [--kilobytes 500] [--rounds 3] [--detail readable] [WORD...]

Each shape whose name has a WORD, or else every one, is converted at that size and at a tenth of
it, in a warm process that is set up as pulpie's workers are, under a 3 GB cap on memory. Times are
the CPU seconds of the conversion alone, the lowest of the rounds. The status is 1 if ten times the
input takes over twelve times as long, or a refusal is slow or missing. Needs Linux.
"""

import gc
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import NamedTuple

from reporting import header, parser_for, row

from pulpie_cli import ExtractOptions, FetchOptions, get
from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import PulpieError, TooLarge, Unreadable
from pulpie_cli.core.tuning import WORKER_ENVIRONMENT, collect_garbage_rarely
from pulpie_cli.sources.crawl.sitemaps import read_sitemap

WORDS = "The quick brown fox jumps over the lazy dog, and then rests in the shade of a tree."
PROSE = f"<h1>Title</h1><p>{WORDS} {WORDS}</p>"
JSON_LD_TAG = '<script type="application/ld+json">'
URLSET = '<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'


class InputShape(NamedTuple):
    """A template for an input that can be built at any size."""

    pattern: str
    """The text between « and » is repeated, with a counter in place of §."""
    kind: str = "html"

    def build(self, size: int) -> bytes:
        pieces = self.pattern.replace("»", "«").split("«")
        count = size // len("".join(pieces[1::2]).replace("§", "0" * 7))
        pieces[1::2] = (
            "".join(unit.replace("§", f"{n:07}") for n in range(count)) for unit in pieces[1::2]
        )
        return "".join(pieces).encode()


def page(body: str, head: str = "") -> InputShape:
    return InputShape(f"<!doctype html><title>Title</title>{head}<body><main>{PROSE}{body}")


def table(rows: str) -> InputShape:
    return page(f"<table>{rows}</table>")


def json_ld(data: str) -> InputShape:
    return page("", f"{JSON_LD_TAG}{data}</script>")


SCALING_SHAPES = {
    "paragraphs": page(f"«<p>§ {WORDS}</p>»"),
    "tiny blocks": page("«<div>§</div>»"),
    "one paragraph": page(f"<p>«{WORDS} »"),
    "one word": page("<p>«abc»"),
    "white space": page("<p>a« \n\t»b<pre>a«  »b« \n»c</pre>"),
    "punctuation": page("<p>«*_[`~\\»<p>«(»<p>«1.»<p>«$a »<p>«\\(»"),
    "line breaks": page("<p>«line §<br>»«<br>»"),
    "spans": page("<p>«<span>§ </span>»"),
    "spans in a row": page("<p class='«c§ »'>«<span class=a>§</span>»"),
    "emphasis": page("<p>«<b>§</b><i>,a</i>»"),
    "adjacent code": page("<p>«<code>§`</code>»"),
    "entities": page("<p>«&amp;&#x41;&nbsp;&nosuch;»"),
    "comments": page("<p>«<!-- § -->a»"),
    "headings": page(f"«<h2>Same</h2><p>{WORDS}</p>»"),
    "headings alone": page("«<h2 id=h§>Part<a href=#h§>¶</a></h2>»"),
    "top headings": page("«<h1>Title §</h1><p>Some text.</p>»"),
    "long title": InputShape(f"<title>«Word§ - »</title><h1>«Word§ »</h1><p>{WORDS}"),
    "links": page("<p>«See <a href='/a/§'>page §</a>. »"),
    "one link, many blocks": page("<a href='/«abcdefgh»'>«<p>Text §.</p>»</a>"),
    "long base": page("<p>«<a href=#§>link</a> »", "<base href='https://example.com/«abcdefgh»'>"),
    "long address": page("<p><a href='«../a/»'>x</a><img alt='«a »' srcset='«a§.png 2x, »'>"),
    "menu": page("</main><nav><ul>«<li><a href='/§'>Page §</a></li>»</ul></nav>"),
    "images": page("«<figure><img src='/§.png' alt=§><figcaption>A §</figcaption></figure>»"),
    "list": page("<ol>«<li>Item number §</li>»</ol>"),
    "lists": page("«<ul><li>Item §</li></ul>»"),
    "definitions": page("<dl>«<dt id=d§>term §</dt><dd>What it means.</dd>»</dl>"),
    "terms alone": page("<dl class='py function'>«<dt class=sig id=d§>f§()</dt>»<dd>Text.</dl>"),
    "deep nesting": page(f"«{'<div>' * 1000}§ {WORDS}{'</div>' * 1000}»"),
    "deep nesting of quotes": page(
        f"«{'<blockquote><ul><li>a ' * 200}{'</ul></blockquote>' * 200}»"
    ),
    "deep nesting of tables": page(f"«{'<table><tr><td>a<td>' * 200}{'</table>' * 200}»"),
    "deep nesting of emphasis": page(f"«<p>{'<b>a <i>b ' * 400}{'</i></b>' * 400}»"),
    "wide at depth": page(f"{'<div>' * 1900}«<p>§ {WORDS}</p>»"),
    "long table": table("«<tr><td>§</td><td>b</td><td>c</td></tr>»"),
    "wide table": table("<tr>«<th>§</th>»<tr>«<td>§</td>»"),
    "ragged table": table("<tr>«<th>§</th>»«<tr><td>§</td></tr>»"),
    "column spans": table("«<tr><td colspan=999999999>§</td><td>b</td></tr>»"),
    "row spans": table("«<tr><td rowspan=999999999>§</td><td>b</td></tr>»"),
    "both spans": table("«<tr><td rowspan=65534 colspan=1000>§</td><td>b</td></tr>»"),
    "long cell, spanned": table("<tr><td rowspan=0 colspan=9>«word »<td>a«<tr><td>§</td></tr>»"),
    "small tables, spanned": page("«<table><tr><th>a<th>b<tr><td colspan=1000>§<td>c</table>»"),
    "stray text in a table": table("«§<tr><td>a</td></tr><b>b</b>»"),
    "grid": page("<div role=table>«<div role=row><p role=cell>§<p role=cell>b</div>»</div>"),
    "attributes": page("<div« a§=1»>text</div>"),
    "attributes with tags": page("<div« a§='<b>'»>text</div>"),
    "attribute names": page("«<p a§=1 b§=2>text</p>»"),
    "attributes of the body": page("«<body a§=1>»"),
    "attributes around code": page("<div« a§=1»>«<pre>x = §\ny</pre>»</div>"),
    "classes around code": page("<div class='«c§ »'>«<pre>x = §\ny</pre>»</div>"),
    "classes around text": page("<div class='«c§ »' style='«a§:b;»'>«<p>Text §.</p>a»</div>"),
    "tag names": page("«<x-§>text </x-§>»"),
    "code blocks": page("«<div><b>Copy</b><pre><code class=language-py>x = §</code></pre></div>»"),
    "a pre a line": page("«<pre>  x = §</pre>»"),
    "highlighted code": page("<pre>«<span class=line><span class=k>if</span> §</span>\n»</pre>"),
    "numbered code": page("<pre><table>«<tr><td>§</td><td>x = 1</td></tr>»</table></pre>"),
    "backticks": page("<pre>«`»</pre><p><code>«` »</code>"),
    "footnotes": page(
        "«<p>A claim.<sup><a href=#fn§ id=r§>§</a></sup></p>»"
        "<ol class=footnotes>«<li id=fn§>A note. <a href=#r§>↩</a></li>»</ol>"
    ),
    "one footnote": page(
        "«<p>A claim.<sup><a href=#fn1>1</a></sup></p>»<ol class=footnotes><li id=fn1>«<b>a</b> »"
    ),
    "tabs": page(
        "<div role=tablist>«<button role=tab aria-controls=p§>Tab §</button>»</div>"
        "«<div role=tabpanel id=p§ hidden>Panel §</div>»"
    ),
    "tab sets": page(
        "«<ul class=tabs><li>A</li><li>B</li></ul><div role=tabpanel>§</div><div hidden>b</div>»"
    ),
    "details": page("«<details><summary>Q §</summary><p>An answer.</p></details>»"),
    "hidden": page("«<p class=h§>a</p><p hidden>b</p>»", "<style>«.h§{display:none}»</style>"),
    "controls": page("<form>«<label for=i§>§</label><input id=i§><button>Go</button>»</form>"),
    "options": page("<select>«<option>§</option>»</select>"),
    "selected options": page("<select>«<option selected>§</option>»</select>"),
    "formulas": page("<p>«<math><mi>x</mi><mn>§</mn></math> and \\(y\\) »"),
    "drawing": page("<svg>«<g><path d='M§'/></g>»</svg>"),
    "frames": page("«<iframe src='/§'></iframe><iframe srcdoc='<p>§'></iframe>»"),
    "shadow roots": page("«<x-a><template shadowrootmode=open><slot></slot></template>§</x-a>»"),
    "streamed parts": page(
        "«<!--$?--><template id='B:§'></template>wait<!--/$-->»"
        '«<div hidden id=\'S:§\'>Part §</div><script>$RC("B:§","S:§")</script>»'
    ),
    "readers' comments": page(
        "<ol id=comments class=comment-list>«<li class=comment id=comment-§>"
        f"<b class=comment-author>user§</b><div class=comment-content><p>{WORDS}</div></li>»</ol>"
    ),
    "unclosed paragraphs": page("«<p>Text §»"),
    "unclosed links": page("«<p><a href=/§>Text §»"),
    "unclosed in cells": table("«<tr><td><font size=2><b><span>§<td><div>b»"),
    "misnested emphasis": page("«<b><p>§</b> a</p><i><b>c</i></b>»"),
    "stray end tags": page("«</span></b></p>§ »"),
    "unfinished tags": page("<p>«a < b <3 »«<a »"),
    "script": page('<script>«if (a<b) c = "<div>§"; »</script>'),
    "meta elements": page("", "«<meta name=keywords content=k§><meta name=author content='A §'>»"),
    "microdata": page("<div itemscope>«<span itemprop=author>user§</span> »</div>"),
    "JSON-LD entities": json_ld('{"@graph":[«{"@type":"Product","@id":"§","name":"P§"},»{}]}'),
    "JSON-LD references": json_ld(
        '[{"@type":"Article","author":[«{"@id":"a"},»{}]},{"@id":"a",«"k§":1,»"name":"A B"}]'
    ),
    "JSON-LD offers": json_ld(
        '[{"@type":"Product","name":"P","offers":[«{"@id":"a"},»{}]},'
        '{"@id":"a","offers":[«{"price":"§"},»{}]}]'
    ),
    "JSON-LD nesting": json_ld('«{"@graph":[»'),
    "JSON-LD scripts": page(f'«{JSON_LD_TAG}{{"@type":"Article","headline":"§"}}</script>»'),
    "Markdown sections": InputShape(f"«## Part §\n\n{WORDS} [a](/§)\n\n```\ncode\n```\n\n»", "md"),
    "Markdown brackets": InputShape("«[a](»\n\n«![»\n\n«*a _b »\n\n«`a``»", "md"),
    "Markdown table": InputShape("| a | b |\n| - | - |\n«| § | b |\n»", "md"),
    "CSV rows": InputShape('a,b,c\n«§,"b, c",d\n»', "csv"),
    "CSV columns": InputShape("«a§,»z\n«§,»z\n", "csv"),
    "CSV, ragged": InputShape("«a§,»z\n«§\n»", "csv"),
    "sitemap": InputShape(
        f"{URLSET}«<url><loc>https://example.com/§</loc></url>»</urlset>", "sitemap"
    ),
    "sitemap, unclosed": InputShape(f"{URLSET}«<url><loc <link <a:»«<!--»", "sitemap"),
}

MB = 1_000_000
# Each of these exceeds a limit at the given size.
OVERSIZED_SHAPES = {
    "HTML": (SCALING_SHAPES["one word"], 21 * MB),
    "document": (SCALING_SHAPES["CSV rows"], 51 * MB),
    "elements": (page("«<p>a»"), 19 * MB),
    "nested div": (page("«<div>»"), 10 * MB),
    "nested div, a short page": (page("«<div>»"), 70_000),
    "nested span": (page("«<span>»«</q>»"), 10 * MB),
    "nested custom elements": (page("«<x-a><p></p>»"), 10 * MB),
    "nested lists": (page("«<ul><li>»"), 10 * MB),
    "nested tables": (page("«<table><tr><td>»"), 10 * MB),
    "nested drawing": (page("<svg>«<g>»«</q>»"), 10 * MB),
    "nested templates": (page("«<template><div>»"), 10 * MB),
    "nested ruby text": (page("«<rt>»"), 10 * MB),
    "nested after much else": (page("«<p>Text.</p>»«<div>»"), 10 * MB),
    "unclosed formatting": (page("«<b id=§>»"), 400_000),
    "reopened formatting": (page("«<p><font color=§>text</p>»"), 250_000),
    "reopened formatting, disguised": (page("«<p><Font/id=§><font></font>»"), 150_000),
    "reopened long link": (page("<p><a href='«aaaaaaaaaaaa»'></p>«<p>text</p>»"), 300_000),
    "attributes": (SCALING_SHAPES["attributes"], 2 * MB),
    "attributes with tags": (SCALING_SHAPES["attributes with tags"], 2 * MB),
    "attributes of the body": (SCALING_SHAPES["attributes of the body"], 450_000),
    "attributes with odd names": (page("<div«/§»>"), 2 * MB),
    "attribute names": (SCALING_SHAPES["attribute names"], 10 * MB),
    "attribute names in few tags": (page("«<p a§ b§ c§ d§ e§ f§ g§ h§ i§ j§ k§ l§>»"), 2 * MB),
    "tag names": (SCALING_SHAPES["tag names"], 10 * MB),
    "sitemap entries": (SCALING_SHAPES["sitemap"], 10 * MB),
    "sitemap entities": (InputShape('<!DOCTYPE a [«<!ENTITY a§ "&a;&a;">»]>', "sitemap"), MB),
}


MAX_MEMORY_BYTES = 3 * 10**9
MAX_SECONDS = 60
MAX_RATIO = 12
MAX_REFUSAL_SECONDS = 5
SIZE_FACTOR = 10


class TimedResult(NamedTuple):
    seconds: float
    result: str
    """`converted`, `refused`, or what went wrong."""


class ShapeRunner(NamedTuple):
    """Converts shapes, and times the conversions."""

    folder: Path
    detail: str
    rounds: int

    def run_isolated(self, shape: InputShape, *sizes: int) -> list[TimedResult]:
        """Return the fastest result at each size, from a process with limited resources."""
        with ProcessPoolExecutor(
            1, multiprocessing.get_context("forkserver"), limit_process
        ) as pool:
            try:
                return pool.submit(self.best_of_rounds, shape, sizes).result()
            except BrokenProcessPool:
                return [TimedResult(MAX_SECONDS, "killed")] * len(sizes)

    def best_of_rounds(self, shape: InputShape, sizes: tuple[int, ...]) -> list[TimedResult]:
        self.convert(SCALING_SHAPES["paragraphs"], 1000)  # for the imports
        rounds = [[self.convert(shape, size) for size in sizes] for _ in range(self.rounds)]
        return [min(outcomes) for outcomes in zip(*rounds, strict=True)]

    def convert(self, shape: InputShape, size: int) -> TimedResult:
        file, body = self.folder / f"input.{shape.kind}", shape.build(size)
        file.write_bytes(body)
        gc.collect()
        started, result = time.process_time(), "converted"
        try:
            if shape.kind == "sitemap":
                read_sitemap(Resource("https://example.com/sitemap.xml", body, "text/xml"))
            else:
                extract = ExtractOptions(engine="builtin", detail=self.detail)
                get(file, extract=extract, fetch=FetchOptions(no_cache=True))
        except (TooLarge, Unreadable):
            result = "refused"
        except (PulpieError, MemoryError) as error:
            result = type(error).__name__
        return TimedResult(time.process_time() - started, result)


def limit_process() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    signal.alarm(MAX_SECONDS)  # A limit on CPU time would make its clock coarse.
    collect_garbage_rarely()


def measure_growth(names: list[str], size: int, runner: ShapeRunner) -> list[str]:
    """Print the ratios, and return the names of the shapes that fail."""
    header("Shape", f"{size // SIZE_FACTOR:,} bytes", f"{size:,}", "Ratio", "Result")
    failures = []
    for name in names:
        small, large = runner.run_isolated(SCALING_SHAPES[name], size // SIZE_FACTOR, size)
        ratio = large.seconds / small.seconds
        row(name, small.seconds, large.seconds, f"{ratio:.1f}", large.result)
        if ratio > MAX_RATIO or large.result not in ("converted", "refused"):
            failures.append(name)
    return failures


def measure_refusals(names: list[str], runner: ShapeRunner) -> list[str]:
    """Print the times, and return the names of the shapes that fail."""
    header("Oversized input", "Bytes", "Seconds", "Result")
    failures = []
    for name in names:
        shape, size = OVERSIZED_SHAPES[name]
        ((seconds, result),) = runner.run_isolated(shape, size)
        row(name, f"{size:,}", f"{seconds:.2f}", result)
        if seconds > MAX_REFUSAL_SECONDS or result != "refused":
            failures.append(name)
    return failures


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", default=[""])
    parser.add_argument("--kilobytes", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--detail", default="readable")
    arguments = parser.parse_args()
    scaling, oversized = (
        [name for name in shapes if any(word in name for word in arguments.words)]
        for shapes in (SCALING_SHAPES, OVERSIZED_SHAPES)
    )
    os.environ.update(WORKER_ENVIRONMENT)
    multiprocessing.set_forkserver_preload(["pulpie_cli.readers.html", "numpy"])
    with tempfile.TemporaryDirectory() as scratch:
        runner = ShapeRunner(Path(scratch), arguments.detail, arguments.rounds)
        failures = measure_growth(scaling, arguments.kilobytes * 1000, runner)
        failures += measure_refusals(oversized, runner._replace(rounds=1))
    if failures:
        sys.exit(f"Failed: {', '.join(failures)}")


if __name__ == "__main__":
    main()
