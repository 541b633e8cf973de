"""Which certificates are trusted."""

import os
import ssl

import urllib3
import urllib3.exceptions

from pulpie_cli.core.errors import BadInput
from pulpie_cli.web.options import FetchOptions

_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


def tls_context(options: FetchOptions) -> ssl.SSLContext:
    """Share it between connections: it loads every root certificate."""
    import certifi

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if options.insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        return context
    named = next(filter(None, map(os.environ.get, _BUNDLE_VARIABLES)), None)
    _trust(context, named or certifi.where())
    if options.ca_cert:
        _trust(context, str(options.ca_cert))
    return context


def _trust(context: ssl.SSLContext, bundle: str) -> None:
    is_folder = os.path.isdir(bundle)  # noqa: PTH112
    try:
        context.load_verify_locations(**{"capath" if is_folder else "cafile": bundle})
    except OSError as error:
        raise BadInput(
            f"Cannot read certificates from {bundle}.",
            remedy=f"Name a PEM file in --ca-cert or {_BUNDLE_VARIABLES[0]}.",
        ) from error
