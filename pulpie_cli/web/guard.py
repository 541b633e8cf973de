"""Decide which hosts and IP addresses may be reached, to prevent request forgery (SSRF)."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from pulpie_cli.core.errors import BadInput, Refused
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import normalize_host, without_userinfo

_IpAddress = IPv4Address | IPv6Address

# From IANA's special-purpose registries; the first match names the kind. They are listed here
# because `ipaddress.is_global` differs between Python releases.
_NON_PUBLIC_RANGES = {
    "cloud metadata": "169.254.169.254 168.63.129.16 100.100.100.200 fd00:ec2::254",
    "loopback": "127.0.0.0/8 ::1",
    "private": "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7 fec0::/10",
    "link-local": "169.254.0.0/16 fe80::/10",
    "carrier-grade NAT": "100.64.0.0/10",
    "multicast": "224.0.0.0/4 ff00::/8",
    "reserved": (
        "0.0.0.0/8 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24"
        " 203.0.113.0/24 240.0.0.0/4 ::/3 2001::/23 2001:db8::/32 3fff::/20 4000::/2 8000::/1"
    ),
}
_NETWORKS = tuple(
    (ip_network(network), kind)
    for kind, row in _NON_PUBLIC_RANGES.items()
    for network in row.split()
)
_NAT64 = IPv6Network("64:ff9b::/96")

# We cannot see what a proxy resolves a name to, so these are refused by name.
_LOCAL_DOMAINS = (".localhost", ".local", ".localdomain", ".internal", ".home.arpa")


class AddressGuard:
    """Checks hosts and addresses against the options. It raises Refused, and does no I/O."""

    def __init__(self, options: FetchOptions) -> None:
        self._allow_private = options.allow_private
        self._allow_hosts = [HostPattern.parse(host, "--allow-host") for host in options.allow_host]
        self._only_hosts = [HostPattern.parse(host, "--only-host") for host in options.only_host]
        self._blocked_networks = [_parse_network(network) for network in options.block_network]
        self._private_hosts: set[str] = set()

    def check_host(self, host: str, port: int) -> None:
        """Check `host` before it is resolved."""
        if self._only_hosts and not any(
            pattern.matches(host, port) for pattern in self._only_hosts
        ):
            raise Refused(
                f"{host} is not among the hosts that --only-host names.",
                remedy=f"To fetch it, add --only-host {host}.",
            )
        if is_ip_address(host):
            self.check_address(host, port, host)

    def check_address(self, host: str, port: int, address: str) -> None:
        """Check an address that `host` resolved to, before a socket connects to it."""
        subject = f"{host} is" if host == address else f"{host} is at {address},"
        for network in self._blocked_networks:
            parsed = ip_address(address)
            if parsed in network or _unwrap_ipv4(parsed) in network:
                raise Refused(
                    f"{subject} in the blocked network {network}.",
                    remedy="To fetch it, take that network out of --block-network.",
                )
        if kind := classify_address(address):
            if not self._allows_private(host, port):
                raise _non_public_error(f"{subject} a {kind} address", host)
            self._private_hosts.add(host)

    def is_known_private(self, host: str) -> bool:
        """Tell whether `check_address` has allowed a non-public address for `host`."""
        return host in self._private_hosts

    def check_proxied_name(self, host: str, port: int) -> None:
        """Check a host name that a proxy will resolve for us."""
        name = host.rstrip(".")
        is_local = not is_ip_address(host) and ("." not in name or name.endswith(_LOCAL_DOMAINS))
        if is_local and not self._allows_private(host, port):
            raise _non_public_error(f"{host} is a private name", host)

    def _allows_private(self, host: str, port: int) -> bool:
        return self._allow_private or any(
            pattern.matches(host, port) for pattern in self._allow_hosts
        )


def classify_address(address: str) -> str | None:
    """Return the kind of a non-public address, such as "loopback", or None if it is public."""
    destination = _unwrap_ipv4(ip_address(address))
    return next((kind for network, kind in _NETWORKS if destination in network), None)


def is_ip_address(host: str) -> bool:
    """Return whether a host that `normalize_host` returned is an IP address and not a name."""
    return ":" in host or host.rpartition(".")[2].isdigit()


def _unwrap_ipv4(address: _IpAddress) -> _IpAddress:
    """Return the IPv4 address inside a mapped, 6to4 or NAT64 address, or else `address`."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@dataclass(frozen=True, slots=True)
class HostPattern:
    """A pattern such as `example.com` or `*.example.com`, with an optional port."""

    host: str
    port: int | None
    is_wildcard: bool

    @classmethod
    def parse(cls, value: str, flag: str) -> "HostPattern":
        text = value.removeprefix("*.")
        is_bare_ipv6 = text.count(":") > 1 and "[" not in text and "/" not in text
        try:
            parts = urlsplit(f"//[{text}]" if is_bare_ipv6 else f"//{text.rpartition('//')[2]}")
            return cls(normalize_host(parts.hostname or "").rstrip("."), parts.port, text != value)
        except ValueError:
            raise BadInput(
                f"{flag} {without_userinfo(value)!r} is not a host.",
                remedy="Write example.com, *.example.com or localhost:8000.",
            ) from None

    def matches(self, host: str, port: int) -> bool:
        host = host.rstrip(".")
        is_same_host = host.endswith(f".{self.host}") if self.is_wildcard else host == self.host
        return is_same_host and self.port in (None, port)


def _parse_network(value: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(value, strict=False)
    except ValueError:
        raise BadInput(
            f"--block-network {value!r} is not a network.", remedy="Write it as 203.0.113.0/24."
        ) from None


def _non_public_error(cause: str, host: str) -> Refused:
    return Refused(
        f"{cause}, which is refused by default.",
        remedy=f"If you trust it, use --allow-host {host} or --allow-private.",
    )
