"""Small pieces of English."""

from collections.abc import Sequence

from deskmate.masking import masked_slice


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def some(items: Sequence[str], limit: int, separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    more = [f"and {len(items) - limit} more"] if len(items) > limit else []
    return separator.join([*items[:limit], *more])


def clip(text: str, limit: int, around: int = 0) -> str:
    """At most about `limit` characters, keeping the one at index `around`."""
    if len(text) <= limit:
        return text
    start = max(0, min(around - limit // 3, len(text) - limit))
    end = start + limit
    return ("…" if start else "") + masked_slice(text, start, end) + ("…" if end < len(text) else "")


def size(number: int) -> str:
    if number < 10_000:
        return count(number, "byte")
    return f"{number / 1e3:.0f} KB" if number < 1e6 else f"{number / 1e6:.1f} MB"


def script(sign: str, text: str) -> str:
    """Raised or lowered text: `^31`, `^(n+1)`."""
    core = text.strip()
    if not any(map(str.isalnum, core)) or core in ("st", "nd", "rd", "th"):
        return text
    return text.replace(core, sign + (core if core.lstrip("-−").isalnum() else f"({core})"))
