"""Who a loopback port admits."""

import socket

import pytest

from seatproxy.linux import loopback
from tests.support.ports import as_another_user


@pytest.mark.parametrize("host", ["127.0.0.1", "::ffff:127.0.0.1"], ids=["IPv4", "IPv6 as Java does it"])
def test_our_own_user_is_admitted_even_once_it_has_finished_sending(host):
    with loopback.Listener() as listener, socket.create_connection((host, listener.port)) as client:
        client.sendall(b"hello")
        client.shutdown(socket.SHUT_WR)
        with listener.accept()[0] as peer:
            assert peer.recv(9) == b"hello"


@pytest.mark.parametrize("hangs_up", [False, True], ids=["open", "closed, and so listed as root's"])
def test_another_user_is_turned_away(hangs_up):
    with as_another_user():
        client = socket.socket()
    with client, loopback.Listener() as listener:
        client.connect((loopback.HOST, listener.port))
        client.sendall(b"a whole request")
        if hangs_up:
            client.close()
        with pytest.raises(ConnectionAbortedError):
            listener.accept()


@pytest.mark.parametrize(
    ("headers", "is_page"),
    [
        ([("Host", "127.0.0.1:80")], False),
        ([("host", "LOCALHOST")], False),
        ([("Host", "[::1]:9222"), ("Sec-Fetch-Mode", "cors")], False),  # Node's fetch, through a tunnel
        ([("Host", "localhost"), ("Sec-Fetch-Site", "none")], True),
        ([("Host", "localhost"), ("Sec-Fetch-Site", "none"), ("User-Agent", "chromedriver")], False),
        ([("Host", "localhost"), ("Sec-Fetch-Site", "cross-site"), ("User-Agent", "chromedriver")], True),
        ([("Host", "localhost"), ("sec-fetch-site", "same-site")], True),
        ([("Host", "localhost"), ("Origin", "null")], True),
        ([("Host", "localhost.example.com")], True),
        ([("Host", "0.0.0.0:80")], True),
        ([("Host", "localhost"), ("Host", "example.com")], True),
        ([], True),
    ],
)
def test_a_web_page_is_told_by_its_headers(headers, is_page):
    assert loopback.is_from_a_web_page(headers) == is_page
