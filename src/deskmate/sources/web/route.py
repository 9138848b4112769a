"""How one request reaches its host: through the caller's proxy, or straight to an address that was checked."""

import asyncio
import contextlib
import socket
import urllib.request
from collections.abc import Awaitable, Callable, Mapping
from ipaddress import ip_address, ip_network
from typing import NamedTuple

from deskmate.base.errors import Denied, NotFound
from deskmate.sources.web.addresses import Address, is_local_name, is_public, literal

Resolver = Callable[[str], Awaitable[list[Address]]]


class Route(NamedTuple):
    """A proxy, or the addresses to connect to."""

    proxy: str | None
    addresses: list[Address]  # to try in turn, if there is no proxy


async def resolve(host: str) -> list[Address]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


async def find_route(host: str, port: int, proxy: str | None, *, private: bool, resolver: Resolver = resolve) -> Route:
    """Behind a proxy, public names often do not resolve at all. Those are left to the proxy."""
    if proxy and private:
        return Route(proxy, [])
    spelled = literal(host)
    local = not private and not spelled and is_local_name(host)
    addresses = [spelled] if spelled else [] if local else await resolver(host)
    if local or not (private or all(map(is_public, addresses))):
        key = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        raise Denied(f'{host} is not a public address; the user can add "{key}": {{"private": true}} to fetch.hosts')
    if not addresses and not proxy:
        raise NotFound(f"the host {host} was not found")
    return Route(proxy, addresses)


def proxy_for(scheme: str, host: str, port: int, env: Mapping[str, str]) -> str | None:
    def variable(name: str) -> str:
        return env.get(name, env.get(name.upper(), "")).strip()

    proxy, exceptions = variable(f"{scheme}_proxy") or variable("all_proxy"), variable("no_proxy")
    bypass = urllib.request.proxy_bypass_environment  # type: ignore[attr-defined]
    if not proxy or bypass(f"{host}:{port}", {"no": exceptions.replace("*.", ".")}):
        return None
    if address := literal(host):
        for item in exceptions.split(","):
            with contextlib.suppress(ValueError):
                if address in ip_network(item.strip(" []"), strict=False):
                    return None
    return proxy if "://" in proxy else f"http://{proxy}"
