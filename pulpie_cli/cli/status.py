"""The `pulpie status` command."""

import textwrap
from collections.abc import Iterator, Sequence

from pulpie_cli.cli import output
from pulpie_cli.cli.parameters import JsonFlag
from pulpie_cli.commands.installation import Feature
from pulpie_cli.commands.status import BackendStatus, Status, status
from pulpie_cli.text.strings import one_line

EXAMPLES = ("pulpie status", "pulpie status --json | jq -r .backend.state")

_NAME_WIDTH = 11
_LINE_WIDTH = 80
_STATES = {
    "ok": "running",
    "starting": "starting",
    "broken": "running, but broken,",
    "stopped": "not running",
    "foreign": "not running",
    "unreachable": "not answering",
}


def command(*, json: JsonFlag = False) -> None:
    """Show the engines, device, extras, formats, paths and backend, and what is missing."""
    found = status()
    if json:
        output.write_json(found)
    else:
        output.write("".join(f"{line}\n" for line in _lines(found)))


def _lines(found: Status) -> Iterator[str]:
    is_shared = found.shared and found.engine == "pulpie"
    yield f"pulpie {found.version}"
    yield _row("engine", found.engine + (", in the backend" if is_shared else ""))
    yield _row("device", found.device)
    yield _row("backend", _backend(found.backend))
    if found.backend.problem:
        yield _row("", found.backend.problem)
    for title, features in (
        ("Engines", found.engines),
        ("Extras", found.extras),
        ("Programs", found.programs),
    ):
        yield f"\n{title}"
        yield from map(_feature, features)
    yield "\nFormats"
    yield from _formats(found.formats)
    yield "\nPaths"
    yield from (_row(name, str(path)) for name, path in found.paths.items())


def _backend(backend: BackendStatus) -> str:
    model = backend.model if backend.engine == "pulpie" else backend.engine
    pid = f"pid {backend.pid}" if backend.pid else None
    told = "; ".join(filter(None, [model, backend.device, pid]))
    state = _STATES.get(backend.state, backend.state)
    return one_line(f"{state} at {backend.url}" + (f" ({told})" if told else ""))


def _feature(feature: Feature) -> str:
    if feature.available:
        return _row(feature.name, f"{'ok':9}{feature.detail}")
    return _row(feature.name, f"{'missing':9}{feature.detail.rstrip('.')}. {feature.remedy}")


def _formats(formats: Sequence[Feature]) -> Iterator[str]:
    names = ", ".join(each.name for each in formats if each.available)
    yield textwrap.indent(textwrap.fill(names, _LINE_WIDTH - 2), "  ")
    yield from (_feature(each) for each in formats if not each.available)


def _row(name: str, text: str) -> str:
    return f"  {name:{_NAME_WIDTH - 1}} {text}"
