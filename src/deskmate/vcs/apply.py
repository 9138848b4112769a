"""A unified diff as an edit."""

from deskmate.base.errors import BadInput, Refused
from deskmate.documents.draft import Draft
from deskmate.text.edits import apply_edits
from deskmate.text.positions import Text
from deskmate.vcs.patches import FilePatch, edits_for, parse_patch

_MODES = {"100644": 0o644, "100755": 0o755}


def add_patch(draft: Draft, patch: str) -> None:
    for file in sorted(parse_patch(patch), key=lambda file: file.kind != "copy"):  # a copy is of the text before
        _add(draft, file)


def _add(draft: Draft, file: FilePatch) -> None:
    if not (path := file.new or file.old):
        raise BadInput("a file of the patch has no name")
    if file.mode and file.mode not in _MODES:
        raise BadInput(f"{path}: a patch can change plain files only, not links or submodules (mode {file.mode})")
    draft.check_writable(path)
    if not file.old:
        draft.create(path, apply_edits("", edits_for(Text(""), file.hunks, path)))
    elif not file.new:
        document = draft.document(path)
        if apply_edits(document.text, edits_for(document, file.hunks, path)):
            raise Refused(f"{path} has lines that the patch does not delete; nothing was changed")
        draft.delete(path)
        return
    else:
        if file.kind == "copy":
            source = draft.document(file.old)
            node = draft.node(source.path) if source.state == "saved" else None
            draft.create(path, node.data if node else source.text)
        elif file.kind == "rename" or (file.old != path and not draft.exists(path)):
            draft.move(file.old, path)
        if file.hunks:
            draft.edit(path, edits_for(draft.document(path), file.hunks, path))
    if file.mode and (file.old or file.mode != "100644"):
        draft.chmod(path, _MODES[file.mode])
