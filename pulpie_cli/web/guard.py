"""Which hosts and addresses may be reached."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from pulpie_cli.core.errors import BadInput, Refused
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import normal_host, without_userinfo

Address = IPv4Address | IPv6Address

# From IANA's special-purpose registries; the first match names the kind. Spelled out because
# what `ipaddress.is_global` says differs between Python releases.
_NOT_PUBLIC = {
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
    (ip_network(network), kind) for kind, row in _NOT_PUBLIC.items() for network in row.split()
)
_NAT64 = IPv6Network("64:ff9b::/96")

# A proxy looks names up where we cannot see, so these are judged by name alone.
_LOCAL_DOMAINS = (".localhost", ".local", ".localdomain", ".internal", ".home.arpa")


def kind_of(address: str) -> str | None:
    """Why `address` is not public, such as "loopback"; None if it is."""
    destination = _destination(ip_address(address))
    return next((kind for network, kind in _NETWORKS if destination in network), None)


def is_address(host: str) -> bool:
    """Whether `host`, as normal_host spells it, is an address and not a name."""
    return ":" in host or host.rpartition(".")[2].isdigit()


def _destination(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@dataclass(frozen=True, slots=True)
class _HostPattern:
    """`example.com`, `*.example.com` or either with a port."""

    host: str
    port: int | None
    subdomains: bool

    @classmethod
    def parse(cls, written: str, flag: str) -> "_HostPattern":
        text = written.removeprefix("*.")
        is_bare_ipv6 = text.count(":") > 1 and "[" not in text and "/" not in text
        try:
            parts = urlsplit(f"//[{text}]" if is_bare_ipv6 else f"//{text.rpartition('//')[2]}")
            return cls(normal_host(parts.hostname or "").rstrip("."), parts.port, text != written)
        except ValueError:
            raise BadInput(
                f"{flag} {without_userinfo(written)!r} is not a host.",
                remedy="Write example.com, *.example.com or localhost:8000.",
            ) from None

    def matches(self, host: str, port: int) -> bool:
        host = host.rstrip(".")
        named = host.endswith(f".{self.host}") if self.subdomains else host == self.host
        return named and self.port in (None, port)


def _parse_network(written: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(written, strict=False)
    except ValueError:
        raise BadInput(
            f"--block-network {written!r} is not a network.", remedy="Write it as 203.0.113.0/24."
        ) from None


class Guard:
    """The rules of one set of options. Each check raises Refused; none touches the network."""

    def __init__(self, options: FetchOptions) -> None:
        self._allow_private = options.allow_private
        self._allowed = [_HostPattern.parse(host, "--allow-host") for host in options.allow_host]
        self._only = [_HostPattern.parse(host, "--only-host") for host in options.only_host]
        self._blocked = [_parse_network(network) for network in options.block_network]

    def check_host(self, host: str, port: int) -> None:
        """Check what can be known before `host` is looked up."""
        if self._only and not any(pattern.matches(host, port) for pattern in self._only):
            raise Refused(
                f"{host} is not among the hosts that --only-host names.",
                remedy=f"To fetch it, add --only-host {host}.",
            )
        if is_address(host):
            self.check_address(host, port, host)

    def check_address(self, host: str, port: int, address: str) -> None:
        """Check an address that `host` has, before a socket connects to it."""
        subject = f"{host} is" if host == address else f"{host} is at {address},"
        for network in self._blocked:
            written = ip_address(address)
            if written in network or _destination(written) in network:
                raise Refused(
                    f"{subject} in the blocked network {network}.",
                    remedy="To fetch it, take that network out of --block-network.",
                )
        if not self._may_be_private(host, port) and (kind := kind_of(address)):
            raise _not_public(f"{subject} a {kind} address", host)

    def check_proxied_name(self, host: str, port: int) -> None:
        """Check a name that a proxy will look up for us."""
        name = host.rstrip(".")
        is_local = not is_address(host) and ("." not in name or name.endswith(_LOCAL_DOMAINS))
        if is_local and not self._may_be_private(host, port):
            raise _not_public(f"{host} is a private name", host)

    def _may_be_private(self, host: str, port: int) -> bool:
        return self._allow_private or any(pattern.matches(host, port) for pattern in self._allowed)


def _not_public(finding: str, host: str) -> Refused:
    return Refused(
        f"{finding}, which is refused by default.",
        remedy=f"If you trust it, use --allow-host {host} or --allow-private.",
    )
