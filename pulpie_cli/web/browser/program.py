"""Finding the system's Chromium, and starting it cut off from the network."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pulpie_cli.core.errors import BadInput, MissingExtra, PulpieError, require_extra
from pulpie_cli.core.programs import find_program
from pulpie_cli.web.options import FetchOptions

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_NAMES = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    *("microsoft-edge", "msedge"),
)
_MAC_APPLICATIONS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_FOLDERS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)

_GATE = "gate.invalid"
_START_MILLISECONDS = 60_000
_SCRIPT_HEAP_MB = 1024
# This list replaces Playwright's, so it repeats those that matter here.
_FEATURES_OFF = (
    # Traffic of Chromium's own.
    *("MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
    *("AimEnabled", "AutofillServerCommunication", "Translate", "WebRtcHideLocalIpsWithMdns"),
    # What would change requests, or the life of a tab, behind our back.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "AvoidCorsURLLoaderRestartOnRedirect"),
    *("DestroyProfileOnBrowserClose", "AvoidUnnecessaryBeforeUnloadCheckSync", "PaintHolding"),
    # Processes that each new window would start and never use: a third of the cost of a page.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
)
_FLAGS = (
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # Chromium would reach loopback and link-local addresses past its proxy, and UDP always.
    "--proxy-bypass-list=<-loopback>",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # The gate would turn all of this away.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--disable-gpu",
    f"--js-flags=--max-old-space-size={_SCRIPT_HEAP_MB}",
)


def find_chromium(options: FetchOptions) -> str | None:
    if named := options.browser:
        # A Path has lost the `./` of a program in the working folder.
        return find_program(str(named)) or find_program(str(Path(named).absolute()))
    return next(filter(None, map(find_program, [*_NAMES, *_usual_places()])), None)


def require_chromium(options: FetchOptions) -> str:
    """The Chromium to run. Raises MissingExtra if there is none, or nothing to drive it with."""
    require_extra("render", "playwright", "Running a page's scripts")
    if found := find_chromium(options):
        return found
    if options.browser:
        raise BadInput(
            f"--browser {options.browser} is not a program.",
            remedy="Name the executable of Chromium, Chrome or Edge.",
        )
    raise MissingExtra(
        "Running a page's scripts needs Chromium, Chrome or Edge, and none was found.",
        remedy="Install one (on Debian: apt install chromium), or name it with --browser.",
    )


def _usual_places() -> list[str]:
    if sys.platform == "darwin":
        return [f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MAC_APPLICATIONS]
    folders = [folder for name in _WINDOWS_FOLDERS if (folder := os.environ.get(name))]
    return [str(Path(folder, program)) for program in _WINDOWS_PROGRAMS for folder in folders]


async def launch(playwright: "Playwright", program: str, gate_port: int) -> "Browser":
    """The gate is its proxy, and the only name or address that it can look up."""
    from playwright.async_api import Error

    try:
        return await playwright.chromium.launch(
            executable_path=program,
            args=[
                f"--proxy-server=http://{_GATE}",
                f"--host-resolver-rules=MAP {_GATE} 127.0.0.1:{gate_port}, MAP * ~NOTFOUND",
                *_FLAGS,
            ],
            ignore_default_args=["--disable-popup-blocking"],
            # Playwright's default is no sandbox. Chromium has none for root.
            chromium_sandbox=not _is_root(),
            handle_sigint=False,
            timeout=_START_MILLISECONDS,
        )
    except Error as error:
        raise _not_started(program, error.message) from error


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _not_started(program: str, log: str) -> PulpieError:
    if not _is_root() and "sandbox" in log.lower():
        return PulpieError(
            f"{program} cannot start its sandbox, and pulpie does not run it without.",
            remedy="Allow user namespaces, or install the helper: apt install chromium-sandbox",
        )
    return PulpieError(
        f"{program} did not start as a browser.",
        remedy="Check that it runs, with no `ulimit -v`, or name another Chromium with --browser.",
    )
