"""The address rules, as functions. Nothing here opens a connection or asks a resolver."""

import asyncio
from ipaddress import IPv4Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.base.errors import Denied, NotFound
from deskmate.settings.model import FetchHost
from deskmate.sources.web.addresses import is_public, literal
from deskmate.sources.web.route import find_route, proxy_for
from deskmate.sources.web.rules import HostRules

NOT_PUBLIC = """127.0.0.1 127.1 0x7f.1 2130706433 017700000001 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1
169.254.169.254 168.63.129.16 192.0.0.192 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0
fc00::1 fd00:ec2::254 fec0::1 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1"""


@pytest.mark.parametrize("host", NOT_PUBLIC.split())
def test_special_addresses_are_not_public(host):
    assert not is_public(literal(host))


@pytest.mark.parametrize("host", ["8.8.8.8", "172.32.0.1", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::808:808"])
def test_ordinary_addresses_are_public(host):
    assert is_public(literal(host))


@given(st.integers(0, 2**32 - 1))
def test_every_spelling_of_an_address_is_judged_alike(number):
    plain = IPv4Address(number)
    spellings = [str(number), hex(number), f"::ffff:{plain}", f"64:ff9b::{plain}"]
    assert {is_public(literal(host)) for host in spellings} == {is_public(plain)}


def route(host, *answers, proxy=None, private=False):
    async def resolver(_):
        return [ip_address(answer) for answer in answers]

    return asyncio.run(find_route(host, 443, proxy, private=private, resolver=resolver))


def test_a_route_holds_the_addresses_that_were_checked():
    assert route("docs.example", "8.8.8.8").addresses == [ip_address("8.8.8.8")]
    assert route("wiki.example", "10.0.0.5", private=True).addresses == [ip_address("10.0.0.5")]


@pytest.mark.parametrize("proxy", [None, "http://proxy.example"])
def test_one_private_address_among_public_ones_is_refused(proxy):
    with pytest.raises(Denied, match=r"fetch\.hosts"):
        route("docs.example", "8.8.8.8", "10.0.0.5", proxy=proxy)


def test_a_name_that_does_not_resolve_is_left_to_the_proxy_unless_it_is_local():
    assert route("docs.example", proxy="http://proxy.example").proxy
    with pytest.raises(NotFound):
        route("docs.example")
    for host in ("wiki", "app.localhost", "vault.internal"):
        with pytest.raises(Denied):
            route(host, proxy="http://proxy.example")


@pytest.mark.parametrize(
    ("host", "exceptions", "direct"),
    [
        ("a.corp.example", "x, .corp.example", True),
        ("a.corp.example", "*.corp.example", True),
        ("notcorp.example", "corp.example", False),
        ("corp.example", "corp.example:443", True),
        ("corp.example", "corp.example:80", False),
        ("10.1.1.1", "10.0.0.0/8", True),
        ("::1", "[::1]", True),
        ("corp.example", "*", True),
        ("corp.example", "", False),
    ],
)
def test_no_proxy(host, exceptions, direct):
    env = {"HTTPS_PROXY": "proxy.example:3128", "no_proxy": exceptions}
    assert proxy_for("https", host, 443, env) == (None if direct else "http://proxy.example:3128")


def test_configured_headers_go_to_one_host_and_never_in_the_clear():
    rules = HostRules({"Jira.Example": FetchHost(headers={"Authorization": "Bearer ${T}"})}, {"T": "abcdef"})
    assert rules.headers("jira.example", 443, method="GET", secure=True) == {"authorization": "Bearer abcdef"}
    for other in ("sub.jira.example", "jira.example.org"):
        assert rules.headers(other, 443, method="GET", secure=True) == {}
    with pytest.raises(Denied, match="https"):
        rules.headers("jira.example", 80, method="GET", secure=False)
