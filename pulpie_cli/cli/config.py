"""The keys that config.yaml may hold."""

from dataclasses import Field, fields
from typing import Any

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.options import spec_of


def declared_settings() -> dict[str, Field[Any]]:
    """Every setting of every command, by name."""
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
    return {each.name: each for g in groups for each in fields(g) if spec_of(each).is_setting}


def check_config() -> None:
    """Refuse an unknown key: a misspelt `only_host` would otherwise leave every host open."""
    for key in settings.config():
        if key not in (known := declared_settings()):
            import difflib

            nearest = difflib.get_close_matches(key.lower(), known, n=1)
            raise BadInput(
                f"{key} in {settings.config_file()} is not a setting.",
                remedy=f"Did you mean {nearest[0]}?" if nearest else f"Use: {', '.join(known)}.",
            )
