"""A plan as an LSP WorkspaceEdit, for a client that wants to look before it applies one."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from deskmate.documents.plan import FileChange
from deskmate.text.diffs import fitted, hunks
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span, Text
from deskmate.text.uris import uri_of

_TOKEN = re.compile(r"\w+|\r\n|\W")


def text_edits(before: str, after: str) -> list[dict[str, Any]]:
    """In order, in UTF-16 units, and each as small as whole words allow. Secrets are masked."""
    old, after = Text(before).masked, Text(after).masked.text
    lines = sorted(fitted(old, TextEdit(Span(0, len(before)), after), exact=True))
    words = (piece for edit in lines for piece in _by_word(old, edit))
    return [{"range": old.lsp_range(span, "utf-16"), "newText": new} for span, new in words]


def workspace_edit(files: Sequence[FileChange]) -> dict[str, Any]:
    """As `changes`, unless files come, go or move."""
    edits = {uri_of(f.old_path or f.path): text_edits(f.before or "", f.after or "") for f in files if f.new_path}
    if all(file.old_path == file.new_path for file in files):
        return {"changes": edits}
    steps: list[dict[str, Any]] = [{"kind": "create", "uri": uri_of(file.path)} for file in files if not file.old_path]
    steps += ({"textDocument": {"uri": uri, "version": None}, "edits": own} for uri, own in edits.items() if own)
    for file in files:
        if not file.new_path:
            steps.append({"kind": "delete", "uri": uri_of(file.path)})
        elif file.old_path and file.old_path != file.new_path:
            steps.append({"kind": "rename", "oldUri": uri_of(file.old_path), "newUri": uri_of(file.new_path)})
    return {"documentChanges": steps}


def _by_word(text: Text, edit: TextEdit) -> Iterator[TextEdit]:
    old, new = _TOKEN.findall(text.slice(edit.span)), _TOKEN.findall(edit.new)
    starts = list(accumulate(map(len, old), initial=edit.span.start))
    if len(old) == len(new):  # as after a rename
        changed = (index for index, word in enumerate(old) if word != new[index])
        return (TextEdit(Span(starts[index], starts[index + 1]), new[index]) for index in changed)
    return (TextEdit(Span(starts[a.start], starts[a.stop]), "".join(new[b.start : b.stop])) for a, b in hunks(old, new))
