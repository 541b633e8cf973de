"""Read pip's requirements files, with the files that they include."""

import logging
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.utils import canonicalize_name

from pulpie_cli.core.errors import BadInput, PulpieError
from pulpie_cli.sources.packages.locks.commits import parse_locked_commit
from pulpie_cli.sources.packages.locks.files import (
    broken_file_error,
    incomplete_file_error,
    read_project_file,
)
from pulpie_cli.sources.packages.locks.python.entries import (
    PythonEntry,
    kind_of_location,
    python_dependency,
)
from pulpie_cli.sources.packages.locks.python.pyproject import Pyproject

_log = logging.getLogger(__name__)

_FILE_NAME = re.compile(r"(?:.*[-_.])?requirements(?:[-_.].*)?\.(?:txt|in)", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|(?<=\s))#")
_OPTION = re.compile(r"""(--[\w-]+|-\w)[\s=]*["']?(.*?)["']?""")
_TRAILING_OPTIONS = re.compile(r"(?<=\s)--?[A-Za-z]")
_HASH = re.compile(r"--hash[\s=]*(\S*)")
_WHOLE_HASH = re.compile(r"sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}")
_LOCATION = re.compile(
    r"[./\\~$]|[\w+.-]+:|git@|[\w.-]+[/\\]|[\w.+-]+\.(?:whl|zip|tgz|tar\.\w+)(?![\w.-])"
)
_NAME_IN_LOCATION = re.compile(r"[#&]egg=([\w.-]+)|(?:^|[/\\])([\w.]+)-\d[^/\\]*\.(?:whl|tar\.gz)")
_NAMED_URL = re.compile(r"[\w.\[\],-]+\s*@\s*[\w+]+:/")
_VIA_FILE = re.compile(r"(?<!\S)-[rc]\s+\S+")
# A .txt file that is an input of pip-compile may itself be compiled, and hold indirect packages.
_VIA_INPUT = re.compile(r"(?<!\S)-r\s+\S+(?<!\.txt)(?![^\s,])(?<!\.txt,)|\.(?:toml|py|cfg)\b")


@dataclass(frozen=True, slots=True)
class RequirementsLine:
    """A requirement in a file."""

    entry: PythonEntry
    needed_by: frozenset[str]
    """The packages that its `# via` comment names, unless that also names an input file."""


@dataclass(slots=True)
class RequirementsFile:
    """The requirements in one file, without those of the files that it includes."""

    path: Path
    is_constraints: bool
    lines: list[RequirementsLine] = field(default_factory=list)
    index: str = ""

    def direct_entries(self) -> list[PythonEntry]:
        """Return the requirements, but for those that only others in this file need."""
        names = {line.entry.name for line in self.lines}
        return [line.entry for line in self.lines if not line.needed_by or line.needed_by - names]


def find_requirements_files(folder: Path) -> list[Path]:
    """Return the files such as requirements.txt and requirements/dev.in, the main one first."""
    paths = [path for path in folder.glob("*") if _FILE_NAME.fullmatch(path.name)]
    paths += [path for path in folder.glob("requirements/*") if path.suffix in (".txt", ".in")]
    files = sorted(filter(Path.is_file, paths))
    return sorted(files, key=lambda path: path.stem not in ("requirements", "base"))


def read_requirements(folder: Path) -> list[RequirementsFile]:
    """Return a project's files and all that they include from its repository, each once."""
    repository = next((p for p in (folder, *folder.parents) if (p / ".git").exists()), folder)
    files: dict[Path, RequirementsFile] = {}
    pending = deque(
        RequirementsFile(path, "constraint" in path.name)
        for path in find_requirements_files(folder)
    )
    while pending:
        file = pending.popleft()
        path = file.path.resolve()
        if not path.is_relative_to(repository):
            _log.warning("Leaving out %s, which is outside the project.", file.path)
        # A file may hold the constraints of one file, and the requirements of another.
        elif path not in files or (files[path].is_constraints and not file.is_constraints):
            files[path] = file = replace(file, path=path)
            pending.extendleft(reversed(_read_file(file, folder)))
    return list(files.values())


