from tests.vcs.conftest import SHOP


def test_changed_symbols_and_errors(repo):
    repo.git("switch", "-qc", "work")
    shop = SHOP.replace("        return amount\n", "").replace(
        "def receipt(till):\n    return str(till.total([1]))", ""
    )
    repo.write({"shop.py": shop + "class Drawer:\n    def count(self):\n        return coins\n"})
    repo.commit("Add a drawer\n\nThe till needs one.")
    repo.git("mv", "shop.py", "store.py")
    answer = repo.client.call("changes")
    assert "Add a drawer\n    The till needs one." in answer
    assert "  store.py: Till.total (changed), Drawer (added), receipt (removed)\n" in answer
    assert "1 error in the changed files (1 checked); 1 on changed lines:\n  store.py:12 error:" in answer


def test_symbols_are_told_apart_by_their_class_and_never_read_from_prose(repo):
    prose = '    """A\n    class attribute\n    function that (\n    """\n'
    keep, run = "    def keep(self): ...\n", "    def run(self): ...\n"
    repo.write({"a.py": f"def f():\n{prose}    return g()\nclass A:\n{run}{keep}class B:\n    x = 1\n"})
    repo.commit()
    repo.write({"a.py": f"def f():\n    return 1\ndef g(): ...\nclass A:\n{keep}class B:\n    x = 1\n{run}"})
    assert "  a.py: f (changed), g (added), B.run (added), A.run (removed)\n" in repo.client.call("changes")


def test_changed_symbols_in_a_language_with_no_server(repo):
    repo.write({"pot.rb": "class Pot\n  def pour = 1\n  def fill = 1\nend\n"})
    repo.commit()
    repo.write({"pot.rb": "class Pot\n  def pour = 2\n  def brew = 1\nend\n"})
    assert "  pot.rb: Pot.pour (changed), Pot.brew (added), Pot.fill (removed)\n" in repo.client.call("changes")


def test_paths_narrow_every_part(repo):
    repo.git("switch", "-qc", "work")
    repo.write({"a.py": "a = 2\n"})
    repo.commit("Change a")
    repo.write({"docs/x.txt": "x\n"})
    repo.commit("Add docs")
    repo.write({"docs/y.txt": "y\n", "b.py": "b = 1\n"})
    answer = repo.client.call("changes", paths=["docs"])
    assert "Add docs" in answer and "+y" in answer and ".py" not in answer and "Change a" not in answer


def test_the_base_is_the_side_of_the_default_branch_that_was_left_last(repo):
    repo.git("switch", "-qc", "work")
    repo.write({"theirs.txt": "pulled\n"})
    repo.commit("Merged upstream")
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.write({"a.py": "a = 2\n"})
    repo.commit("Mine")
    answer = repo.client.call("changes")
    assert "base origin/main" in answer and "1 commit:" in answer and "theirs.txt" not in answer
    repo.git("switch", "-qC", "main")
    assert "1 commit:" in repo.client.call("changes")


def test_the_default_branch_is_the_one_that_the_remote_names(repo):
    repo.git("branch", "-m", "main", "work")
    assert "no default branch" in repo.client.call("changes")
    repo.git("update-ref", "refs/remotes/origin/release/2", "HEAD")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release/2")
    assert "base origin/release/2" in repo.client.call("changes")


def test_all_of_django_stays_within_budget(django):
    agent = django.agent()
    django.git(
        "branch",
        "empty",
        django.git(
            "commit-tree", "-m", "Nothing", django.git("hash-object", "-wt", "tree", "/dev/null").strip()
        ).strip(),
    )
    shown = agent.call("git", op="show")
    assert len(shown) <= 30_000 and "changed: 3660 files" in shown and "diffs left out to fit" in shown
    total = int(shown.rsplit(" of ", 1)[1].split(";")[0])
    assert "django/views/templates/technical_500.txt" in agent.call("git", op="show", offset=total - 500)
    assert "no commit in common" in agent.refusal("changes", base="empty")
    django.git("checkout", "-q", "--orphan", "again")
    changes = agent.call("changes")
    assert len(changes) <= 30_000 and "staged: 3660 files" in changes and "errors: not checked" in changes
