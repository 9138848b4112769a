"""How often ranked search finds the file that a bug's fix changed: `python -m benchmarks.locate REPORTS.jsonl`.

Each line has `query`, `file`, and either `wheel`, a requirement for pip, or `tree`, a folder beside the data.
The baseline is SQLite's BM25 over whole files. It is given only the files with the extension of a fixed one.
"""

import argparse
import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from itertools import groupby
from pathlib import Path

from tests.support.corpus import wheel
from tests.support.desk import Desk
from tests.support.servers import NO_SERVERS

HIT = re.compile(r"^([^\s#:]+)(?:#|:\d)", re.MULTILINE)


def project_of(report):
    return report.get("wheel") or report["tree"]


def place_of_fix(agent, report):
    """Among the files of the first page, from 1. None if it is not there."""
    answer = agent.call("search", pattern=report["query"][:20_000], mode="ranked")
    assert "incomplete:" not in answer, answer
    return place_among(list(dict.fromkeys(HIT.findall(answer))), report)


def place_among(files, report):
    return files.index(report["file"]) + 1 if report["file"] in files else None


def places_by_bm25(reports, root):
    extensions = {Path(report["file"]).suffix for report in reports}
    paths = sorted(path for path in root.rglob("*") if path.suffix in extensions and path.is_file())
    rows = ((path.relative_to(root).as_posix(), path.read_text("utf-8", "replace")) for path in paths)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE files USING fts5 (name, text, tokenize=porter)")
        database.executemany("INSERT INTO files VALUES (?, ?)", rows)
        for report in reports:
            words = " OR ".join(f'"{word}"' for word in sorted(set(re.findall(r"\w+", report["query"].lower()))))
            found = database.execute("SELECT name FROM files(?) ORDER BY rank LIMIT 5", (words,))
            yield place_among([name for (name,) in found], report)


def places_in(reports, folder):
    """For the reports of one project: the place by ranked search, and by the baseline."""
    with Desk() as desk:
        desk.configure(NO_SERVERS | {"server.index": "always"})
        if "wheel" in reports[0]:
            with zipfile.ZipFile(wheel(reports[0]["wheel"])) as archive:
                archive.extractall(desk.root)
        else:
            shutil.copytree(folder / reports[0]["tree"], desk.root, dirs_exist_ok=True)
        agent = desk.agent()
        agent.call("search", pattern="anything")
        desk.wait_for_index(600)
        baseline = zip(reports, places_by_bm25(reports, desk.root), strict=True)
        return {report["number"]: (place_of_fix(agent, report), place) for report, place in baseline}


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
    places, baseline = zip(*(found[number] for number in sorted(found)), strict=True)
    print(summary("All reports", places))
    if len(places) > 1:
        print(summary("Odd lines", places[::2]), summary("Even lines", places[1::2]), sep="\n")
    print(summary("All reports by plain BM25", baseline))


if __name__ == "__main__":
    main()
