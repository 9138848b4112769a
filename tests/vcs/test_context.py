import json


def rule(when, *include):
    return {"when": when, "include": [{"tool": tool, "arguments": arguments} for tool, arguments in include]}


def test_a_target_brings_outline_diagnostics_and_git_state(repo):
    repo.write({"shop.py": "def total():\n    return missing\n", "build/out.txt": "x\n"})
    answer = repo.client.call("context", target="shop.py")
    assert "branch: main" in answer and "outline:\n  1-2 def total()\ndiagnostics: 1\n  2: error" in answer
    assert "git: modified (unstaged)\nrecent commits:\n" in answer and "Open the shop" in answer
    assert "git: unchanged" in repo.client.call("context", target="notes.txt")
    assert "git: not tracked" in repo.client.call("context", target="build/out.txt")


def test_rules_of_the_user_and_of_the_repository_add_answers(repo):
    repo.configure({"context.rules": [rule("*.py", ("read", {"targets": ["${dir}/test_${stem}.py"]}))]})
    own = [rule("pkg/**", ("read", {"targets": ["notes.txt"]}), ("git", {"op": "nonsense"}))]
    repo.write({".deskmate.json": json.dumps({"context": {"rules": own}}), "pkg/b.py": "", "pkg/test_b.py": "t = 1\n"})
    answer = repo.client.call("context", target="pkg/b.py")
    assert "1\tt = 1" in answer and "2\ttwo" in answer and "failed: bad arguments" in answer
    assert "2\ttwo" not in repo.client.call("context", target="a.py")
    assert "context.rules" not in repo.client.call("context", target="notes.txt")


def test_a_rule_gets_nothing_that_the_client_could_not_ask_for(repo):
    include = [
        ("edit", {"edits": [{"target": "planted.py", "new": "x"}]}),
        ("git_write", {"op": "branch", "name": "planted"}),
        ("context", {"target": "a.py"}),
        ("read", {"targets": [".env"]}),
        ("read", {"targets": ["notes.txt"]}),
    ]
    repo.write({".deskmate.json": json.dumps({"context.rules": [rule("**", *include)]}), ".env": "hunter2\n"})
    answer = repo.client.call("context", target="a.py")
    assert answer.count("skipped") == 3 and "hunter2" not in answer and "2\ttwo" in answer
    assert not (repo.root / "planted.py").exists() and "planted" not in repo.git("branch")
    repo.configure({"mcp.allowedTools": ["context"]})
    assert "2\ttwo" not in repo.client.call("context", target="a.py")
