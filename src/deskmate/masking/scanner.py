"""Kingfisher, which knows the exact form of each provider's tokens. It only matches: no token is ever verified."""

import os
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from deskmate.wire import home

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner


@lru_cache(maxsize=4096)
def token_length(candidate: str) -> int:
    """How much of the candidate's start is a token, or 0. It is judged alone, so its surroundings cannot hide it."""
    places = [finding.location for finding in load().scan(candidate) if finding.visible]
    return max((place["end_offset"] for place in places if place["start_offset"] == 0), default=0)


@cache
def load() -> "Scanner":
    """Compiling the rules takes two seconds, and reading them back from the cache a tenth of that."""
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(confidence="high", cache_dir=os.path.join(home.home(), "scanner")), base64=False)
