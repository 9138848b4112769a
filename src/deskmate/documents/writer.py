"""Making a plan's steps on disk, and taking them back. It blocks, so the commit path runs it on a thread."""

import contextlib
import os
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

from deskmate.documents.nodes import Changed, beside, discard, is_redirected, node_at, same_content, write_new
from deskmate.documents.plan import FileNode, MoveEntry, Put, Step
from deskmate.documents.replacement import Replacement, revert
from deskmate.system.files import is_half_renamed, patiently, rename_to_new, set_owner, spare_name
from deskmate.system.writers import OpenWriters

_THREADS = 8  # a disk commits the copies that are flushed together in one go


def stages(steps: Sequence[Step]) -> list[list[Step]]:
    """Steps in groups. Within one, no path comes twice, so the disk alone tells which of them have been made."""
    groups: list[list[Step]] = []
    paths: set[str] = set()
    for step in steps:
        if not groups or isinstance(step, MoveEntry) or isinstance(groups[-1][0], MoveEntry) or step.path in paths:
            groups.append([])
            paths.clear()
        groups[-1].append(step)
        paths.add(step.path)
    return groups


def make(stage: Sequence[Step], begun: list[Step]) -> None:
    """Afterwards `begun` has the steps that may have left a trace, also if this raises.

    The copies come first, so that a full disk, or a file that has changed, shows before any file is touched.
    """
    replacements = {step.path: Replacement(step) for step in stage if isinstance(step, Put) and step.rewrites}
    _prepare(replacements.values())
    made: list[Step] = []
    try:
        for step in stage:
            made.append(step)
            if step.path in replacements:
                replacements[step.path].make()
            else:
                _make(step)
    except Changed:
        made.pop()
        raise
    finally:
        overtaken = _confirm(made, replacements, begun)
    if overtaken:
        raise Changed(overtaken[0])
    for replacement in replacements.values():
        replacement.clean_up()


def is_finished(stage: Sequence[Step]) -> bool:
    """Steps are made in order, and someone may have changed an earlier one's file since."""
    return _is_made(stage[-1]) and not any(map(_is_unmade, stage))


def discard_copies(stage: Sequence[Step]) -> None:
    for step in stage:
        discard(beside(step.path))
        discard(spare_name(beside(step.path)))


def unmake(stage: Sequence[Step]) -> list[str]:
    """Take back what was made of a stage. Returns the paths where that would undo someone else's work too."""
    left, failures = [], []
    writers = OpenWriters()
    for step in reversed(stage):
        try:
            if not _unmake(step, writers):
                left.append(step.path)
        except OSError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return left


def _prepare(replacements: Collection[Replacement]) -> None:
    writers = OpenWriters()
    if len(replacements) <= _THREADS:
        for replacement in replacements:
            replacement.prepare(writers)
        return
    waiting = iter(list(replacements))

    def work() -> None:
        for replacement in waiting:
            replacement.prepare(writers)

    with ThreadPoolExecutor(_THREADS) as pool:
        for worker in [pool.submit(work) for _ in range(_THREADS)]:
            worker.result()


def _confirm(made: list[Step], replacements: dict[str, Replacement], begun: list[Step]) -> list[str]:
    """Add the steps that stand to `begun`. Returns the paths of those that gave way to another program's write."""
    overtaken: dict[str, None] = {}
    writers = OpenWriters()
    try:
        for step in made:
            if step.path in replacements and not replacements[step.path].confirm(writers):
                overtaken[step.path] = None
    finally:
        begun += (step for step in made if step.path not in overtaken)
    return list(overtaken)


def _unmake(step: Step, writers: OpenWriters) -> bool:
    if isinstance(step, Put) and step.rewrites:
        return revert(step, writers)
    if isinstance(step, MoveEntry) and is_half_renamed(step.source, step.path):
        os.unlink(step.path)
    if _is_unmade(step):
        return True
    try:
        _make(step.inverse())
    except Changed:
        return False
    return True


def _is_made(step: Step) -> bool:
    return _is_ready_for(step.inverse()) and not _is_unmade(step)


def _is_unmade(step: Step) -> bool:
    return _is_ready_for(step) and not (isinstance(step, Put) and _mode_is_set(step))


def _is_ready_for(step: Step) -> bool:
    if is_redirected(step.path):
        return False
    if isinstance(step, MoveEntry):
        return os.path.lexists(step.source) and not os.path.lexists(step.path)
    return same_content(node_at(step.path), step.before)


def _mode_is_set(step: Put) -> bool:
    if not step.before or not step.after or step.before.mode == step.after.mode:
        return False
    found = node_at(step.path)
    return bool(found and found.mode == step.after.mode)


def _make(step: Step) -> None:
    """Any step but a rewrite. If this raises `Changed`, nothing has been touched."""
    if not _is_ready_for(step):
        raise Changed(step.path)
    try:
        if isinstance(step, MoveEntry):
            rename_to_new(step.source, step.path)
        elif step.after:
            _create(step.path, step.after)
        elif step.before and step.before.kind != "folder":
            patiently(os.unlink, step.path)
        elif not os.listdir(step.path):  # what someone has put there since is theirs
            patiently(os.rmdir, step.path)
    except FileExistsError:
        discard(beside(step.path))
        raise Changed(step.path) from None


def _create(path: str, node: FileNode) -> None:
    made = beside(path)
    if node.kind == "file":
        write_new(made, node.data, 0o666 if node.mode is None else 0o600, durably=False)
    elif node.kind == "link":
        os.symlink(os.fsdecode(node.data), made)
    else:
        os.mkdir(made)
    if node.owner:
        with contextlib.suppress(PermissionError):
            set_owner(made, node.owner)
    if node.mode is not None:
        os.chmod(made, node.mode)
    rename_to_new(made, path)
