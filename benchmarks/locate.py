"""How often ranked search finds the file that a bug's fix changed: `python -m benchmarks.locate REPORTS.jsonl`.

Each line has `query`, `file`, and either `wheel`, a requirement for pip, or `tree`, a folder beside the data.
"""

import argparse
import json
import re
import shutil
import zipfile
from itertools import groupby
from pathlib import Path

from tests.support.corpus import wheel
from tests.support.desk import Desk, eventually
from tests.support.servers import NO_SERVERS

HIT = re.compile(r"^([^\s#:]+)(?:#|:\d)", re.MULTILINE)


def project_of(report):
    return report.get("wheel") or report["tree"]


def place_of_fix(agent, report):
    """Among the files of the first page, from 1. None if it is not there."""
    answer = agent.call("search", pattern=report["query"][:20_000], mode="ranked")
    assert "incomplete:" not in answer, answer
    files = list(dict.fromkeys(HIT.findall(answer)))
    return files.index(report["file"]) + 1 if report["file"] in files else None


def places_in(reports, folder):
    """For the reports of one project."""
    with Desk() as desk:
        desk.configure(NO_SERVERS | {"server.index": "always"})
        if "wheel" in reports[0]:
            with zipfile.ZipFile(wheel(reports[0]["wheel"])) as archive:
                archive.extractall(desk.root)
        else:
            shutil.copytree(folder / reports[0]["tree"], desk.root, dirs_exist_ok=True)
        agent = desk.agent()
        agent.call("search", pattern="anything")
        eventually(lambda: desk.status()["index"].endswith(" files"), 600)
        return {report["number"]: place_of_fix(agent, report) for report in reports}


def summary(title, places):
    first = sum(place == 1 for place in places) / len(places)
    five = sum(place is not None and place <= 5 for place in places) / len(places)
    return f"{title} ({len(places)}): first {first:.1%}, in the first five {five:.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    reports = [json.loads(line) | {"number": n} for n, line in enumerate(data.read_text("utf-8").splitlines())]
    found = {}
    for _, group in groupby(sorted(reports, key=project_of), project_of):
        found |= places_in(list(group), data.parent)
    places = [found[number] for number in sorted(found)]
    print(summary("All reports", places))
    if len(places) > 1:
        print(summary("Odd lines", places[::2]), summary("Even lines", places[1::2]), sep="\n")


if __name__ == "__main__":
    main()
