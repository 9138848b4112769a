"""The kinds of change, and how each is drawn. A new kind is a function in `KINDS`, and a method of each peer."""

import os
import re
from collections import Counter
from typing import NamedTuple

from benchmarks.oracle import signatures, symbol_moves
from benchmarks.oracle.declarations import Declaration


class Change(NamedTuple):
    """One call to deskmate. `refusable` says why a refusal would be right, if it would."""

    kind: str
    what: str  # a kind of declaration, or "module"
    tool: str
    arguments: dict
    declaration: Declaration | None = None
    refusable: str = ""


class Subjects:
    """What a project has to draw from, and how often its source and tests mention each name."""

    def __init__(self, project, desk):
        self.project, self.root = project, desk.root
        self.declarations, self.modules = project.declarations(desk), project.modules(desk.root)
        paths = desk.git("ls-files", "-z", project.pattern, f"{project.pattern}i").split("\0")[:-1]
        self.words = {
            path: Counter(re.findall(r"\w+", (desk.root / path).read_text(errors="replace"))) for path in paths
        }
        self.mentions = sum(self.words.values(), Counter())

    def symbol(self, random, popular, kinds):
        """Each kind is as likely. The popular ones are the most mentioned tenth of the kind."""
        kind = random.choice(sorted({found.kind for found in self.declarations} & set(kinds)))
        return self._draw(random, popular, [found for found in self.declarations if found.kind == kind], self.of_symbol)

    def module(self, random, popular):
        return self._draw(random, popular, self.modules, lambda path: self.mentions[stem_of(path)])

    def of_symbol(self, declaration):
        words = self.words[declaration.path] if declaration.kind == "local" else self.mentions
        return words[declaration.name]

    def _draw(self, random, popular, choices, mentions):
        if popular:
            choices = sorted(choices, key=mentions, reverse=True)[: max(5, len(choices) // 10)]
        return random.choice(choices)


def stem_of(path):
    return os.path.splitext(os.path.basename(path))[0]


def rename(subjects, random, popular):
    kinds = ("function", "class", "method", "attribute", "parameter", "local", "constant")
    found = subjects.symbol(random, popular, kinds)
    suffix = "_ZQ" if found.name.isupper() else "_zq" if found.name.islower() else "Zq"
    arguments = {"target": f"{found.path}:{found.line}:{found.column}", "rename": found.name + suffix}
    refusable = "a base from outside the project dictates the name" if found.foreign else ""
    return Change("rename", found.kind, "refactor", arguments, found, refusable)


def move(subjects, random, popular):
    """To a new name, to another folder, to a new folder, or to both a new name and another folder."""
    old = subjects.module(random, popular)
    home, extension = os.path.dirname(old), os.path.splitext(old)[1]
    others = {os.path.dirname(path) for path in subjects.project.sources(subjects.root)} - {home}
    others = sorted(folder for folder in others if not f"{folder}/".startswith(f"{old}/"))
    folder = random.choice([home, os.path.join(home, "nested"), random.choice(others or [home])])
    new = os.path.join(folder, os.path.basename(old))
    if random.random() < 0.5 or (subjects.root / new).exists():
        new = os.path.join(folder, f"{stem_of(old)}_zq{extension}")
    refusable = ""
    if subjects.project.language == "go" and _internal_to(old) != _internal_to(new):
        refusable = "it changes who may import an internal package"
    return Change("move", "module", "refactor", {"target": old, "move_to": new}, refusable=refusable)


def move_symbol(subjects, random, popular):
    found, destination = symbol_moves.draw(subjects, random, popular)
    arguments = {"target": f"{found.path}:{found.line}:{found.column}", "move_to": destination}
    refusable = symbol_moves.obstacle(subjects.root, found, destination)
    return Change("move-symbol", found.kind, "refactor", arguments, found, refusable)


def _internal_to(path):
    return path.rpartition("/internal/")[0], path.endswith("/internal")


def signature(subjects, random, popular):
    found, how, arguments = signatures.draw(subjects, random, popular)
    refusable = "a base from outside the project dictates the parameters" if found.foreign else ""
    return Change("signature", f"{found.kind} ({how})", "refactor", arguments, found, refusable)


def delete(subjects, random, popular):
    """A much-mentioned name is always refused, so the other half here is the least mentioned ones."""
    functions = {found.names for found in subjects.declarations if found.kind in ("function", "method")}
    choices = [
        found
        for found in subjects.declarations
        if found.kind in ("function", "class", "method", "constant")
        and not any(found.names[:depth] in functions for depth in range(1, len(found.names)))
    ]
    if popular:
        choices = sorted(choices, key=subjects.of_symbol)[: max(5, len(choices) // 10)]
    found = random.choice(choices)
    refusable = "a base from outside the project may call it" if found.foreign else ""
    if subjects.of_symbol(found) > 1:
        refusable = "its name is mentioned elsewhere"
    edits = [{"target": f"{found.path}#{'.'.join(found.names)}", "delete": True}]
    return Change("delete", found.kind, "edit", {"edits": edits}, found, refusable)


def delete_module(subjects, random, popular):
    """Like `rm`, this goes ahead whatever it breaks. So all that counts is that it does not do so in silence."""
    edits = [{"target": subjects.module(random, popular), "delete": True}]
    return Change("delete-module", "module", "edit", {"edits": edits})


# Each with its share of a run.
KINDS = {
    "rename": (rename, 4),
    "move": (move, 1),
    "move-symbol": (move_symbol, 1),
    "signature": (signature, 1),
    "delete": (delete, 1),
    "delete-module": (delete_module, 1),
}
USUAL_KINDS = ["rename", "move", "delete"]
