"""Having the backend label pages. None of this imports torch."""

import json
import time
from collections.abc import Callable
from contextlib import nullcontext
from http import HTTPStatus
from typing import Any

from pulpie_cli.core.errors import ModelUnavailable, TooLarge, Unreadable
from pulpie_cli.extract.backend.connection import Absent, Answer, Silent, ask_status, request
from pulpie_cli.extract.backend.launch import Deadline, ensure_backend, too_slow
from pulpie_cli.extract.backend.options import BackendOptions, log_file
from pulpie_cli.extract.encoder.labels import LabelledPage
from pulpie_cli.extract.encoder.options import ModelName

LABEL_PATH = "/api/label"

# A backend that is importing torch on a busy machine is slow to say who it is.
_STATUS_SECONDS = 30.0
# On a CPU, a long page waits behind those of other callers.
_LABEL_SECONDS = 1800.0
_MOST_PAUSE_SECONDS = 30
_ABOUT_THE_PAGE = {413: TooLarge, 422: Unreadable}
_SHAPE = {"html": str, "labels": dict, "device": str, "dtype": str, "revision": str}

_Told = dict[str, Any]
"""The body of an answer, in that shape."""


class RemoteLabeller:
    def __init__(self, model: ModelName, backend: BackendOptions) -> None:
        """Wait until the backend has the model loaded, after starting it if need be."""
        self._model = model
        self._backend = backend
        told = self._twice(lambda: self._wait_for_model(self._status()))
        self.device: str = told["device"]
        self.dtype: str = told["dtype"]
        self.revision: str = told["revision"]

    def label(self, html: str) -> LabelledPage:
        told = self._twice(lambda: self._labels_of(html))
        return LabelledPage(told["html"], told["labels"])

    def _twice(self, attempt: Callable[[], _Told]) -> _Told:
        try:
            return attempt()
        except Absent:
            if not self._backend.is_local:
                raise
        # It crashed, or left at just that moment. Only once more, since the page may be the cause.
        try:
            return attempt()
        except Absent as error:
            raise ModelUnavailable(
                f"The backend at {self._backend.url} twice went away without an answer.",
                remedy=f"Check for free memory, and see {log_file()}.",
            ) from error

    def _labels_of(self, html: str) -> _Told:
        status = self._status()
        if status is None or status.body.get("status") == "starting":
            self._wait_for_model(status)
        return self._post(html, Deadline(_LABEL_SECONDS))

    def _status(self) -> Answer | None:
        """None if there is no backend, and one can be started."""
        backend = self._backend
        try:
            return ask_status(backend, min(_STATUS_SECONDS, max(backend.start_timeout, 1)))
        except Absent:
            if not backend.is_local:
                raise
            return None

    def _wait_for_model(self, status: Answer | None) -> _Told:
        """The backend answers for an empty page as soon as it has the model."""
        deadline = Deadline(self._backend.start_timeout)
        with nullcontext() if status else ensure_backend(self._backend, self._model, deadline):
            try:
                return self._post("", deadline)
            except Silent:
                raise too_slow(self._backend) from None

    def _post(self, html: str, deadline: Deadline) -> _Told:
        asked = json.dumps({"model": str(self._model), "html": html}, ensure_ascii=False)
        body = asked.encode(errors="replace")
        while True:
            answer = request(self._backend, "POST", LABEL_PATH, body, seconds=deadline.left)
            if answer.status != HTTPStatus.TOO_MANY_REQUESTS or deadline.has_passed:
                return self._checked(answer)
            pause = int(answer.retry_after) if answer.retry_after.isdecimal() else 1
            time.sleep(min(pause, _MOST_PAUSE_SECONDS, deadline.left))

    def _checked(self, answer: Answer) -> _Told:
        where = f"The backend at {self._backend.url}"
        if answer.status != HTTPStatus.OK:
            kind = _ABOUT_THE_PAGE.get(answer.status, ModelUnavailable)
            raise kind(f"{where} says: {answer.error}", remedy="")
        if not all(isinstance(answer.body.get(key), kind) for key, kind in _SHAPE.items()):
            raise ModelUnavailable(
                f"{where} gave an answer that cannot be read.",
                remedy="Run the same version of pulpie at both ends.",
            )
        return answer.body
