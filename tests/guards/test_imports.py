"""No module can come to reach the network, or to change a file, unnoticed.

A new entry here is a change to SECURITY.md's promises: read that first.
"""

import ast
import sys
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
OURS = ("pulpie_cli", "mcp_adapter")

# What can open a connection or start a program, and the modules that may import it.
WAYS_OUT = {
    # The guarded client itself.
    "socket": "web/* server/run.py server/address.py",
    "ssl": "web/*",
    "http.client": "web/*",
    "urllib3": "web/* web/model_endpoint.py sources/warc.py",  # The last only decodes.
    "playwright": "web/browser/*",
    "asyncio": "web/browser/* server/*",
    # For the guarded session; for YouTube's library, which is handed one; for the backend.
    "requests": (
        "web/* web/model_endpoint.py sources/sites/youtube.py extract/backend/connection.py"
    ),
    "youtube_transcript_api": "sources/sites/youtube.py",
    # The model hub and the cluster.
    "huggingface_hub": "extract/encoder/* search/semantic.py",
    "transformers": "extract/encoder/*",
    "pulpie": "extract/encoder/*",
    "tokenizers": "search/semantic.py",
    "distributed": "commands/cluster/client.py",
    "fsspec": "commands/cluster/storage.py",
    # Given bytes, never an address; test_addresses.py checks that they follow none.
    "feedparser": "readers/feed.py",
    "lxml": "readers/common/archive.py readers/common/elements.py readers/xml.py readers/office/*",
    "urllib.request": "sources/inputs.py web/transport/session.py",  # url2pathname, getproxies.
    # They listen.
    "anyio": "server/* mcp_adapter/*",
    "mcp": "server/* mcp_adapter/*",
    "uvicorn": "server/*",
    # Our own workers and backend, Tesseract, and the user's pager.
    "subprocess": (
        "core/pool.py extract/backend/launch.py readers/common/ocr.py cli/terminal/pager.py"
    ),
    **dict.fromkeys(["ftplib", "imaplib", "poplib", "smtplib", "xmlrpc", "webbrowser"], ""),
    **dict.fromkeys(["_socket", "socketserver", "http.server", "logging.handlers", "xml.sax"], ""),
    **dict.fromkeys(["multiprocessing", "urllib.robotparser", "os.system", "os.popen"], ""),
}
# Every other package that is not Python's own. None is used for anything that connects.
OFFLINE = """
    certifi filelock gcld3 html2text idna markdown_it mdit_py_plugins numpy onnxruntime platformdirs
    protego psutil pydantic pygments pypdfium2 rich selectolax sqlite_utils starlette Stemmer torch
    typer typing_extensions w3lib warcio xlrd yaml
"""

CHANGES = {"write_text", "write_bytes", "unlink", "rmtree", "rmdir", "rename", "symlink_to", "mv"}
CHANGES |= {"rm_file", "extractall", "unpack_archive", "copyfile"}
WRITERS = (
    # The user's files: saved pages, and the output of -o.
    "core/files.py library/writer.py commands/output.py"
    " commands/cluster/storage.py"
    # pulpie's own folders, under fixed names or digests.
    " web/cache.py pipeline/cache.py search/index/store.py"
    " pipeline/checkpoint.py extract/encoder/cache.py extract/backend/launch.py"
    # The null device, in place of a closed stream.
    " cli/output.py"
)


@cache
def modules():
    files = (file for package in OURS for file in (ROOT / package).rglob("*.py"))
    names = {file.relative_to(ROOT).as_posix().removeprefix("pulpie_cli/"): file for file in files}
    return {name: references(file) for name, file in names.items()}


def references(file):
    kinds = ast.Import, ast.ImportFrom, ast.Attribute, ast.Call
    return [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, kinds)]


def imported(nodes):
    for node in nodes:
        match node:
            case ast.Import(names):
                yield from (each.name for each in names)
            case ast.ImportFrom(module, names, 0):
                yield from (f"{module}.{each.name}" for each in names)
            case ast.Attribute(ast.Name("os"), name):
                yield f"os.{name}"


def changes_files(node):
    match node:
        case ast.Call(ast.Attribute(attr="open") | ast.Name("open"), arguments):
            modes = (each.value for each in arguments if isinstance(each, ast.Constant))
            return any(str(mode).strip("bt") in ("w", "a", "x", "r+", "w+") for mode in modes)
        case ast.Attribute(ast.Name("os"), "remove" | "replace"):
            return True
        case ast.Call(ast.Attribute(attr=name)):
            return name in CHANGES
    return False


def is_among(module, patterns):
    return any(fnmatch(module, pattern) for pattern in patterns.split())


def test_each_way_out_is_imported_only_where_it_is_known_to_be():
    strays = {
        (module, way)
        for module, nodes in modules().items()
        for name in imported(nodes)
        for way, patterns in WAYS_OUT.items()
        if f"{name}.".startswith(f"{way}.") and not is_among(module, patterns)
    }
    assert strays == set()


def test_each_package_is_known_to_connect_or_not_to():
    used = {name.partition(".")[0] for nodes in modules().values() for name in imported(nodes)}
    assert used - sys.stdlib_module_names - {*OURS, *WAYS_OUT, *OFFLINE.split()} == set()


def test_only_one_module_connects_a_socket():
    calls = {"create_connection", "connect_ex", "sendto", "urlopen", "urlretrieve"}

    def used(nodes):
        names = [*imported(nodes), *(getattr(node, "attr", "") for node in nodes)]
        return calls & {name.rpartition(".")[2] for name in names}

    found = {(module, call) for module, nodes in modules().items() for call in used(nodes)}
    assert found == set()
    creating = {
        module
        for module, nodes in modules().items()
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "socket.socket"
    }
    assert creating == {"web/transport/sockets.py", "server/address.py"}  # The second listens.


def test_files_are_changed_only_where_they_are_known_to_be():
    changing = {module for module, nodes in modules().items() if any(map(changes_files, nodes))}
    assert changing == set(WRITERS.split())
