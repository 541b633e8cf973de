import os
import subprocess
import sys

import pytest

from pulpie_cli.commands.sync import sync
from tests.crawler.sites import link_paragraphs, publish
from tests.loopback import page

# Root ignores file permissions unless it drops this capability.
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
DROP_PRIVILEGES = ["setpriv", "--bounding-set=-dac_override"] if IS_ROOT else []


@pytest.fixture
def project(site, tmp_path):
    """Return a project with three synced pages in `docs`, one of which is out of date."""
    (tmp_path / "pulpie.yaml").write_text(
        f"sources: [{{name: docs, url: '{site.url('/docs/')}', directory: docs}}]"
    )
    site.pages["/docs/caf%C3%A9"] = page("Café ☕", link_paragraphs("a") * 20)
    site.pages["/docs/a"] = page("Apples", link_paragraphs("café") * 20)
    publish(site, ["a", "caf%C3%A9"])
    assert sync(file=tmp_path / "pulpie.yaml").summary[0].counts == {"added": 3}
    site.pages["/docs/a"] = page("Apples", link_paragraphs("café") * 21)
    return tmp_path


@pytest.fixture
def run(site, project):
    """Return a function that runs a command line in the project, with `URL` set to the docs."""

    def run(line, *, env=None, **run_options):
        arguments = line.replace("URL", site.url("/docs")).split()
        result = subprocess.run(
            [*DROP_PRIVILEGES, sys.executable, "-m", "pulpie_cli", *arguments],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | run_options,
            cwd=project,
            # Under a file size limit, Python would cache truncated bytecode.
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | (env or {}),
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        assert "Traceback" not in (result.stderr or "") and "Exception" not in (result.stderr or "")
        return result

    return run
