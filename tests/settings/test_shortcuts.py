"""The quick ways to judge a path agree with the plain ones."""

import itertools
import os

from hypothesis import given, settings
from hypothesis import strategies as st
from wcmatch import glob

from deskmate.settings.glob_syntax import FLAGS
from deskmate.settings.globs import FileFilter
from deskmate.system.paths import resolved


def test_links_are_resolved_as_by_the_library_and_never_from_memory(tmp_path):
    top = tmp_path.resolve()
    (top / "a/a").mkdir(parents=True)
    os.mkfifo(top / "a/pipe")
    for link, target in {"up": "..", "to": "a", "a/to": "missing", "loop": "loop", "a/a/pipe": "../pipe"}.items():
        (top / link).symlink_to(target)
    names = ["a", "up", "to", "pipe", "loop", "..", "missing"]
    paths = [os.path.join(top, *parts) for depth in (1, 2, 3) for parts in itertools.product(names, repeat=depth)]
    assert list(map(resolved, paths)) == list(map(os.path.realpath, paths))

    (top / "a").rename(top / "b")
    (top / "a").symlink_to("b")
    assert resolved(f"{top}/a/pipe") == f"{top}/b/pipe"


PIECES = ["a", "B", "a", ".", "/", "*", "**/", "/**", "?", "[ab]", "[!a]", "{a,b/a}", "{,a}", "\\a", "[", "}"]
NAMES = ["/".join(parts) for n in (1, 2, 3) for parts in itertools.product(["a", "B", "aB", ".a", "a.a"], repeat=n)]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join))
def test_a_name_that_matches_a_glob_has_its_literal_part(pattern):
    chosen = FileFilter(pattern)
    matching = list(filter(chosen.match, NAMES))
    assert all(chosen.name_part.lower() in name.lower() for name in matching)
    if "/" not in pattern and pattern != ".":
        assert matching == glob.globfilter(NAMES, [f"**/{pattern}", f"**/{pattern}/**"], flags=FLAGS | glob.CASE)
