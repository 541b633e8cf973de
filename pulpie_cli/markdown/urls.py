"""Making a page's addresses absolute."""

from urllib.parse import urljoin


class Resolver:
    """Resolves the addresses of one page: `Resolver(base_url)(href)`."""

    def __init__(self, base_url: str) -> None:
        self._base = base_url

    def __call__(self, href: str) -> str:
        """The absolute address, or an empty string for one that leads nowhere."""
        try:
            return urljoin(self._base, href.strip())
        except ValueError:
            return ""
