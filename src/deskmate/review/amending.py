"""A plan with the user's own changes to its texts."""

from collections.abc import Mapping, Sequence

from deskmate.documents import disk
from deskmate.documents.plan import FileChange, FileNode, Plan, Put, Retype
from deskmate.review.merging import carried_over
from deskmate.settings.source import Root
from deskmate.text.diffs import fitted
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.positions import Span, Text, with_line_ends
from deskmate.text.splice import splice


def amendments_to(plan: Plan, texts: Mapping[str, str]) -> list[FileChange]:
    """From each proposed text to the user's, where those differ in more than their line ends."""
    pairs = ((file.path, file.after or "", texts[file.path]) for file in plan.files if file.path in texts)
    changes = (FileChange(path, path, with_line_ends(old, "\n"), with_line_ends(new, "\n")) for path, old, new in pairs)
    return [change for change in changes if change.before != change.after]


def amended(plan: Plan, amendments: Sequence[FileChange], root: Root) -> Plan | None:
    """None if the amendments were made to an earlier plan, and their lines have changed since. Raises `Refused`.

    Each file keeps its encoding and line ends. One that is as it was before drops out.
    """
    theirs = {change.path: change for change in amendments}
    steps, buffers, files = list(plan.steps), {change.path: change for change in plan.buffers}, []
    for file in plan.files:
        if not (own := theirs.get(file.path)) or file.after is None:
            files.append(file)
            continue
        if (text := carried_over(own.before or "", own.after or "", file.after)) is None:
            return None
        edits = list(fitted(Text(file.after), TextEdit(Span(0, len(file.after)), text)))
        file = FileChange(file.old_path, file.new_path, file.before, apply_edits(file.after, edits), file.unsaved)
        name = root.inside(file.path)
        is_same = file.after == file.before
        if file.unsaved:
            buffers[file.path] = Retype(file.path, buffers[file.path].before, file.after or "")
        for index, step in enumerate(steps):
            if isinstance(step, Put) and step.after and step.path == (file.old_path or file.path):
                data = splice(step.after.data, disk.text_of(step.after.data, name, len(step.after.data)), edits, name)
                node = FileNode("file", data, step.after.mode, step.after.owner)
                steps[index] = Put(step.path, step.before, step.before if is_same else node)
        if not is_same or file.old_path != file.new_path:
            files.append(file)
    return Plan(
        [step for step in steps if not isinstance(step, Put) or step.before != step.after],
        [change for change in buffers.values() if change.before != change.after],
        files,
    )
