"""Ask the git program, if it is installed, for the user's URL rewrites and logins."""

import os
import subprocess
from urllib.parse import quote

from pulpie_cli.core.errors import BadInput, FetchTimeout
from pulpie_cli.core.programs import find_program
from pulpie_cli.web.urls import Target, parse_url

_TIMEOUT_SECONDS = 30
_ENVIRONMENT = {
    "GIT_DIR": os.devnull,  # The project's own repository may be a stranger's.
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
}


def rewrite_url(url: str) -> Target:
    """Apply `url.BASE.insteadOf`. A rewrite to another protocol, such as SSH, is ignored."""
    target = parse_url(url)
    rewritten = _run_git(["ls-remote", "--get-url", "--", target.url]).strip()
    if rewritten == target.url or not rewritten.lower().startswith(("http://", "https://")):
        return target
    return parse_url(rewritten)


def find_login(url: str) -> str:
    """Return `USER:PASSWORD`, percent-encoded, from the credential helpers; else nothing."""
    arguments = ["-c", "credential.interactive=false", "credential", "fill"]
    lines = _run_git(arguments, f"url={url}\n\n").splitlines()
    fields = dict(line.partition("=")[::2] for line in lines)
    if "password" not in fields:
        return ""
    return ":".join(quote(fields.get(key, ""), safe="") for key in ("username", "password"))


def _run_git(arguments: list[str], stdin: str = "") -> str:
    """Return what git prints, or nothing if it fails."""
    if not (git := find_program("git")):
        return ""
    try:
        result = subprocess.run(
            [git, *arguments],
            input=stdin.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT,
            timeout=_TIMEOUT_SECONDS,
            start_new_session=True,  # A helper then has no terminal to prompt on.
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise FetchTimeout(
            f"git did not answer within {_TIMEOUT_SECONDS} s.",
            remedy="Check that its credential helper needs no input.",
        ) from error
    except OSError as error:
        raise BadInput(f"Cannot run {git}: {error.strerror}.", remedy="Reinstall git.") from error
    return "" if result.returncode else result.stdout.decode(errors="replace")
