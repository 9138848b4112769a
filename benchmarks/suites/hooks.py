"""What `deskmate hook` adds to an agent's own tools, on Django, against a bare Python and against our own `edit`."""

import itertools
import json
import statistics
import subprocess
import sys

from benchmarks.measuring import at_most, django, medians, seconds

FILE = "django/utils/text.py"
LINE = "def capfirst(x):\n"
ROUNDS = 20


def measure():
    with django() as desk:
        desk.configure({"server.hookTimeout": 100_000})
        agent, path, numbers = desk.agent("--allow", "edit"), desk.root / FILE, itertools.count()

        def python():
            subprocess.run([sys.executable, "-c", "import json, socket"], env=desk.env, check=True)

        def hook(name, tool=None, **given):
            event = {"hook_event_name": name, "session_id": "s", "cwd": str(desk.root), "tool_name": tool}
            stdin = json.dumps(event | {"tool_input": given}).encode()
            done = subprocess.run([desk.command, "hook"], input=stdin, env=desk.env, stdout=subprocess.PIPE, check=True)
            return done.stdout

        def with_statement():
            return f"{LINE}    assert x != {next(numbers)}\n"

        def edit():
            agent.call("edit", edits=[{"target": FILE, "old": LINE, "new": with_statement()}])

        def after_change(tool, new):
            hook("PreToolUse", tool, file_path=FILE, command="make")
            path.write_text(path.read_text().replace(LINE, new))
            return lambda: hook("PostToolUse", tool, file_path=FILE, command="make")

        edit()
        assert b"1 new error" in after_change("Edit", f"{LINE}    unheard_of\n")()
        agent.call("undo")
        silent = {
            "with a prompt": lambda: hook("UserPromptSubmit"),
            "before an edit": lambda: hook("PreToolUse", "Edit", file_path=FILE),
            "after a read": lambda: hook("PostToolUse", "Read", file_path=FILE),
            "before a command": lambda: hook("PreToolUse", "Bash", command="ls"),
            "after a command": lambda: hook("PostToolUse", "Bash", command="ls"),
        }
        bare, *times = medians(python, *silent.values(), rounds=ROUNDS)
        for name, time in zip(silent, times, strict=True):
            yield at_most(f"A silent hook {name}, against `python -c 'import json, socket'`", time, bare, 3)
        for name, tool in (("an edit", "Edit"), ("a command that changed a file", "Bash")):
            rounds = [
                (seconds(after_change(tool, with_statement())), seconds(edit), seconds(python)) for _ in range(ROUNDS)
            ]
            ours, own_edit, bare = map(statistics.median, zip(*rounds, strict=True))
            yield at_most(f"A hook after {name}, against `edit` plus 3 bare Pythons", ours, own_edit + 3 * bare, 1)
