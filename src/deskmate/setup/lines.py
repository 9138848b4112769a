"""Editors whose configuration is the user's own program or language list. They get lines to paste."""

import json
from dataclasses import dataclass

from deskmate.setup.integration import ExistingSetup, Integration, program
from deskmate.setup.plan import SetupPlan

_EMACS = """\
;; Eglot runs one server for a buffer, so name the modes in which you run no other.
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '((text-mode conf-mode) {program} "lsp")))
(add-hook 'text-mode-hook #'eglot-ensure)
"""


@dataclass
class ManualSetup(Integration):
    """A set-up that changes no file."""

    title: str
    programs: tuple[str, ...]
    where: str
    template: str

    def install(self, plan: SetupPlan, groups: list[str]) -> None:
        """There is nothing to write."""

    def remove(self, plan: SetupPlan) -> None:
        plan.notes.append(f"Delete the lines that name deskmate from {self.where}.")

    def by_hand(self, groups: list[str]) -> tuple[str, str]:
        return self.where, self.template.format(program=json.dumps(program(), ensure_ascii=False))

    def found(self) -> ExistingSetup | None:
        return None


def emacs() -> ManualSetup:
    return ManualSetup("Emacs", ("emacs",), "your Emacs init file", _EMACS)
