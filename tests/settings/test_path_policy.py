import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.settings.globs import Globs
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config, Root

NAMES = ["..", ".", "src", "yard", "yard2", "alias", "out", "in", "peek", ".env", ".ENV", "vault", "a.py", ".git"]


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    base = tmp_path_factory.mktemp("policy").resolve()
    for folder in ("yard/src", "yard/vault", "yard2", "home"):
        (base / folder).mkdir(parents=True)
    for link, target in {"alias": "yard", "yard/out": "../yard2", "yard/in": "vault", "yard/peek": ".env"}.items():
        (base / link).symlink_to(target)
    (base / "home/settings.json").write_text('{"mcp.deniedPaths": ["vault"]}')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DESKMATE_HOME", str(base / "home"))
        root = Root(str(base / "yard"))
        return root.path, PathPolicy(root, Config(root))


@given(st.lists(st.sampled_from(NAMES), min_size=1, max_size=6), st.sampled_from(["", "../alias/", "../yard/"]))
def test_a_readable_path_is_inside_the_root_and_not_denied(yard, names, start):
    root, policy = yard
    path = start + "/".join(names)
    if policy.can_read(path):
        parts = os.path.relpath(policy.readable(path), root).lower().split("/")
        assert parts[0] not in ("..", "vault") and not {".env", ".git"} & set(parts)
    else:
        assert set(names) - {".", "src", "a.py"}


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("secrets/**", "/w/secrets/a/b", True),
        ("secrets/", "/w/lib/secrets/a", False),
        ("**/secrets", "/w/lib/Secrets/a", True),
        ("**/secrets/*.txt", "/elsewhere/secrets/a.txt", True),
        ("**/w/**", "/w/a", False),
        ("*.pem", "/w/a.pem", True),
        ("lib/**/*.{key,crt}", "/w/lib/x/y/a.crt", True),
        ("/etc", "/etc/passwd", True),
        ("/**", "/etc/passwd", True),
        ("**", "/w/.hidden", True),
    ],
)
def test_globs_that_deny(pattern, path, expected):
    assert Globs([pattern], Root("/w"), wide=True).match(path) == expected
