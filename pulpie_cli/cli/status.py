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
_STATE_LABELS = {
    "ok": "running",
    "starting": "starting",
    "broken": "running, but broken,",
    "stopped": "not running",
    "foreign": "not running",
    "unreachable": "not answering",
}


def command(*, json: JsonFlag = False) -> None:
    """Show what is installed, what is missing and what is running.

    This covers the engines, device, extras, formats, paths and shared backend.
    """
    result = status()
    if json:
        output.write_json(result)
    else:
        output.write("".join(f"{line}\n" for line in _format_status(result)))


def _format_status(result: Status) -> Iterator[str]:
    is_shared = result.shared and result.engine == "pulpie"
    yield f"pulpie {result.version}"
    yield _format_row("engine", result.engine + (", in the backend" if is_shared else ""))
    yield _format_row("device", result.device)
    yield _format_row("backend", _format_backend(result.backend))
    if result.backend.problem:
        yield _format_row("", result.backend.problem)
    for title, features in (
        ("Engines", result.engines),
        ("Extras", result.extras),
        ("Programs", result.programs),
    ):
        yield f"\n{title}"
        yield from map(_format_feature, features)
    yield "\nFormats"
    yield from _format_input_formats(result.formats)
    yield "\nPaths"
    yield from (_format_row(name, str(path)) for name, path in result.paths.items())


def _format_backend(backend: BackendStatus) -> str:
    model = backend.model if backend.engine == "pulpie" else backend.engine
    pid = f"pid {backend.pid}" if backend.pid else None
    details = "; ".join(filter(None, [model, backend.device, pid]))
    state = _STATE_LABELS.get(backend.state, backend.state)
    return one_line(f"{state} at {backend.url}" + (f" ({details})" if details else ""))


def _format_feature(feature: Feature) -> str:
    if feature.available:
        return _format_row(feature.name, f"{'ok':9}{feature.detail}")
    return _format_row(feature.name, f"{'missing':9}{feature.detail.rstrip('.')}. {feature.remedy}")


def _format_input_formats(formats: Sequence[Feature]) -> Iterator[str]:
    names = ", ".join(feature.name for feature in formats if feature.available)
    yield textwrap.indent(textwrap.fill(names, _LINE_WIDTH - 2), "  ")
    yield from (_format_feature(feature) for feature in formats if not feature.available)


def _format_row(name: str, text: str) -> str:
    return f"  {name:{_NAME_WIDTH - 1}} {text}"
