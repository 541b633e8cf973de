"""The fixtures of this folder stop a test before it reaches anything but its own server."""

import select
import socket
import subprocess
import sys

import pytest


@pytest.mark.parametrize("method", ["connect", "connect_ex"])
def test_a_connection_that_skips_the_fake_dns_is_blocked(method, blocked_calls):
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket() as client:
        with pytest.raises(AssertionError, match="own server"):
            getattr(client, method)(listener.getsockname())
        assert select.select([listener], [], [], 0)[0] == []
    assert blocked_calls.pop() == f"socket.{method}"


def test_a_child_process_is_blocked(blocked_calls):
    with pytest.raises(AssertionError, match="own server"):
        subprocess.run([sys.executable, "-c", ""], check=False)
    assert blocked_calls.pop() == "Popen.__init__"
