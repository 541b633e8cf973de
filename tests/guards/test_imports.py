"""Allowlists of the modules that may use the network, start a program or change a file.

A new entry here is a change to SECURITY.md's promises: read that first.
"""

import ast
import sys
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("pulpie_cli", "mcp_adapter")

# What can open a connection or start a program, and the modules that may import it.
RESTRICTED_IMPORTS = {
    # The guarded client itself.
    "socket": "web/* server/run.py server/address.py",
    "ssl": "web/*",
    "truststore": "web/transport/sockets.py",
    "http.client": "web/*",
    "urllib3": "web/* web/model_endpoint.py sources/warc.py",  # The last only decodes.
    "playwright": "web/browser/*",
    "asyncio": "web/browser/* server/*",
    # For the guarded session; for YouTube's library, which is handed one; for the backend.
    "requests": (
        "web/* web/model_endpoint.py sources/sites/youtube.py extract/backend/connection.py"
        " sources/packages/indexes/*"  # Only to read .netrc and NO_PROXY.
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
    "pypi_simple": "sources/packages/pypi.py sources/packages/indexes/python.py",
    # For url2pathname and getproxies.
    "urllib.request": (
        "sources/inputs.py sources/packages/indexes/client.py web/transport/session.py"
    ),
    # Servers, which only listen.
    "anyio": "server/* mcp_adapter/*",
    "mcp": "server/* mcp_adapter/*",
    "uvicorn": "server/*",
    # Our own workers and backend, Tesseract, and the user's pager.
    "subprocess": (
        "core/pool.py extract/backend/launch.py readers/common/ocr.py cli/terminal/pager.py"
        " sources/packages/indexes/npmrc.py"  # `npm config list`
        " sources/git/user_config.py"  # `git config` and `git credential`
    ),
    **dict.fromkeys(["ftplib", "imaplib", "poplib", "smtplib", "xmlrpc", "webbrowser"], ""),
    **dict.fromkeys(["_socket", "socketserver", "http.server", "logging.handlers", "xml.sax"], ""),
    **dict.fromkeys(["multiprocessing", "urllib.robotparser", "os.system", "os.popen"], ""),
}
# Every other third-party package. None is used for anything that connects.
OFFLINE_PACKAGES = """
    certifi filelock gcld3 html2text idna markdown_it mdit_py_plugins numpy onnxruntime platformdirs
    protego psutil pydantic pygments pypdfium2 rich selectolax sqlite_utils starlette Stemmer torch
    typer typing_extensions w3lib warcio xlrd yaml
    bidi docutils griffe nodesemver packaging regex tree_sitter tree_sitter_typescript
"""

WRITE_METHODS = {
    "write_text",
    "write_bytes",
    "unlink",
    "rmtree",
    "rmdir",
    "rename",
    "symlink_to",
    "mv",
}
WRITE_METHODS |= {"rm_file", "extractall", "unpack_archive", "copyfile"}
WRITING_MODULES = (
    # The user's files: saved pages, and the output of -o.
    "core/files.py library/writer.py commands/result_writer.py"
    " commands/cluster/storage.py library/project_editor.py"
    # pulpie's own folders, under fixed names or digests.
    " web/cache.py pipeline/cache.py search/index/store.py"
    " pipeline/checkpoint.py extract/encoder/cache.py extract/backend/launch.py"
    " extract/backend/owner.py sources/packages/archive_cache.py sources/git/cache.py"
    # A temporary copy of a downloaded archive.
    " sources/docs.py"
    # The null device, in place of a closed stream.
    " cli/output.py"
)


@cache
def modules():
    files = (file for package in PACKAGES for file in (ROOT / package).rglob("*.py"))
    names = {file.relative_to(ROOT).as_posix().removeprefix("pulpie_cli/"): file for file in files}
    return {name: reference_nodes(file) for name, file in names.items()}


def reference_nodes(file):
    kinds = ast.Import, ast.ImportFrom, ast.Attribute, ast.Call
    return [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, kinds)]


def imported_names(nodes):
    for node in nodes:
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, 0):
                yield from (f"{module}.{alias.name}" for alias in names)
            case ast.Attribute(ast.Name("os"), name):
                yield f"os.{name}"


def changes_files(node):
    match node:
        case ast.Call(ast.Attribute(attr="open") | ast.Name("open"), arguments):
            modes = (argument.value for argument in arguments if isinstance(argument, ast.Constant))
            return any(str(mode).strip("bt") in ("w", "a", "x", "r+", "w+") for mode in modes)
        case ast.Attribute(ast.Name("os"), "remove" | "replace"):
            return True
        case ast.Call(ast.Attribute(attr=name)):
            return name in WRITE_METHODS
    return False


def matches_any(module, patterns):
    return any(fnmatch(module, pattern) for pattern in patterns.split())


def test_restricted_modules_are_imported_only_where_allowed():
    violations = {
        (module, restricted)
        for module, nodes in modules().items()
        for name in imported_names(nodes)
        for restricted, patterns in RESTRICTED_IMPORTS.items()
        if f"{name}.".startswith(f"{restricted}.") and not matches_any(module, patterns)
    }
    assert violations == set()


def test_every_third_party_package_is_classified():
    used = {
        name.partition(".")[0] for nodes in modules().values() for name in imported_names(nodes)
    }
    assert (
        used - sys.stdlib_module_names - {*PACKAGES, *RESTRICTED_IMPORTS, *OFFLINE_PACKAGES.split()}
        == set()
    )


def test_only_one_module_connects_a_socket():
    calls = {"create_connection", "connect_ex", "sendto", "urlopen", "urlretrieve"}

    def used(nodes):
        names = [*imported_names(nodes), *(getattr(node, "attr", "") for node in nodes)]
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


def test_only_allowed_modules_change_files():
    changing = {module for module, nodes in modules().items() if any(map(changes_files, nodes))}
    assert changing == set(WRITING_MODULES.split())
