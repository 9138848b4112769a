"""Run by rope's own Python in a project's root. Each line of input is a change, and each line of output its result."""

import json
import sys
import time

from rope.base.project import Project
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


KINDS = {"move-symbol": move_symbol}


def main():
    project = Project(".", ropefolder=None, ignored_resources=[".venv", ".git"])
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
