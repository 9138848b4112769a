"""Runs of text as one line, with the marks that change their meaning; and rows of cells as lines."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from deskmate.text.wording import script

Mark = tuple[str, str]  # what stands before and after the text
RAISED, LOWERED, STRUCK, HIDDEN = ("^", ""), ("_", ""), ("~~", "~~"), ("[hidden: ", "]")
MERGED_LEFT, MERGED_UP = "(merged)", "(as above)"


class Run(NamedTuple):
    """Some text, and its marks from the outermost in."""

    text: str
    marks: tuple[Mark, ...] = ()


def link_mark(address: str) -> Mark:
    return "[", f"]({address})"


def joined(runs: Iterable[Run]) -> str:
    """A word is often saved as several runs, so neighbours share the marks that they have in common."""
    pieces = []
    for marks, group in groupby((run for run in runs if run.text), lambda run: run.marks[:1]):
        if not marks:
            pieces += [run.text for run in group]
            continue
        text = joined(Run(run.text, run.marks[1:]) for run in group)
        if marks[0] in (RAISED, LOWERED):
            pieces.append(script(marks[0][0], text))
        else:
            pieces.append(text if marks[0] == link_mark(text) else text.join(marks[0]))
    return "".join(pieces)


def table_lines(rows: Iterable[Sequence[str]]) -> list[str]:
    return ["| " + " | ".join(one_line(cell).replace("|", r"\|") for cell in row) + " |" for row in rows]


def one_line(text: str) -> str:
    return text.strip().replace("\n", r"\n")
