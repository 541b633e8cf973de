"""Validation of the keys in config.yaml."""

from dataclasses import Field, fields
from typing import Any

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import spec_of


def declared_settings() -> dict[str, Field[Any]]:
    """Return the settings of all commands, by name."""
    from pulpie_cli.extract.backend.options import BackendOptions
    from pulpie_cli.extract.encoder.options import EncoderOptions
    from pulpie_cli.extract.options import ExtractOptions
    from pulpie_cli.server.options import ServeOptions
    from pulpie_cli.sources.crawl.options import CrawlOptions
    from pulpie_cli.web.options import FetchOptions

    groups = (
        FetchOptions,
        ExtractOptions,
        CrawlOptions,
        EncoderOptions,
        BackendOptions,
        ServeOptions,
    )
    options = (field for group in groups for field in fields(group))
    return {field.name: field for field in options if spec_of(field).is_setting}


def check_config() -> None:
    """Reject an unknown key. A misspelt `only_host` would otherwise allow every host."""
    for key in settings.config():
        if key not in (known := declared_settings()):
            import difflib

            nearest = difflib.get_close_matches(key.lower(), known, n=1)
            raise BadInput(
                f"{key} in {settings.config_file()} is not a setting.",
                remedy=f"Did you mean {nearest[0]}?" if nearest else f"Use: {', '.join(known)}.",
            )
