"""Outlines of released projects: that each target reads back, and that Python's agree with `ast`.

No language server runs. Other folders can be tried with `python -m benchmarks.suites.outlines FOLDER...`.
"""

import ast
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path

from filelock import FileLock

from benchmarks.measuring import Figure
from deskmate.syntax.declarations import CALLABLES, qualified_name, walk
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import language_by_name
from tests.support.agent import text_of
from tests.support.corpus import CACHE, unpack_django
from tests.support.desk import Desk
from tests.support.servers import NO_SERVERS

# Each is the command that downloads it. Debian's versions are those of the distribution.
PROJECTS = {
    "click (Python)": [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "click==8.3.0"],
    "rxjs (TypeScript)": ["npm", "pack", "--silent", "rxjs@7.8.2"],
    "go-cmp (Go)": ["apt-get", "download", "-qq", "golang-github-google-go-cmp-dev"],
    "regex-syntax (Rust)": ["apt-get", "download", "-qq", "librust-regex-syntax-dev"],
    "Rack (Ruby)": ["apt-get", "download", "-qq", "ruby-rack"],
}
HEADER = re.compile(r"^\S.*:(\d+)-(\d+) rev=([0-9a-f]{8})$")
CUT = re.compile(r"\n\(cut short: .*offset=(\d+)\)\Z")


def measure():
    for name, command in PROJECTS.items():
        yield from round_trip(name, downloaded(name, command))
    yield agreement_with_ast()


def downloaded(name, command):
    folder = CACHE / "outlines" / name.split()[0]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory() as scratch:
        if not folder.exists():
            subprocess.run(command, cwd=scratch, check=True, stdout=sys.stderr)
            (archive,) = Path(scratch).iterdir()
            files = Path(scratch) / "files"
            if archive.suffix == ".deb":
                subprocess.run(["dpkg-deb", "--extract", archive, files], check=True)
            else:
                shutil.unpack_archive(archive, files, "zip" if archive.suffix == ".whl" else "gztar")
            shutil.copytree(files, folder, symlinks=True, ignore=shutil.ignore_patterns("dist"))
    return folder


