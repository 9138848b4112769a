"""Edits from an agent that sees masks: a secret stays where its mask stays, and a mask never reaches a file."""

import re

from deskmate.base.errors import Refused
from deskmate.documents.document import Document
from deskmate.masking.masks import MASK, SHORT_MASK, mask_of
from deskmate.text.edits import TextEdit


def with_secrets(document: Document, edit: TextEdit) -> TextEdit:
    """The edit, with this file's secrets in the place of their masks."""
    new = edit.new
    for start, end in document.secrets:
        if start < edit.span.start < end or start < edit.span.end < end:
            where = f"{document.name}:{document.line_of(start) + 1}"
            raise Refused(f"the edit cuts through a masked secret at {where}; keep or replace the whole mask")
        secret = document.text[start:end]
        mask = mask_of(secret)
        if not mask.startswith(SHORT_MASK):
            new = new.replace(mask, secret)
        elif edit.span.start <= start and end <= edit.span.end:
            new = re.sub(f"(?<!{SHORT_MASK}){mask}(?!{SHORT_MASK})", secret.replace("\\", r"\\"), new, count=1)
    check_no_masks(new, document.name, document.text)
    return TextEdit(edit.span, new)


def check_no_masks(text: str, name: str, old_text: str = "") -> None:
    """Text that only looks like a mask may stay in a file that already has it."""
    for found in MASK.finditer(text):
        if found[0] not in old_text:
            raise Refused(
                f"{found[0][:16]}…] is a mask, and not the secret that it hides, so it was not written to {name}. "
                "A mask can be kept only whole, and in the file that has its secret"
            )


def check_still_masked(before: Document, after: Document) -> None:
    """A secret is known by its form, such as the first and last line of a key, and an edit must not break that."""
    for start, end in before.secrets:
        secret = before.text[start:end]
        if secret in after.masked.text and secret not in before.masked.text:
            where = f"{before.name}:{before.line_of(start) + 1}"
            raise Refused(f"the secret at {where} would no longer be known for one; keep its form, or remove it")
