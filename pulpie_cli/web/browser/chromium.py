"""Find the system's Chromium, and launch it without network access."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pulpie_cli.core.errors import BadInput, MissingExtra, PulpieError, require_extra
from pulpie_cli.core.programs import find_program
from pulpie_cli.web.options import FetchOptions

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_PROGRAM_NAMES = (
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

_PROXY_HOST = "proxy.invalid"
_LAUNCH_TIMEOUT_MILLISECONDS = 60_000
_MAX_SCRIPT_HEAP_MB = 1024
# This list replaces Playwright's, so it repeats those that matter here.
_DISABLED_FEATURES = (
    # Chromium's background traffic.
    *("MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
    *("AimEnabled", "AutofillServerCommunication", "Translate", "WebRtcHideLocalIpsWithMdns"),
    # Features that change requests or a tab's lifecycle without telling us.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "AvoidCorsURLLoaderRestartOnRedirect"),
    *("DestroyProfileOnBrowserClose", "AvoidUnnecessaryBeforeUnloadCheckSync", "PaintHolding"),
    # Processes that each new window would start and never use: a third of the cost of a page.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
)
_FLAGS = (
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
    # Chromium would bypass its proxy for loopback and link-local addresses, and for UDP.
    "--proxy-bypass-list=<-loopback>",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # The proxy would refuse all of this traffic.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--disable-gpu",
    f"--js-flags=--max-old-space-size={_MAX_SCRIPT_HEAP_MB}",
)


def find_chromium(options: FetchOptions) -> str | None:
    """Return the path of the --browser program, or else of an installed Chromium, if any."""
    if named := options.browser:
        # Path drops the `./` that names a program in the working folder.
        return find_program(str(named)) or find_program(str(Path(named).absolute()))
    return next(filter(None, map(find_program, [*_PROGRAM_NAMES, *_default_install_paths()])), None)


def require_chromium(options: FetchOptions) -> str:
    """Return the path of Chromium. Raise MissingExtra if it or Playwright is not installed."""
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


def _default_install_paths() -> list[str]:
    if sys.platform == "darwin":
        return [f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MAC_APPLICATIONS]
    folders = [folder for name in _WINDOWS_FOLDERS if (folder := os.environ.get(name))]
    return [str(Path(folder, program)) for program in _WINDOWS_PROGRAMS for folder in folders]


async def launch(playwright: "Playwright", program: str, proxy_port: int) -> "Browser":
    """Launch Chromium so that it can resolve and reach only the proxy on `proxy_port`."""
    from playwright.async_api import Error

    try:
        return await playwright.chromium.launch(
            executable_path=program,
            args=[
                f"--proxy-server=http://{_PROXY_HOST}",
                f"--host-resolver-rules=MAP {_PROXY_HOST} 127.0.0.1:{proxy_port}, MAP * ~NOTFOUND",
                *_FLAGS,
            ],
            ignore_default_args=["--disable-popup-blocking"],
            # Playwright's default is no sandbox. Chromium has none for root.
            chromium_sandbox=not _is_root(),
            handle_sigint=False,
            timeout=_LAUNCH_TIMEOUT_MILLISECONDS,
        )
    except Error as error:
        raise _launch_error(program, error.message) from error


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _launch_error(program: str, log: str) -> PulpieError:
    if not _is_root() and "sandbox" in log.lower():
        return PulpieError(
            f"{program} cannot start its sandbox, and pulpie does not run it without one.",
            remedy="Allow user namespaces, or install the helper: apt install chromium-sandbox",
        )
    return PulpieError(
        f"{program} did not start as a browser.",
        remedy="Check that it runs, with no `ulimit -v`, or name another Chromium with --browser.",
    )
