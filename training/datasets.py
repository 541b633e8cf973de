"""Load the three public data sets that the builtin engine is trained on. NOTICE credits them."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pulpie_cli.core.document import Resource

_ARCHIVE_PREFIX = re.compile(r"^https?://web\.archive\.org/web/\w+/")
# Some of trafilatura's pages have a tag and a file name for a URL: `hard::example.com-a.html`.
_TAGGED_FILE_NAME = re.compile(r"^\w+::((?:[\w-]+\.)+?[a-z]{2,3})\b.*")


@dataclass(frozen=True)
class LabelledPage:
    """A page of a data set, labelled with either its main text or a few snippets."""

    dataset: str
    file: Path
    site: str
    page_type: str = ""
    """Empty if the data set does not say."""
    main_text: str = ""
    wanted: tuple[str, ...] = ()
    """Snippets of the content."""
    unwanted: tuple[str, ...] = ()
    """Snippets of the boilerplate."""

    @property
    def has_snippets(self) -> bool:
        return bool(self.wanted or self.unwanted)

    def fold(self, folds: int) -> int:
        """Return the page's cross-validation fold. A site is in one fold, in every data set."""
        return zlib.crc32(self.site.encode()) % folds

    def resource(self) -> Resource:
        body = self.file.read_bytes()
        if self.file.suffix != ".gz":
            return Resource("", body, "text/html")
        # Fundus saves each page as UTF-8, whatever the page declares.
        return Resource("", gzip.decompress(body), "text/html; charset=utf-8")


def load_wcxb(folder: Path) -> Iterator[LabelledPage]:
    """Yield the pages of a split of WCXB, which holds html/ and ground-truth/."""
    for file in sorted((folder / "html").glob("*.html")):
        truth = json.loads((folder / "ground-truth" / f"{file.stem}.json").read_bytes())
        page_type = truth["_internal"].get("page_type", "article")
        if isinstance(page_type, dict):
            page_type = page_type.get("primary", "article")
        yield LabelledPage(
            "wcxb",
            file,
            site_of(truth["url"]),
            page_type.replace("category", "collection"),
            truth["ground_truth"].get("main_content") or "",
        )


def load_trafilatura(checkout: Path) -> Iterator[LabelledPage]:
    """Yield the evaluation pages of a checkout of adbar/trafilatura."""
    tests = checkout / "tests"
    for url, labels in json.loads((tests / "evaldata.json").read_bytes()).items():
        files = (tests / folder / labels["file"] for folder in ("cache", "eval"))
        if file := next(filter(Path.is_file, files), None):
            wanted, unwanted = tuple(labels["with"]), tuple(labels["without"])
            yield LabelledPage("trafilatura", file, site_of(url), wanted=wanted, unwanted=unwanted)


def load_fundus(checkout: Path) -> Iterator[LabelledPage]:
    """Yield the news pages that a checkout of flairNLP/fundus tests its parsers on."""
    for labels in sorted(checkout.glob("tests/resources/parser/test_data/*/*.json")):
        crawls = json.loads(labels.with_name("meta.info").read_bytes())
        versions = json.loads(labels.read_bytes())
        # Each version of a publisher's parser has one page, and both are in order of age.
        files = sorted(labels.parent.glob(f"{labels.stem}_[0-9]*.html.gz"))
        if len(files) != len(versions):
            continue
        for file, version in zip(files, sorted(versions), strict=True):
            if body := versions[version].get("body"):
                lines = [versions[version].get("title") or "", *body["summary"]]
                for section in body["sections"]:
                    lines += section["headline"] + section["paragraphs"]
                site = site_of(crawls[file.name]["url"])
                yield LabelledPage("fundus", file, site, "article", "\n".join(lines))


LOADERS = {"wcxb": load_wcxb, "trafilatura": load_trafilatura, "fundus": load_fundus}


def load_pages(folder: Path) -> list[LabelledPage]:
    """Return the pages of each data set that has a folder of its name in `folder`."""
    present = (name for name in LOADERS if (folder / name).is_dir())
    return [page for name in present for page in LOADERS[name](folder / name)]


def site_of(url: str) -> str:
    """Return the host without its subdomains, which often share its templates."""
    url = _TAGGED_FILE_NAME.sub(r"\1", _ARCHIVE_PREFIX.sub("", url))
    labels = (urlsplit(url if "//" in url else f"//{url}").hostname or "").split(".")
    has_second_level = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if has_second_level else -2 :])
