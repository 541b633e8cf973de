"""Read setuptools' `package_dir`, which gives a package a folder of another name."""

import configparser
import posixpath
import re
import tomllib
from contextlib import suppress

from pulpie_cli.core.tree import FileTree

_ARGUMENT = re.compile(r"""\bpackage_dir["']?\s*+[=:]\s*+(?:\{|dict\()([^{}()]{0,5000}+)[})]""")
_ENTRY = re.compile(r"""(?:["']([\w.]*)["']\s*:|\b(\w+)\s*=)\s*["']([\w./-]*)["']""")


def read_package_dirs(tree: FileTree) -> dict[str, str]:
    """Return the folder of each package that has one as a literal. "" stands for all others."""
    folders: dict[str, object] = dict.fromkeys(_find_top_package(tree), "")
    if "setup.py" in tree and (argument := _ARGUMENT.search(tree.text("setup.py"))):
        folders |= {key or word: folder for key, word, folder in _ENTRY.findall(argument[1])}
    with suppress(LookupError, configparser.Error):
        config = configparser.ConfigParser(interpolation=None, strict=False)
        config.read_string(tree.text("setup.cfg"))
        entries = (
            each.partition("=") for each in re.split(r"[\n,]", config["options"]["package_dir"])
        )
        folders |= {name.strip(): folder.strip() for name, equals, folder in entries if equals}
    with suppress(LookupError, TypeError, ValueError, RecursionError):
        folders |= tomllib.loads(tree.text("pyproject.toml"))["tool"]["setuptools"]["package-dir"]
    return {
        name: posixpath.normpath(f"/{folder}").lstrip("/")
        for name, folder in folders.items()
        if isinstance(name, str) and isinstance(folder, str)
    }


def _find_top_package(tree: FileTree) -> list[str]:
    """Return the name of the package, if the top folder is that package and no file is named so."""
    for path in tree.paths if "__init__.py" in tree else ():
        name = path.removesuffix(".egg-info/top_level.txt")
        top = name.partition(".")[0]
        if name != path and tree.text(path).split() == [top]:
            modules = (file for file in tree.paths if file.endswith(".py"))
            return [] if any(top in re.split(r"[/.]", file) for file in modules) else [name]
    return []
