"""The main tools on ten copies of Django in one repository, beside the same calls on one copy.

The copies import the first one, so a symbol has ten times the uses. An unrelated file changes before each call.
After the cold start, both indexes are built.
"""

import itertools
import re
import statistics
import time

from benchmarks.measuring import at_most, changer, django, rss, seconds

COPIES = 10
SAME, TENFOLD = 2, 12  # the limits for a job that stays the same, and for one that grows with the tree
HTTP, QUERY, CHANGED = "django/utils/http.py", "django/db/models/query.py", "django/shortcuts.py"
SIGNATURES = ("def escape_leading_slashes(url):", "def escape_leading_slashes(url, strict):")
SMALL = {"target": f"{HTTP}#escape_leading_slashes"}
# The tool, its arguments, the start of its answer on one copy and on ten, and the limit.
CALLS = {
    "`read` of a method": ("read", {"targets": [f"{QUERY}#QuerySet.filter"]}, QUERY, QUERY, SAME),
    "`read` of one line": ("read", {"targets": ["django/__init__.py:1"]}, "django/", "django/", SAME),
    "`inspect`": ("inspect", SMALL, ".*http.py:306", ".*http.py:306", SAME),
    "`diagnostics` of one file": ("diagnostics", {"paths": [QUERY]}, ".*1 file", ".*1 file", SAME),
    "`usages escape_leading_slashes`": ("usages", SMALL, "5 confirmed", "41 confirmed", TENFOLD),
    "`usages cached_property`": (
        "usages",
        {"target": "django.utils.functional.cached_property"},
        "356 confirmed",
        "3551 confirmed",
        TENFOLD,
    ),
    "`search` for rare text": ("search", {"pattern": "escape_leading_slashes"}, "5 ", "50 ", TENFOLD),
    "`search` for common text": ("search", {"pattern": "import"}, r"\d{4} ", r"\d{5} ", TENFOLD),
    "`search` for files": ("search", {"pattern": "**/query.py", "mode": "files"}, "2 files", "20 files", TENFOLD),
    "`search` for a symbol": ("search", {"pattern": "slugify", "mode": "symbol"}, r"\d ", r"\d0 ", TENFOLD),
    "`git` status": ("git", {"op": "status"}, f"(?s:.*){CHANGED}", f"(?s:.*){CHANGED}", TENFOLD),
    "`diagnostics` of the project": ("diagnostics", {}, r".*\b8\d\d files", r".*\b8\d\d\d files", TENFOLD),
}


class Repository:
    def __init__(self, desk, large):
        self.desk, self._large = desk, large
        self._change, self._turns = changer(desk.root / CHANGED), itertools.cycle([SIGNATURES, SIGNATURES[::-1]])
        time.sleep(1)
        desk.git("status")  # so that git need not read files that are as new as the index

    def start(self):
        self.desk.run("stop")
        started = time.perf_counter()
        self._agent = self.desk.agent("--allow", "edit")
        self.ask("`usages escape_leading_slashes`")
        return time.perf_counter() - started

    def ask(self, title):
        tool, arguments, *expected, _ = CALLS[title]
        return self._timed(expected[self._large], tool, arguments)

    def edit(self):
        old, new = next(self._turns)
        expected = rf"(?s:.*)\b{20 if self._large else 2} (new errors|errors fixed)"
        return self._timed(expected, "edit", {"edits": [{"target": HTTP, "old": old, "new": new}]})

    def _timed(self, expected, tool, arguments):
        def call():
            answer = self._agent.call(tool, **arguments)
            assert re.search(f"^{expected}", answer, re.MULTILINE), answer[:1000]

        self._change()
        return seconds(call)


def measure():
    with django(COPIES) as large, django() as small:
        both = Repository(large, True), Repository(small, False)

        def compare(title, action, limit, rounds):
            samples = [[action(repository) for repository in both] for _ in range(rounds + 1)][1:]
            return at_most(title, *map(statistics.median, zip(*samples, strict=True)), limit)

        yield compare("Cold start to the first right `usages`", Repository.start, TENFOLD, 3)
        for repository in both:
            repository.desk.wait_for_index(600)
        for title, (*_, limit) in CALLS.items():
            yield compare(
                title, lambda repository, title=title: repository.ask(title), limit, 30 if limit == SAME else 5
            )
        yield compare("One-line `edit`, with its check", Repository.edit, TENFOLD, 3)
        sizes = (rss(desk.records()[0]["pid"]) for desk in (large, small))
        yield at_most("Server, without language servers (RSS)", *sizes, TENFOLD, lambda size: f"{size / 1e6:.0f} MB")