def round_trip(name, source):
    targets, unread, changed = 0, [], []
    with Desk() as desk:
        shutil.copytree(source, desk.root, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        desk.configure(NO_SERVERS)
        agent = desk.agent("--allow", "edit")
        for path in sorted(desk.root.rglob("*")):
            if path.is_file() and not path.is_symlink() and Parsed("", language_by_name(str(path))).language.grammar:
                file = path.relative_to(desk.root).as_posix()
                parts, missing = read_back(agent, file, path)
                targets += len(parts)
                unread += missing
                changed += replace_by_themselves(agent, path, parts)
    for problem in (unread + changed)[:20]:
        print(problem, file=sys.stderr)
    yield none_of(f"{name}: targets that do not read back", len(unread), targets)
    yield none_of(f"{name}: refused or changed when replaced by their own text", len(changed), targets)


def none_of(name, wrong, total):
    return Figure(name, f"{wrong} of {total:,}", "", "", "0", total > 0 and not wrong)


def read_back(agent, file, path):
    """What each name gives, as (target, lines, rev, text); and the rows of the outline that no name gave."""
    parsed = Parsed(path.read_bytes().decode("utf-8-sig", "replace"), language_by_name(str(path)))
    listed = [each for each in walk(parsed.declarations) if not each.is_local]
    names = dict.fromkeys(qualified_name(each.path, parsed.language.separator) for each in listed if not each.extends)
    parts, missing = [], []
    for target in (f"{file}#{name}" for name in names):
        found = blocks(whole_answer(agent, targets=[target]))
        parts += [(target, *block) for block in found]
        missing += [] if found else [target]
    given = {lines for _, lines, _, _ in parts}
    impls = {parsed.text.count("\n", 0, each.span.end) + 1 for each in listed if each.extends}  # named by their lines
    for first, last in re.findall(r"(?m)^ *(\d+)(?:-(\d+))? ", whole_answer(agent, targets=[file], outline=True)):
        lines = int(first), int(last or first)
        if lines not in given and not (lines[1] in impls and blocks(whole_answer(agent, targets=[f"{file}:{first}"]))):
            missing.append(f"{file}:{first}")
    return parts, missing


def whole_answer(agent, **arguments):
    """All its pages. A line that two pages share is put together again."""
    text, offset = "", 0
    while True:
        page = text_of(agent.result("read", offset=offset, **arguments))
        if offset:
            page = re.sub(r"\A.* \(continued\)\n|\n\(characters .*; that is all\)\Z", "", page)
        if not (cut := CUT.search(page)):
            return text + page
        offset = int(cut[1])
        text = (text + page[: cut.start()]).ljust(offset, "\n")


def blocks(answer):
    found = []
    for line in answer.split("\n"):
        if (numbered := re.match(r"\d+\t(.*)", line, re.DOTALL)) and found:
            found[-1][2].append(numbered[1])
        elif header := HEADER.match(line):
            found.append(((int(header[1]), int(header[2])), header[3], []))
    return [(lines, rev, "\n".join(text)) for lines, rev, text in found]


def replace_by_themselves(agent, path, parts):
    """In as few calls as there are parts on one line, since the edits of a call may not overlap."""
    original, twins, rounds = path.read_bytes(), defaultdict(int), []
    for target, _, rev, _ in parts:
        twins[target, rev] += 1
    for target, (first, last), rev, text in sorted(parts, key=lambda part: part[1]):
        if twins[target, rev] > 1:  # equal in name, text and place, so only their lines tell them apart
            target = f"{target.partition('#')[0]}:{first}-{last}"
        free = next((each for each in islice(rounds, 100) if each["end"] < first and len(each["edits"]) < 1000), None)
        if not free:
            rounds.append(free := {"edits": []})
        free["end"] = last
        free["edits"].append({"target": target, "rev": rev, "new": text})
    problems = []
    for each in rounds:
        result = agent.result("edit", edits=each["edits"])
        if result.get("isError") or path.read_bytes() != original:
            problems.append(f"{path.name}: {text_of(result)[:300]}")
            path.write_bytes(original)
    return problems


def agreement_with_ast():
    wrong, total = [], 0
    with tempfile.TemporaryDirectory() as folder:
        unpack_django(folder)
        for path in sorted(Path(folder).rglob("*.py")):
            text = path.read_text("utf-8")
            theirs = set(by_ast(ast.parse(text), (), in_function=False))
            total += len(theirs)
            wrong += [(path.relative_to(folder), each) for each in theirs ^ set(by_parser(text))]
    for problem in wrong[:20]:
        print(*problem, file=sys.stderr)
    return none_of("Django: declarations whose name or lines differ from `ast`'s", len(wrong), total)


def by_parser(text):
    for each in walk(Parsed(text, "python").declarations):
        kind = "function" if each.kind in CALLABLES else "class" if each.kind == "Class" else "variable"
        yield each.path, kind, text.count("\n", 0, each.span.start) + 1, text.count("\n", 0, each.span.end) + 1


def by_ast(node, path, in_function):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            is_class = isinstance(child, ast.ClassDef)
            first = min(each.lineno for each in (child, *child.decorator_list))
            yield (*path, child.name), "class" if is_class else "function", first, child.end_lineno
            yield from by_ast(child, (*path, child.name), not is_class)
        elif isinstance(child, ast.Assign | ast.AnnAssign) and not in_function:
            for target in child.targets if isinstance(child, ast.Assign) else [child.target]:
                for name in ast.walk(target):
                    if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                        yield (*path, name.id), "variable", child.lineno, child.end_lineno
        else:
            yield from by_ast(child, path, in_function)


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        for figure in round_trip(folder, folder):
            print(figure.row())
