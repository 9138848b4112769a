"""`--connect`: a server behind a forwarded port. There is no discovery file, so no token, and a key stands in."""

import os
import re
import time
from typing import cast

from deskmate.base.errors import BadInput, Unreachable
from deskmate.bridge.attach import startup_timeout
from deskmate.wire.discovery import Record
from deskmate.wire.keys import Signer
from deskmate.wire.link import KEY_FILE_VARIABLE, Link

_ADDRESS = re.compile(r"(?:(?:\[([0-9A-Fa-f:.]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*)):)?([0-9]{1,5})", re.ASCII)
_POLL_SECONDS = 0.1


class RemoteServer:
    """Finds and joins a server at a given address."""

    def __init__(self, address: str) -> None:
        found = _ADDRESS.fullmatch(address)
        if not found or not 0 < int(found[3]) <= 65535:
            raise BadInput(f"--connect takes HOST:PORT, PORT or [::1]:PORT, not {address!r}")
        if not os.environ.get(KEY_FILE_VARIABLE):
            raise BadInput(
                f"--connect needs a key: name its file in {KEY_FILE_VARIABLE}. `deskmate mcp --generate-key` makes one"
            )
        Signer(os.environ[KEY_FILE_VARIABLE])  # a bad key is reported now, whether or not the tunnel is up
        self._address, self._failure = address, ""
        host = found[1] or found[2] or "127.0.0.1"
        self._record = cast(Record, {"transport": "tcp", "host": host, "port": int(found[3]), "token": ""})

    def find(self, timeout: float = 5) -> Link | None:
        """A tunnel accepts a connection even when nothing listens at its far end, so only an answer counts."""
        try:
            return Link(self._record, timeout).opened({})  # the environment stays on this machine
        except OSError as error:
            self._failure = error.strerror or str(error)
            return None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Unreachable(f"what answers at {self._address} is not an MCP workspace server") from None

    def attach(self) -> Link:
        timeout = startup_timeout()
        deadline = time.monotonic() + timeout
        while not (link := self.find(max(deadline - time.monotonic(), 1))):
            if time.monotonic() >= deadline:
                raise Unreachable(
                    f"no server answered at {self._address} within {timeout:g} s ({self._failure}); "
                    "check the tunnel, and run `deskmate start --port PORT` at its far end"
                )
            time.sleep(_POLL_SECONDS)
        return link
