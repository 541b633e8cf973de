import os
import subprocess
import sys

import pytest

from tests.git_server import GitServer
from tests.indexes import npm_registry, package_settings, pypi  # noqa: F401 - fixtures
from tests.loopback import Site


def _fail_if_skipped_in_ci(report):
    """CI installs all that the tests need, so a skip there is a test that silently never runs."""
    if os.environ.get("CI") and report.skipped:
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if item.get_closest_marker("weights") else _fail_if_skipped_in_ci(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped_in_ci((yield))


def pytest_make_parametrize_id(val, argname):
    """Workers must agree on a test's name, and bytes can hold the time, as gzip's and zip's do."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has its own PULPIE_HOME and none of the user's settings or proxies."""
    for name in list(os.environ):
        if name.startswith("PULPIE_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PULPIE_HOME", str(path))
    monkeypatch.setenv("PULPIE_ENGINE", "builtin")
    return path


@pytest.fixture
def site(monkeypatch):
    """A loopback web site that pulpie is allowed to fetch."""
    monkeypatch.setenv("PULPIE_ALLOW_PRIVATE", "1")
    with Site() as served:
        yield served


@pytest.fixture
def git_server(site, tmp_path_factory, monkeypatch):
    """Real git repositories served on `site`, with a git configuration of the test's own."""
    server = GitServer(site, tmp_path_factory.mktemp("git"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(server.user_config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return server


@pytest.fixture
def pulpie(tmp_path):
    """Run the real command in a process of its own, in the test's temporary folder."""

    def run(*arguments, stdin=None, cwd=tmp_path):
        return subprocess.run(
            [sys.executable, "-m", "pulpie_cli", *map(str, arguments)],
            input=stdin or "",
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )

    return run
