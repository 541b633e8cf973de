"""Choose the certificate authorities to trust: the system's, unless the user names others."""

import os
import ssl
import sys
from pathlib import Path

import certifi

from pulpie_cli.core.errors import BadInput

_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_OPENSSL_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
# Where Debian, Fedora and SUSE keep their stores. The OpenSSL of conda or uv may not know.
_SYSTEM_BUNDLES = (
    Path("/etc/ssl/certs/ca-certificates.crt"),
    Path("/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"),
    Path("/etc/ssl/ca-bundle.pem"),
)
_HAS_KEYCHAIN = sys.platform == "darwin"


def uses_keychain() -> bool:
    """Tell whether macOS must verify certificates, because OpenSSL cannot read its store."""
    return _HAS_KEYCHAIN and not any(map(os.environ.get, _BUNDLE_VARIABLES + _OPENSSL_VARIABLES))


def load_default_authorities(context: ssl.SSLContext) -> None:
    """Load the bundle that the environment names, or else the system's store."""
    if bundle := next(filter(None, map(os.environ.get, _BUNDLE_VARIABLES)), None):
        load_authorities(context, bundle)
    elif bundle := os.environ.get("SSL_CERT_FILE") or _find_system_bundle():
        # One bundle only, as each takes tens of milliseconds. A folder is read on demand.
        load_authorities(context, bundle)
        if folders := os.environ.get("SSL_CERT_DIR") or ssl.get_default_verify_paths().capath:
            context.load_verify_locations(capath=folders)
    else:
        # A container may have no store, and Windows has only the roots that it has needed so far.
        context.load_default_certs()
        load_authorities(context, certifi.where())


def load_authorities(context: ssl.SSLContext, bundle: Path | str) -> None:
    """Add the certificates in a PEM file, or in a folder of them."""
    is_folder = os.path.isdir(bundle)  # noqa: PTH112
    try:
        context.load_verify_locations(**{"capath" if is_folder else "cafile": str(bundle)})
    except OSError as error:
        raise BadInput(
            f"Cannot read certificates from {bundle}.",
            remedy=f"Name a PEM file in --ca-cert or {_BUNDLE_VARIABLES[0]}.",
        ) from error


def _find_system_bundle() -> str | None:
    return next((str(path) for path in _SYSTEM_BUNDLES if os.access(path, os.R_OK)), None)
