"""Run by rope's own Python in a project's root. Each line of input is a change, and each line of output its result."""

import ast
import json
import os
import sys
import time

from rope.base.project import Project
from rope.refactor import change_signature as signatures
from rope.refactor.move import create_move


def move_symbol(project, resource, offset, arguments):
    destination = project.get_file(arguments["move_to"])
    is_new = not destination.exists()
    if is_new:
        destination.create()
    try:
        return create_move(project, resource, offset).get_changes(destination)
    except Exception:
        if is_new:
            destination.remove()
        raise


def change_signature(project, resource, offset, arguments):
    """One parameter is added or removed, or the order changes."""
    changer = signatures.ChangeSignature(project, resource, offset)
    listed = ast.parse(f"def f{arguments['signature']}: pass").body[0].args
    old, new = [name for name, _ in changer.get_args()], [each.arg for each in (*listed.posonlyargs, *listed.args)]
    values = arguments.get("values", {})
    steps = [signatures.ArgumentAdder(new.index(name), name, value=value) for name, value in values.items()]
    if not steps and len(new) < len(old):
        steps = [signatures.ArgumentRemover(at) for at, name in enumerate(old) if name not in new]
    steps = steps or [signatures.ArgumentReorderer([old.index(name) for name in new])]
    return changer.get_changes(steps, in_hierarchy=changer.is_method() and changer.name != "__init__")


KINDS = {"move-symbol": move_symbol, "signature": change_signature}


def main():
    sources = ["src"] if os.path.isdir("src") else []  # rope misses it if `tests` is a package
    project = Project(".", ropefolder=None, source_folders=sources, ignored_resources=[".venv", ".git"])
    for line in sys.stdin:
        request = json.loads(line)
        project.validate()
        started, error = time.perf_counter(), ""
        try:
            resource = project.get_file(request["path"])
            above = resource.read().split("\n")[: request["line"] - 1]
            offset = sum(len(text) + 1 for text in above) + request["column"] - 1
            project.do(KINDS[request["kind"]](project, resource, offset, request["arguments"]))
        except Exception as failure:
            error = f"{type(failure).__name__}: {failure}"
        print(json.dumps({"error": error, "seconds": time.perf_counter() - started}), flush=True)


main()
