"""Telling an edit's errors from those of whoever else changed the project between its two checks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from deskmate.base.activity import catch_up
from deskmate.base.signal import Signal
from deskmate.documents.changes import Changes
from deskmate.documents.plan import FileChange
from deskmate.documents.store import Store
from deskmate.edits.verdict import CheckResult
from deskmate.syntax.table import language_by_name, language_for
from deskmate.text.merging import without_change
from deskmate.text.wording import some


class Interference:
    """Notes, as a context manager, what others change while an edit is made and checked."""

    def __init__(self, changed: Signal[[Changes]], store: Store, files: Sequence[FileChange]) -> None:
        self._signal, self._store, self._files = changed, store, files
        self._changed: set[str] = set()
        self._libraries = False
        self._theirs: set[str] = set()

    def __enter__(self) -> Self:
        self._disconnect = self._signal.connect(self._notice)
        return self

    def __exit__(self, *_: object) -> None:
        self._disconnect()

    async def happened(self) -> bool:
        """Whether anything but the edit has changed that a language server may read."""
        await catch_up()
        ours = {path for file in self._files for path in (file.old_path, file.new_path)}
        self._theirs = {path for path in self._changed if path not in ours and language_by_name(path)}
        self._theirs |= {file.path for file in self._files if self._text_now(file) != file.after}
        return bool(self._theirs) or self._libraries

    def may_explain(self, verdict: CheckResult) -> bool:
        """For a dry run: whether the servers have been told of a change that may have swayed it."""
        self._theirs = set(filter(language_by_name, self._changed))
        if any(file.path in self._changed for file in self._files):  # its text has replaced the pretended one
            return True
        return bool((self._theirs or self._libraries) and (verdict.new or verdict.fixed))

    def undoing(self) -> list[FileChange] | None:
        """What would take the edit alone out of the files as they are now. None if it is entangled with theirs,
        or has a file other than code: a server reads its settings from the disk, whatever is pretended."""
        changes = []
        for file in self._files:
            if not language_for(language_by_name(file.path)).is_code:
                return None
            now, without = self._text_now(file), file.before
            if now != file.after and file.old_path:
                without = now and without_change(now, file.before or "", file.after or "")
                if without is None:
                    return None
            changes.append(FileChange(file.new_path, file.old_path, now, without, file.unsaved))
        return changes

    def attribute(self, verdict: CheckResult, undone: CheckResult | None) -> CheckResult:
        """The edit's own errors are those that a dry run of its undoing fixes. Failing that, the doubt is stated."""
        if undone and undone.checked and len(undone.unchecked) <= len(verdict.unchecked):
            return replace(verdict, new=undone.fixed, fixed=undone.new, old=undone.old)
        names = [document.name for path in sorted(self._theirs) if (document := self._store.find(path))]
        changed = some(names, 3) or "other files"
        return replace(
            verdict,
            new=[problem for problem in verdict.new if problem.path not in self._theirs],
            fixed=[problem for problem in verdict.fixed if problem.path not in self._theirs],
            unchecked=[f"{changed}: changed by someone else meanwhile, which may explain errors", *verdict.unchecked],
        )

    def _text_now(self, file: FileChange) -> str | None:
        document = self._store.find(file.new_path) if file.new_path and file.after is not None else None
        return document.text if document else None

    def _notice(self, changes: Changes) -> None:
        self._changed |= (changes.paths - changes.presumed) | changes.buffers
        self._libraries |= changes.libraries