def _read_file(file: RequirementsFile, project: Path) -> list[RequirementsFile]:
    """Fill in `file`, and return the files that it includes, which are not read yet."""
    includes = []
    for number, line, comment in _logical_lines(file.path):
        option = _OPTION.fullmatch(line)
        flag, value = option.groups() if option else ("", line)
        if flag in ("-r", "--requirement", "-c", "--constraint"):
            if included := _find_include(file.path, number, value):
                is_constraints = file.is_constraints or flag in ("-c", "--constraint")
                includes.append(RequirementsFile(included, is_constraints, index=file.index))
        elif flag in ("-i", "--index-url"):
            file.index = value.partition(" ")[0]
        elif flag in ("", "-e", "--editable"):
            try:
                entry = _parse_requirement(value, project, is_editable=bool(flag))
            except ValueError:
                raise broken_file_error(
                    file.path, f"has no valid requirement at line {number}"
                ) from None
            if entry:
                file.lines.append(RequirementsLine(entry, _parse_via(comment)))
    return includes


def _parse_via(comment: str) -> frozenset[str]:
    words = _VIA_FILE.sub(" ", comment).replace(",", " ").split()
    if words[:1] != ["via"] or _VIA_INPUT.search(comment):
        return frozenset()
    return frozenset(map(canonicalize_name, words[1:]))


def _find_include(path: Path, number: int, reference: str) -> Path | None:
    if "://" in reference:
        _log.warning("Leaving out the URL that %s includes at line %d.", path, number)
        return None
    included = path.parent / reference.replace("\\", "/")
    with suppress(OSError):
        if included.is_file():
            return included
    raise BadInput(
        f"{path} includes a file at line {number} that does not exist.",
        remedy="Correct that line, or restore the file.",
    )


def _logical_lines(path: Path) -> Iterator[tuple[int, str, str]]:
    """Yield the number and text of each line, joined with its continuations, and its comments.

    Indented comments on the lines below belong to it too, as pip-compile writes `# via` there.
    """
    start, parts, comments, is_continued = 0, list[str](), list[str](), False
    for number, line in enumerate(read_project_file(path).rstrip().split("\n"), 1):
        code, *comment = _COMMENT.split(line, maxsplit=1)
        if not is_continued and (code.strip() or not line[:1].isspace()):
            if text := "".join(parts).strip():
                yield start, text, " ".join(comments)
            start, parts, comments = number, [], []
        is_continued = not comment and code.rstrip().endswith("\\")
        parts.append(code.rstrip()[:-1] if is_continued else code)
        comments += comment
    if is_continued:
        raise incomplete_file_error(path)
    if text := "".join(parts).strip():
        yield start, text, " ".join(comments)


def _parse_requirement(line: str, project: Path, *, is_editable: bool) -> PythonEntry | None:
    """Parse a line, or raise ValueError. Return None for a path or a URL that names no package."""
    text = _TRAILING_OPTIONS.split(line, maxsplit=1)[0].strip()
    if (is_editable or _LOCATION.match(text)) and not _NAMED_URL.match(text):
        kind = kind_of_location(text)
        if match := _NAME_IN_LOCATION.search(text):
            name = match[1] or match[2]
        elif kind == "git":
            repository = text.partition("#")[0].rstrip("/").rpartition("/")[2]
            name = repository.partition("@")[0].removesuffix(".git")
        else:
            name = _find_local_name(project, text) if kind == "local" else ""
        git = parse_locked_commit(text)
        return PythonEntry(python_dependency(name, kind=kind, git=git)) if name else None
    entry = PythonEntry.parse(text)
    hashes = tuple(sorted(map(str.lower, _HASH.findall(line))))
    if not all(map(_WHOLE_HASH.fullmatch, hashes)):
        raise ValueError("not a hash")
    return replace(entry, dependency=replace(entry.dependency, hashes=hashes))


def _find_local_name(project: Path, location: str) -> str:
    """Return the name of the package in a local folder, or an empty string if it has none."""
    path = re.split(r"[\[;]", location.removeprefix("file:"))[0].strip()
    try:
        return Pyproject(project / path).name
    except (PulpieError, OSError):
        return ""
