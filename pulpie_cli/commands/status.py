"""The `status` command: report what is installed, and what runs at PULPIE_URL."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from pulpie_cli.commands.installation import Installation, inspect_installation
from pulpie_cli.core.errors import ModelUnavailable
from pulpie_cli.extract.backend.connection import BackendDown, PortInUse, request_status
from pulpie_cli.extract.backend.launch import is_starting
from pulpie_cli.extract.backend.options import BackendOptions
from pulpie_cli.extract.options import ExtractOptions


@dataclass(frozen=True, slots=True)
class BackendStatus:
    """The state of the server at PULPIE_URL."""

    url: str
    state: Literal["ok", "starting", "broken", "stopped", "foreign", "unreachable"]
    """`foreign` means that another program, or another user's backend, has the port."""
    problem: str | None = None
    pid: int | None = None
    version: str | None = None
    engine: str | None = None
    model: str | None = None
    device: str | None = None


@dataclass(frozen=True, slots=True)
class Status(Installation):
    """What is installed, and the state of the shared backend."""

    shared: bool
    """Whether the pulpie engine would use the backend."""
    backend: BackendStatus


def status(
    *, extract: ExtractOptions | None = None, backend: BackendOptions | None = None
) -> Status:
    """Report what works and what is missing, without loading or starting anything."""
    extract = extract or ExtractOptions()
    installation = inspect_installation(extract)
    return Status(
        **{field.name: getattr(installation, field.name) for field in fields(installation)},
        shared=extract.shared,
        backend=_probe_backend(backend or BackendOptions()),
    )


def _probe_backend(options: BackendOptions) -> BackendStatus:
    try:
        answer = request_status(options)
    except BackendDown:
        return BackendStatus(options.url, "starting" if is_starting(options) else "stopped")
    except PortInUse as error:
        return BackendStatus(options.url, "foreign", str(error))
    except ModelUnavailable as error:
        return BackendStatus(options.url, "unreachable", str(error))
    body = answer.body
    if "status" not in body:
        return BackendStatus(options.url, "unreachable", answer.error)
    if answer.needs_owner:
        return BackendStatus(options.url, "foreign", answer.error)
    parts: dict[str, Any] = body.get("parts", {})
    return BackendStatus(
        options.url,
        body["status"],
        " ".join(part["detail"] for part in parts.values() if not part["ok"]) or None,
        **{key: body.get(key) for key in ("pid", "version", "engine", "model", "device")},
    )
