import pytest

from tests.loopback import Site


@pytest.fixture
def named_site():
    """The site that the user names. Unlike `site`, it leaves the address guard on."""
    with Site() as served:
        yield served
