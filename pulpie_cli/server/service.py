"""What the routes of one running server share."""

import threading
from dataclasses import replace

from starlette.requests import Request

from pulpie_cli.commands.rate import Rate
from pulpie_cli.core import settings
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.confinement import OneLibrary
from pulpie_cli.pipeline.isolation import Isolation
from pulpie_cli.server.address import Address
from pulpie_cli.server.database import database_file
from pulpie_cli.server.health import Health
from pulpie_cli.server.limits import Queue
from pulpie_cli.server.options import RATE_WITH_TOKENS, RATE_WITHOUT_TOKENS, ServeOptions
from pulpie_cli.server.share_store import Shares
from pulpie_cli.server.tokens import Tokens
from pulpie_cli.web.limits import most_bytes
from pulpie_cli.web.options import FetchOptions

# Room for a form's own lines around a file of the largest size.
_ENVELOPE_BYTES = 4096


class Service:
    """The options are the operator's. A request may vary only what `parameters` lists."""

    def __init__(
        self, address: Address, options: ServeOptions, fetch: FetchOptions, extract: ExtractOptions
    ) -> None:
        self.address = address
        self.options = options
        self.fetch = fetch
        # This is the backend, so it has none to share.
        self.extract = replace(extract, shared=False)
        self.library = OneLibrary(settings.library_dir().resolve())
        self.shares = Shares(database_file())
        self.tokens = Tokens(database_file())
        self.needs_token = options.require_token or not address.is_private
        usual_rate = RATE_WITH_TOKENS if self.needs_token else RATE_WITHOUT_TOKENS
        self.rate = Rate(options.rate_limit or usual_rate)
        self.queue = Queue(options.max_concurrent, options.max_queue)
        self.most_bytes = most_bytes(fetch) + _ENVELOPE_BYTES
        self.health = Health(fetch, self.extract, self.library.root, database_file())
        self.isolation = Isolation()
        self.stopping = threading.Event()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
