"""A clean filter that gives a file's Git LFS pointer. git-lfs itself would also store the file under `.git`.

Git runs this file as a program, and speaks its long-running filter protocol. It uses the standard library only.
"""

import hashlib
import sys
from collections.abc import Iterator

_VERSION = b"version https://git-lfs.github.com/spec/v1\n"
_POINTER_LIMIT = 1024


def _receive() -> Iterator[bytes]:
    """The packets up to the next flush."""
    while length := int(sys.stdin.buffer.read(4) or b"0", 16):
        yield sys.stdin.buffer.read(length - 4)


def _send(*packets: bytes) -> None:
    for packet in filter(None, packets):
        sys.stdout.buffer.write(b"%04x%b" % (len(packet) + 4, packet))
    sys.stdout.buffer.write(b"0000")
    sys.stdout.buffer.flush()


def _pointer(content: Iterator[bytes]) -> bytes:
    digest, size, head = hashlib.sha256(), 0, b""
    for packet in content:
        digest.update(packet)
        size += len(packet)
        head += packet[: _POINTER_LIMIT - len(head)]
    if not size or (size < _POINTER_LIMIT and head.startswith(_VERSION)):  # a file that was never downloaded
        return head
    return _VERSION + f"oid sha256:{digest.hexdigest()}\nsize {size}\n".encode()


def main() -> None:
    list(_receive())
    _send(b"git-filter-server\n", b"version=2\n")
    list(_receive())
    _send(b"capability=clean\n")
    while list(_receive()):
        pointer = _pointer(_receive())
        _send(b"status=success\n")
        _send(pointer)
        _send()


if __name__ == "__main__":
    main()
