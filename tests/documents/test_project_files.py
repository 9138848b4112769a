"""One definition of the project's files, for search, usages, rename and the check."""

import os
import subprocess

import pytest

from tests.support.programs import need

CALL = "from shop import total\ntotal(1)\n"
SHOP = "def total(a):\n    return a\n"
HIDDEN = ["pkg/build/steps.py", "scratch/try.py", "pkg/venv/make.py", "pkg/wip_local.py", "odd [1] é$/dist/x.py"]


def listed(agent):
    return set(agent.call("search", pattern="*.py", mode="files").splitlines()[1:])


def test_a_tracked_file_is_seen_whatever_the_ignore_files_say(desk):
    desk.write({"shop.py": SHOP} | dict.fromkeys(HIDDEN, CALL))
    desk.commit()
    desk.write(
        {".gitignore": "build/\ndist/\n", "pkg/.ignore": "*_local.py\n", "../home/.config/git/ignore": "scratch/\n"}
    )
    artifacts = ["pkg/build/lib/copy.py", "build/lib/copy.py", "odd [1] é$/build/copy.py"]
    desk.write(dict.fromkeys(artifacts, CALL))
    agent = desk.agent("--allow", "edit")

    assert listed(agent) == {"shop.py", *HIDDEN}
    assert agent.call("search", pattern="total(1)").startswith("5 matching lines in 5 files")
    assert agent.call("usages", target="shop.total").startswith("11 confirmed, 0 unconfirmed")
    assert "5 new errors" in agent.call("edit", edits=[{"target": "shop.py", "old": "(a)", "new": "(a, b)"}])
    assert agent.call("diagnostics").startswith("5 errors, 0 warnings; 6 files checked")
    agent.call("refactor", target="shop.total", rename="amount")
    assert [name for name in HIDDEN + artifacts if "total" in (desk.root / name).read_text()] == artifacts


def test_a_file_joins_and_leaves_the_project_with_no_change_to_it(desk):
    desk.write({"shop.py": SHOP, ".gitignore": "build/\n"})
    desk.commit()
    desk.write(dict.fromkeys(["build/deep/steps.py", "notes/try.py"], "from shop import total\ntotal()\n"))
    agent = desk.agent()

    def expect(*names):
        assert listed(agent) == {"shop.py", *names}
        assert agent.call("search", pattern="total()").startswith(f"{len(names)} matching line")
        assert agent.call("diagnostics").startswith(f"{len(names)} error")

    expect("notes/try.py")
    desk.git("add", "-f", "build/deep/steps.py")
    expect("notes/try.py", "build/deep/steps.py")
    desk.write({"../home/mine": "notes/\n"})
    desk.git("config", "--global", "core.excludesFile", "~/mine")
    expect("build/deep/steps.py")
    desk.git("rm", "-q", "--cached", "build/deep/steps.py")
    expect()
    desk.write({"../home/mine": ""})
    expect("notes/try.py")


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_the_files_that_a_sparse_checkout_lacks_are_counted(desk, index):
    desk.write({"shop.py": SHOP, "near/use.py": CALL, "far/one.py": CALL, "far/deep/two.py": CALL, "far/a.txt": ""})
    desk.commit()
    agent = desk.agent("--allow", "edit")
    assert "not covered" not in agent.call("search", pattern="total")
    desk.git("sparse-checkout", "set", "--cone", index, "near")

    assert "3 files not covered (far/a.txt, far/deep/two.py, far/one.py)" in agent.call("search", pattern="total")
    assert "not covered" not in agent.call("search", pattern="total", glob="near/**")
    assert "2 files not covered" in agent.call("diagnostics")
    assert "2 files not covered" in agent.call(
        "edit", edits=[{"target": "shop.py", "old": "return a", "new": "return"}]
    )
    assert "sparse checkout" in agent.call("usages", target="shop.total")
    assert "sparse checkout" in agent.refusal("edit", edits=[{"target": "far/one.py", "new": ""}])
    assert "sparse checkout" in agent.refusal("refactor", target="near/use.py", move_to="far/one.py")
    assert not (desk.root / "far").exists()

    desk.git("sparse-checkout", "disable")
    assert "not covered" not in agent.call("search", pattern="total")


def test_what_cannot_be_read_is_counted(desk):
    desk.write({"shop.py": SHOP, "locked.py": CALL, "vault/use.py": CALL})
    (desk.root / "locked.py").chmod(0)
    (desk.root / "vault").chmod(0)
    unprivileged = [need("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
    subprocess.run([*unprivileged, "deskmate", "start"], cwd=desk.root, env=desk.env, check=True)
    agent = desk.agent()
    answer = agent.call("search", pattern="total")
    assert "1 file not covered (locked.py)" in answer and "1 folder not covered (vault)" in answer

    (desk.root / "locked.py").chmod(0o644)
    (desk.root / "vault").chmod(0o755)
    answer = agent.call("search", pattern="total")
    assert answer.startswith("5 matching lines in 3 files") and "not covered" not in answer
