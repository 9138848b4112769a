"""Keeping credentials out of answers, in the forms in which a server might echo them."""

import base64
import re
from collections.abc import Iterable

MASK = "[redacted]"
_SHORTEST = 4  # anything shorter is no secret, and would match all over the text
_ENTITIES = (("&", "amp"), ("<", "lt"), (">", "gt"), ('"', "quot"), ("'", "apos"))


class Redactor:
    """Replaces known credentials in a text."""

    def __init__(self, secrets: Iterable[str]) -> None:
        plain = {secret for secret in secrets if len(secret) >= _SHORTEST}
        encoded = {form for secret in plain for form in _base64_forms(secret) if len(form) >= 2 * _SHORTEST}
        forms = sorted(plain | encoded, key=len, reverse=True)
        self.longest = len(forms[0]) if forms else 0
        self._pattern = re.compile("|".join("".join(map(_spellings, form)) for form in forms)) if forms else None

    def __call__(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._pattern else text


def _base64_forms(secret: str) -> list[str]:
    """The part of its base64 that does not depend on its neighbours, at each of the three alignments."""
    data = secret.encode(errors="replace")
    cuts = (data[skip : skip + (len(data) - skip) // 3 * 3] for skip in range(3))
    return [base64.b64encode(part).decode().rstrip("=") for part in (data, *cuts)]


def _spellings(character: str) -> str:
    """As it is, or escaped for a URL, JSON, HTML or Markdown. A host name, for one, loses its case."""
    if character.isascii() and character.isalnum():
        return f"[{character.lower()}{character.upper()}]"
    code = ord(character)
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    forms = [rf"\\{{0,3}}{re.escape(character)}", percent, rf"\\u{code:04x}", f"&#0*{code};", f"&#x0*{code:x};"]
    forms += [f"&{name};" for special, name in _ENTITIES if special == character]
    if character == " ":
        forms.append(r"\+")
    return f"(?i:{'|'.join(forms)})"
