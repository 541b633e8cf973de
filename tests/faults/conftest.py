import os
import subprocess
import sys

import pytest

from pulpie_cli.commands.sync import sync
from tests.crawler.sites import link_paragraphs, publish
from tests.loopback import page

# Root may write anywhere, unless it gives that up.
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
AS_ANY_USER = ["setpriv", "--bounding-set=-dac_override"] if IS_ROOT else []


@pytest.fixture
def project(site, tmp_path):
    """A project whose `docs` hold three pages, of which the site has since changed one."""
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
    """Run a command line in the project. `URL` in it stands for the site's docs."""

    def run(line, *, env=None, **how):
        arguments = line.replace("URL", site.url("/docs")).split()
        done = subprocess.run(
            [*AS_ANY_USER, sys.executable, "-m", "pulpie_cli", *arguments],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | how,
            cwd=project,
            # Python keeps bytecode that a limit on size has cut short.
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | (env or {}),
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        assert "Traceback" not in (done.stderr or "") and "Exception" not in (done.stderr or "")
        return done

    return run
