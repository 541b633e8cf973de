"""Each `pulpie` line of the manual and of --help runs in a shell, and succeeds."""

import gzip
import io
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sysconfig
from pathlib import Path

import pytest
import typer.main
from PIL import Image, ImageDraw
from warcio.warcwriter import WARCWriter

from pulpie_cli import ExtractOptions, FetchOptions, save
from pulpie_cli.cli.main import build_app
from scripts.reference.command_line import read_command_line
from scripts.reference.files import ROOT
from tests.git_server import GitServer
from tests.loopback import Reply, Site, page
from tests.project.manual import PAGES, tokens_of

FIXTURES = ROOT / "tests/fixtures"

# This page has whatever an example selects, waits for or searches for.
PAGE = page(
    "Queues in asyncio",
    '<div class="content"><h2>Queue Objects</h2><h3 id="queue.Queue.join">Queue.join()</h3>'
    "<p>Parse a TOML file with a list comprehension, then walk a directory tree.</p>"
    "<p>A blueprint takes a <code>url_prefix</code>.</p>"
    "<p>The retry policy ignores <code>--no-cache</code> and <code>--no-owner</code>.</p>"
    '<table class="results"><tr><th>Size</th><th>Wait</th></tr><tr><td>1</td><td>2</td></tr>'
    "</table></div>",
)
FEED = "<rss><channel><title>News</title><item><link>/news/first</link></item></channel></rss>"
PROJECT = """\
sources:
  - {{name: internal, url: "{origin}/guide/", directory: docs/reference/internal}}
"""


def add_example_pages(site):
    """Make one site serve every host in the examples, with the same page at almost every path."""
    caption = {"choices": [{"message": {"content": "A chart."}}]}
    transcript = {"text": "Hello.", "segments": [{"start": 0, "text": "Hello."}]}
    site.pages |= {
        "/feed.xml": Reply(FEED, content_type="application/rss+xml"),
        "/prices.xlsx": Reply((FIXTURES / "documents/ledger.xlsx").read_bytes()),
        "/v1/chat/completions": _json_endpoint(caption),
        "/v1/audio/transcriptions": _json_endpoint(transcript),
    }
    not_found = site.missing
    site.missing = lambda request: not_found if request.path.endswith((".txt", ".xml")) else PAGE


def _json_endpoint(answer):
    def reply(request):
        request.rfile.read(int(request.headers["Content-Length"]))
        return Reply(json.dumps(answer), content_type="application/json")

    return reply


def write_example_files(folder: Path, site):
    """Write the files that the examples name, and save pages in `folder` and in the library."""
    texts = {
        "urls.txt": f"{site.url('/a')}\n{site.url('/b')}\n",
        "cookies.txt": "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tabc\n",
        "pulpie.yaml": PROJECT.format(origin=site.origin),
        "requirements.txt": "flask==3.1.3\n",
        "handbook/leave.md": "# Leave\n\nAsk a week ahead.\n",
    }
    (folder / "handbook").mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    shutil.make_archive(folder / "manual", "zip", folder / "handbook")
    (folder / "export.csv.gz").write_bytes(gzip.compress(b"a,b\n1,2\n3,4\n5,6\n"))
    (folder / "talk.mp3").write_bytes(b"ID3\x04" + bytes(100))
    (folder / "Downloads").mkdir()
    shutil.copy(FIXTURES / "documents/report.docx", folder)
    for name in ("report.pdf", "manual.pdf"):
        shutil.copy(FIXTURES / "pdf/groff.pdf", folder / name)
    for name in ("site", "examples/site"):
        shutil.copytree(ROOT / "examples/site", folder / name)
    _write_pictures(folder / "scan.png", folder / "chart.png")
    _write_archive(folder / "crawl.warc.gz")

    fetch = FetchOptions(allow_host=("127.0.0.1",), only_host=("127.0.0.1",))
    extract = ExtractOptions(engine="builtin")
    for directory in (None, folder / "docs/reference", folder / "docs/reference/example"):
        save(site.url("/3/library/queue.html"), directory=directory, fetch=fetch, extract=extract)
    save(site.url("/3/tutorial/"), fetch=fetch, extract=extract)


def _write_pictures(*paths):
    picture = Image.new("L", (600, 100), "white")
    ImageDraw.Draw(picture).text((20, 20), "Words on a page", font_size=48)
    for path in paths:
        picture.save(path)


def _write_archive(path):
    with path.open("wb") as file:
        writer, body = WARCWriter(file), io.BytesIO(PAGE.encode())
        writer.write_record(
            writer.create_warc_record(
                "https://example.com/", "resource", body, warc_content_type="text/html"
            )
        )


