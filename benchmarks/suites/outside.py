"""Notes beside ripgrep, and what a huge download or a huge table adds to the server."""

import contextlib
import itertools
import random
import sqlite3
import string
import subprocess
import threading
from pathlib import Path

import psutil

from benchmarks.measuring import Figure, at_most, medians, megabytes, ms, seconds
from tests.sources.hosts import Host, Reply
from tests.sources.postgres import postgres
from tests.support.desk import Desk

NOTES = 10_000
ROWS = 10_000_000


def measure():
    yield from _notes()
    yield from _fetch()
    yield from _sql()


def _notes():
    with Desk() as desk:
        words = _write_notes(vault := desk.base / "vault")
        desk.configure({"notes.vaults": {"all": str(vault)}})
        agent = desk.agent()
        agent.tools()
        first = seconds(lambda: agent.call("notes", op="tags"))
        yield Figure(f"First `notes` call, which indexes {NOTES:,} notes", ms(first), "", "", "", True)
        for kind, word in (("a rare", words[5000]), ("a common", words[100]), ("the commonest", words[0])):

            def ours(word=word):
                return int(agent.call("notes", op="search", query=word).split()[0])

            def ripgrep(word=word):
                done = subprocess.run(["rg", "-liw", word, vault], env=desk.env, capture_output=True, check=True)
                return done.stdout.count(b"\n")

            total = ours()
            assert total >= ripgrep()  # ours also finds other forms of a word
            yield at_most(f"Warm search for {kind} word ({total:,} notes) / `rg -liw`", *medians(ours, ripgrep), 0.33)


def _write_notes(folder):
    """About 2 KB each, in words whose frequencies follow Zipf's law. Returns the words, commonest first."""
    dice = random.Random(1)
    words = ["".join(dice.choices(string.ascii_lowercase, k=dice.randint(4, 9))) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(NOTES):
        parts = [f"---\ntags: [topic{number % 50}]\n---\n# Note {number}\n"]
        for _ in range(4):
            heading, *text = dice.choices(words, cum_weights=weights, k=65)
            parts.append(f"## {heading}\n\n{' '.join(text)} [[Note {dice.randrange(NOTES)}]]\n")
        (path := Path(folder, f"area{number % 100}", f"Note {number}.md")).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(parts))
    return words


def _fetch():
    lines = {"text/plain": "a line of a log, with ✓ and 🦉\n", "text/html": "<p>A <a href=/a>link</a> and words</p>\n"}
    for kind, line in lines.items():
        with Desk() as desk, Host() as host:
            desk.configure({"fetch.hosts": {host.name: {"private": True}}})
            chunk = line.encode() * 2000
            url = host.serve(Reply(itertools.repeat(chunk, 100_000_000 // len(chunk) + 1), kind))
            yield _growth(f"`fetch` of 100 MB of {kind}", desk, "cut short", "fetch", url=url)


def _sql():
    with Desk() as desk, postgres() as server:
        with contextlib.closing(sqlite3.connect(desk.root / "big.db")) as connection:
            numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {ROWS})"
            connection.execute(f"CREATE TABLE big AS {numbers} SELECT i, 'row ' || i AS name FROM n")
        server.run(
            f"CREATE UNLOGGED TABLE big AS SELECT i, 'row ' || i AS name FROM generate_series(1, {ROWS}) i; "
            "CREATE ROLE reader LOGIN PASSWORD 'throwaway'; GRANT SELECT ON big TO reader"
        )
        databases = {"SQLite": "sqlite:///big.db", "PostgreSQL": server.url("reader", "throwaway")}
        desk.configure({"sql.databases": databases})
        for name in databases:
            title = f"`SELECT *` over {ROWS:,} rows of {name}"
            yield _growth(title, desk, "cut short", "sql", database=name, query="SELECT * FROM big")


def _growth(title, desk, expected, tool, **arguments):
    """The server's peak RSS during a first call, imports included, over its RSS before."""
    agent = desk.agent("--allow", "fetch")
    agent.call("read", targets=["."])
    server = psutil.Process(desk.records()[0]["pid"])
    samples, done = [server.memory_info().rss], threading.Event()

    def watch():
        while not done.wait(0.001):
            samples.append(server.memory_info().rss)

    (watcher := threading.Thread(target=watch)).start()
    try:
        assert expected in agent.call(tool, **arguments)
    finally:
        done.set()
        watcher.join()
    return megabytes(f"{title}: added to the server (peak RSS)", max(samples) - samples[0], 50)
