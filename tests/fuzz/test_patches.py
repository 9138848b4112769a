"""A right patch gives the right text, and a damaged one a refusal that changes nothing, or edits that make sense."""

import contextlib
import difflib

from deskmate.base.errors import BadInput, Refused
from deskmate.text.edits import apply_edits
from deskmate.text.positions import Text
from deskmate.vcs.patches import edits_for, parse_patch
from tests.fuzz.mutations import rounds, spliced, survives

# Lines that look like a patch's own, once they have their sign.
LINES = [
    "oak",
    "elm",
    "",
    " ",
    "-",
    "- ",
    "-- a/f.txt",
    "++ b/f.txt",
    "@@ -1 +1 @@",
    "\\ x",
    "diff --git a/f b/f",
    "é\f",
]
PIECES = [*'\n\r\0+- \\"\t0', "@@", "\n@@\n", "9" * 12, "/dev/null", "\n--- a/g.txt\n+++ b/g.txt\n", "\\377", "\ufeff"]
PIECES += ["\nrename from f.txt\nrename to g.txt\n", "\ncopy to g.txt\n", "\nnew file mode 100755\n", "x" * 300, "/"]
PIECES += ["\ndeleted file mode 100644\n", "\n\\ No newline at end of file\n"]


def texts(chance):
    old = chance.choices(LINES, k=chance.randint(0, 12))
    new = list(old)
    for _ in range(chance.randint(1, 3)):
        start = chance.randint(0, len(new))
        new[start : start + chance.randint(0, 2)] = chance.choices(LINES, k=chance.randint(0, 2))
    return ["\n".join(lines) + "\n" * (bool(lines) and chance.random() < 0.8) for lines in (old, new)]


def patch_of(chance, old, new):
    sides = ([line for line in text.replace("\n", "\n\0").split("\0") if line] for text in (old, new))
    lines = difflib.unified_diff(*sides, "a/f.txt", "b/f.txt", n=chance.choice([0, 1, 3]))
    body = "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)
    # Without git's header, this cannot be told from a miscounted hunk that is followed by another file.
    ambiguous = "\n--- a/f.txt\n+++ b/f.txt\n@@" in body
    return "diff --git a/f.txt b/f.txt\n" * (ambiguous or chance.random() < 0.5) + body


def test_a_right_patch_gives_the_new_text():
    for chance in rounds(4000):
        old, new = texts(chance)
        if old != new:
            (file,) = parse_patch(patch := patch_of(chance, old, new))
            assert apply_edits(old, edits_for(Text(old), file.hunks, "f.txt")) == new, (chance, old, patch)


def test_a_hunk_may_end_in_lines_that_look_like_a_files_header():
    head = "diff --git a/f b/f\n--- a/f\n+++ b/f\n"
    (file,) = parse_patch(head + "@@ -1 +1 @@\n--- a/g\n+++ b/g\n@@ -3 +3 @@\n-oak\n+elm\n")
    assert [(hunk.old, hunk.new) for hunk in file.hunks] == [(["-- a/g\n"], ["++ b/g\n"]), (["oak\n"], ["elm\n"])]


def test_a_damaged_patch_is_refused_or_stays_within_the_text():
    for chance in rounds(4000):
        old, new = texts(chance)
        with contextlib.suppress(BadInput, Refused):
            for file in parse_patch(spliced(chance, patch_of(chance, old, new), PIECES)):
                edits = edits_for(Text(old), file.hunks, "f.txt")
                assert all(0 <= edit.span.start <= edit.span.end <= len(old) for edit in edits), chance


def test_a_refused_patch_changes_nothing(shared_desk):
    agent, applied = shared_desk.agent("--allow", "commit,edit"), 0

    def files():
        return {path.name: path.is_file() and path.read_bytes() for path in shared_desk.root.iterdir()}

    for chance in rounds(200):
        old, new = texts(chance)
        shared_desk.write({"f.txt": old})
        before = files()
        if survives(agent, "git_write", op="apply", patch=spliced(chance, patch_of(chance, old, new), PIECES)):
            applied += 1
            agent.call("undo")
        assert files() == before, chance
    assert applied > 10