# Examples that contain one of these texts are parsed but not run, for the reason given.
PARSE_ONLY = {
    "pulpie serve": "runs until it is stopped",
    "pulpie browse": "needs a terminal",
    "--semantic": "downloads a model",
    "--engine pulpie": "downloads a model",
    "--cluster": "needs a scheduler and an object store",
    "pulpie share rm": "needs a link that a server has made",
    "eng+deu": "needs Tesseract's German data",
}
# The command that must run before an example.
SETUP_COMMANDS = {
    "pulpie sync --check": "pulpie sync",
    "pulpie rm --source flask": "pulpie add flask",
    "pulpie token rm laptop": "pulpie token add laptop",
}

_RUNS_PULPIE = re.compile(r"(?:\w+=\S+ )*pulpie(?:-mcp)? ")
_ORIGIN = re.compile(r"https?://([^/\s@]+@)?[\w.-]+(?::\d+)?")


def collect_examples():
    program = read_command_line()
    lines = [line for command in (program, *program.commands) for line in command.examples]
    # The reference has the same examples, and lines of usage that only look like them.
    pages = [path for path in PAGES if path.name != "commands.md"]
    for fence in (token for path in pages for token in tokens_of(path)):
        if fence.info in ("sh", "console"):
            lines += fence.content.replace("\\\n", "").splitlines()
    # Strip a prompt, a comment, and any program that reads the output.
    commands = (re.sub(r"^\$ | +[#|] .*", "", line) for line in lines)
    return sorted({command for command in commands if _RUNS_PULPIE.match(command)})


EXAMPLES = collect_examples()
RUNNABLE = [example for example in EXAMPLES if not any(part in example for part in PARSE_ONLY)]


@pytest.fixture(scope="module")
def example_site():
    with Site() as site:
        add_example_pages(site)
        yield site


@pytest.fixture
def example_packages(request, example, example_site, tmp_path):
    """Publish the packages and repositories that the examples of `add` name."""
    if "pulpie add" not in f"{example} {SETUP_COMMANDS.get(example)}":
        return
    pypi, npm = map(request.getfixturevalue, ("pypi", "npm_registry"))
    pypi.publish("flask", "3.1.3")
    pypi.publish("httpx", "0.28.1")
    npm.publish("zod", "4.0.0")
    git = GitServer(example_site, tmp_path)
    for name, tag in (("org/repo", "v1.2.0"), ("vitejs/vite", "v6.0.0")):
        git.commit(name, {"docs/index.md": "# Guide\n\nRead on.\n"}, tag=tag)


@pytest.fixture(scope="module")
def no_backend():
    """An address where nothing can listen, so that `pulpie stop` finds no server of the user's."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(scope="module")
def user_folder(example_site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    with pytest.MonkeyPatch.context() as patch:
        # The `home` fixture has not run yet, so the user's settings and proxies are still there.
        patch.setattr(os, "environ", {"PULPIE_HOME": str(folder / ".pulpie")})
        write_example_files(folder, example_site)
    return folder


def redirect_to_loopback(example, example_site, no_backend):
    host = f"127.0.0.1:{example_site.port}"
    line = _ORIGIN.sub(lambda origin: f"http://{origin[1] or ''}{host}", example)
    line = re.sub(r"PULPIE_URL=\S+", f"PULPIE_URL={no_backend}", line)
    line = line.replace("--site docs.python.org", "--site 127.0.0.1")
    line = line.replace(" docs.python.org/", f" 127.0.0.1_{example_site.port}/")
    assert set(re.findall(r"\w+://(?:[^/\s]+@)?([^:/]*)", line)) <= {"127.0.0.1"}
    return line


@pytest.mark.usefixtures("example_packages")
@pytest.mark.parametrize("example", RUNNABLE)
def test_the_example_runs(example, example_site, no_backend, user_folder, tmp_path):
    folder = shutil.copytree(user_folder, tmp_path / "user")
    environment = os.environ | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "HOME": str(folder),
        "PULPIE_HOME": str(folder / ".pulpie"),
        "PULPIE_ONLY_HOST": "127.0.0.1",
        "PULPIE_ALLOW_HOST": "127.0.0.1",
        "PULPIE_URL": no_backend,
        "TOKEN": "secret",
        "DOCS_TOKEN": "secret",
    }
    command = redirect_to_loopback(example, example_site, no_backend)
    script = f"{SETUP_COMMANDS.get(example, 'true')} && {command}"
    run = subprocess.run(
        ["sh", "-c", script],
        cwd=folder,
        env=environment,
        input="",
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
    )
    assert run.returncode == 0, run.stderr


def test_examples_that_cannot_run_use_real_commands_and_flags():
    commands = typer.main.get_command(build_app()).commands
    for example in set(EXAMPLES) - set(RUNNABLE):
        for call in re.findall(r"\bpulpie (\w[^&]*)", example):
            name, *arguments = shlex.split(call)
            commands[name].make_parser(typer.Context(commands[name])).parse_args(arguments)


def test_each_exception_is_still_needed():
    assert [part for part in PARSE_ONLY if not any(part in example for example in EXAMPLES)] == []
    assert set(SETUP_COMMANDS) <= set(EXAMPLES)
