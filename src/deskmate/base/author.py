"""Who makes a request."""

from typing import NamedTuple


class Author(NamedTuple):
    """A caller, as the journal records it. The same `id` means the same caller, across a server's restart too."""

    id: str
    name: str  # for people to read. Two agents of one kind have the same.


NOBODY = Author("", "unknown")
