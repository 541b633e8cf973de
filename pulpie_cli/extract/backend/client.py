"""Label pages through the shared backend, without importing torch."""

import json
import time
from collections.abc import Callable
from contextlib import nullcontext
from http import HTTPStatus
from typing import Any

from pulpie_cli.core.errors import ModelUnavailable, TooLarge, Unreadable
from pulpie_cli.extract.backend.connection import (
    BackendDown,
    BackendResponse,
    BackendTimeout,
    request,
    request_status,
)
from pulpie_cli.extract.backend.launch import Deadline, ensure_backend, start_timeout_error
from pulpie_cli.extract.backend.options import BackendOptions, log_file
from pulpie_cli.extract.encoder.labels import LabelledPage
from pulpie_cli.extract.encoder.options import ModelName

LABEL_PATH = "/api/label"

# A backend that is importing torch on a busy machine is slow to answer.
_STATUS_SECONDS = 30.0
# On a CPU, a long page waits behind those of other callers.
_LABEL_SECONDS = 1800.0
_MAX_RETRY_AFTER_SECONDS = 30
_PAGE_ERRORS = {413: TooLarge, 422: Unreadable}
_BODY_TYPES = {"html": str, "labels": dict, "device": str, "dtype": str, "revision": str}

_ResponseBody = dict[str, Any]
"""The JSON of a successful response, with the keys of `_BODY_TYPES`."""


class RemoteLabeller:
    """A `Labeller` that sends pages to the backend."""

    def __init__(self, model: ModelName, backend: BackendOptions) -> None:
        """Start the backend if necessary, and wait until it has loaded the model."""
        self._model = model
        self._backend = backend
        body = self._retry_once(lambda: self._wait_for_model(self._find_backend()))
        self.device: str = body["device"]
        self.dtype: str = body["dtype"]
        self.revision: str = body["revision"]

    def label(self, html: str) -> LabelledPage:
        """Label a page, restarting a local backend that has gone down."""
        body = self._retry_once(lambda: self._request_labels(html))
        return LabelledPage(body["html"], body["labels"])

    def _retry_once(self, attempt: Callable[[], _ResponseBody]) -> _ResponseBody:
        try:
            return attempt()
        except BackendDown:
            if not self._backend.is_local:
                raise
        # It crashed or just exited. Retry only once, since this page may be what crashes it.
        try:
            return attempt()
        except BackendDown as error:
            raise ModelUnavailable(
                f"The backend at {self._backend.url} went down twice without answering.",
                remedy=f"Check for free memory, and see {log_file()}.",
            ) from error

    def _request_labels(self, html: str) -> _ResponseBody:
        status = self._find_backend()
        if status is None or status.body.get("status") == "starting":
            self._wait_for_model(status)
        return self._post(html, Deadline(_LABEL_SECONDS))

    def _find_backend(self) -> BackendResponse | None:
        """Return the backend's status, or None if it is not running and can be started here."""
        backend = self._backend
        try:
            return request_status(backend, min(_STATUS_SECONDS, max(backend.start_timeout, 1)))
        except BackendDown:
            if not backend.is_local:
                raise
            return None

    def _wait_for_model(self, status: BackendResponse | None) -> _ResponseBody:
        """Send an empty page, which the backend answers as soon as it has loaded the model."""
        deadline = Deadline(self._backend.start_timeout)
        with nullcontext() if status else ensure_backend(self._backend, self._model, deadline):
            try:
                return self._post("", deadline)
            except BackendTimeout:
                raise start_timeout_error(self._backend) from None

    def _post(self, html: str, deadline: Deadline) -> _ResponseBody:
        """Send a page, and retry while the backend's queue is full."""
        message = json.dumps({"model": str(self._model), "html": html}, ensure_ascii=False)
        body = message.encode(errors="replace")
        while True:
            response = request(self._backend, "POST", LABEL_PATH, body, seconds=deadline.remaining)
            if response.status != HTTPStatus.TOO_MANY_REQUESTS or deadline.has_passed:
                return self._check_response(response)
            delay = int(response.retry_after) if response.retry_after.isdecimal() else 1
            time.sleep(min(delay, _MAX_RETRY_AFTER_SECONDS, deadline.remaining))

    def _check_response(self, response: BackendResponse) -> _ResponseBody:
        subject = f"The backend at {self._backend.url}"
        if response.status != HTTPStatus.OK:
            kind = _PAGE_ERRORS.get(response.status, ModelUnavailable)
            raise kind(f"{subject} says: {response.error}", remedy="")
        if not all(isinstance(response.body.get(key), kind) for key, kind in _BODY_TYPES.items()):
            raise ModelUnavailable(
                f"{subject} sent a response that cannot be read.",
                remedy="Run the same version of pulpie at both ends.",
            )
        return response.body
