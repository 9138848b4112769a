"""A warm ranked search beside one bare ripgrep over the same tree. A file changes before each call."""

import itertools

from benchmarks.measuring import at_most
from benchmarks.suites.search import Trial
from tests.support.corpus import unpack_django, unpack_home_assistant
from tests.support.desk import Desk
from tests.support.servers import NO_SERVERS

QUESTIONS = (
    "where is the session cookie set?",
    "how are failed connections retried",
    "parse a duration from a string",
    "which permissions does a user have",
)
REPORT = """Time zone is lost when a stored value is loaded again after a restart
I save a value with an aware datetime and restart the server. When the record is read back from storage, the offset is
gone, and comparing it with the current time fails. It used to work before the upgrade, and the configuration has not
changed. The template that renders the date shows the wrong hour too, but only for users whose language is not English.
Traceback (most recent call last):
  File "/srv/app/jobs.py", line 41, in expire_records
    if record.expires < now():
TypeError: can't compare offset-naive and offset-aware datetimes
I would expect the serializer to keep the offset, or the parser to apply the default time zone.
"""
PROJECTS = {
    "Django": (unpack_django, "django/shortcuts.py"),
    "Home Assistant": (unpack_home_assistant, "homeassistant/components/sun/entity.py"),
}


def measure():
    for name, (unpack, changed) in PROJECTS.items():
        with Desk() as desk:
            desk.configure(NO_SERVERS)
            unpack(desk.root)
            trial = Trial(desk, changed)
            trial.await_index()
            for title, patterns in (("a question", QUESTIONS), ("a bug report", [REPORT])):
                calls = itertools.cycle(trial.asking(r"\d+ ranked hits", pattern=p, mode="ranked") for p in patterns)
                times = trial.beside(lambda calls=calls: next(calls)(), "-nF", "timezone")
                yield at_most(f"`search mode=ranked` for {title}, on {name}", *times, 1)
