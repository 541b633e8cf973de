"""Install pulpie as a user would, and run its main job from outside the checkout.

    python -m scripts.try_install                       the wheel, with pip and no extras
    python -m scripts.try_install --every-way [PYTHON...]

--every-way takes the wheel and a git URL of the last commit, with pip and with uv, with and
without extras, on each Python. uv must be on the PATH.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from examples.demo import SITE, serve_folder
from scripts.reference.files import ROOT

# Not `model`, for which most indexes would send several gigabytes of CUDA.
_EXTRAS = "[cluster,html2text,office,render,semantic,serve,youtube]"
_SCRIPTS = "Scripts" if os.name == "nt" else "bin"
_PDF = ROOT / "tests/fixtures/pdf/paper.pdf"


def run(*command: object, cwd: Path, **settings: str) -> str:
    """Run a command in a clean environment, and return its stdout and stderr together."""
    # PYTHONPATH could lend the installation what it lacks.
    excluded = ("PULPIE_", "PYTHONPATH")
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(excluded)
    }
    environment |= {"PULPIE_HOME": str(cwd / "home"), "PULPIE_ALLOW_PRIVATE": "1", **settings}
    return subprocess.run(
        [*map(str, command)],
        cwd=cwd,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    ).stdout


def expect_output(text: str, *command: object, cwd: Path, **settings: str) -> None:
    """Run a command, and exit unless its output contains `text`."""
    if text not in (output := run(*command, cwd=cwd, **settings)):
        sys.exit(f"{' '.join(map(str, command))} did not print {text!r}:\n{output}")


def install(folder: Path, python: str, installer: str, requirement: str) -> Path:
    """Install into a new virtual environment, and return the folder of its commands."""
    commands = folder / "venv" / _SCRIPTS
    if installer == "uv":
        run("uv", "venv", "--python", python, "venv", cwd=folder)
        expect_output(
            "Installed", "uv", "pip", "install", "--python", "venv", requirement, cwd=folder
        )
    else:
        run(python, "-m", "venv", "venv", cwd=folder)
        # The pip of Python 3.11 takes no URL without a host.
        requirement = requirement.replace("git+file:///", "git+file://localhost/")
        expect_output(
            "Successfully installed", commands / "pip", "install", requirement, cwd=folder
        )
    return commands


def check_files(venv: Path) -> None:
    """Exit unless every tracked file was installed.

    The weights, recipes and web page are not Python, and so are easily left out.
    """
    package = next(venv.glob("**/site-packages/pulpie_cli"))
    tracked = run("git", "ls-files", cwd=ROOT / "pulpie_cli").splitlines()
    shared = ["man/man1/pulpie-get.1", "zsh/site-functions/_pulpie"]
    expected = [*(package / name for name in tracked), *(venv / "share" / name for name in shared)]
    if missing := [path for path in expected if not path.is_file()]:
        sys.exit(f"Not installed: {', '.join(map(str, missing))}")


def smoke_test(folder: Path, commands: Path, has_extras: bool) -> None:
    """Crawl, search and convert with the installed commands."""
    pulpie = commands / "pulpie"
    with serve_folder(SITE) as url:
        expect_output("5 added", pulpie, "crawl", url, "-d", "docs", cwd=folder)
        # Not the usual port, where the user's own backend may be.
        expect_output("builtin", commands / "pulpie-mcp", "status", cwd=folder, PULPIE_URL=url)
    expect_output("Time to live", pulpie, "grep", "time to live", "-d", "docs", cwd=folder)
    expect_output("5 converted", pulpie, "get", SITE, "--no-recipes", "--format", "tei", cwd=folder)
    if has_extras:
        expect_output('"markdown": "# ', pulpie, "get", _PDF, "--json", cwd=folder)
        imports = "import pulpie_cli.server.app, distributed, playwright, onnxruntime; print(6 * 7)"
        expect_output("42", commands / "python", "-c", imports, cwd=folder)
    else:
        expect_output('pip install ".[office]"', pulpie, "get", _PDF, cwd=folder)
        expect_output('pip install ".[serve]"', pulpie, "serve", cwd=folder)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--every-way", action="store_true")
    parser.add_argument("pythons", nargs="*", default=[sys.executable], metavar="PYTHON")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as wheel_folder:
        build = sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT
        expect_output("Successfully built", *build, cwd=Path(wheel_folder))
        origins = {
            "wheel": next(Path(wheel_folder).glob("*.whl")).as_uri(),
            "git": f"git+{ROOT.as_uri()}",
        }
        combinations = list(
            itertools.product(arguments.pythons, ["pip", "uv"], origins, ["", _EXTRAS])
        )
        for python, installer, origin, extras in (
            combinations if arguments.every_way else combinations[:1]
        ):
            with tempfile.TemporaryDirectory() as scratch:
                requirement = f"pulpie-cli{extras} @ {origins[origin]}"
                commands = install(Path(scratch), python, installer, requirement)
                check_files(commands.parent)
                smoke_test(Path(scratch), commands, bool(extras))
            print("Works:", python, installer, origin, extras, flush=True)


if __name__ == "__main__":
    main()
