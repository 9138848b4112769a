import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.agent import RpcError

PYTHON = """\
Traceback (most recent call last):
  File "/usr/lib/python3.12/site-packages/other/a.py", line 1, in main
    run()
  File "/srv/release-7/shop.py", line 11, in receipt
    return str(till.total([1]))
           ^^^^^^^^^^^^^^^^^^^
  File "/srv/release-7/shop.py", line 5, in total
    amount = sum(prices)
TypeError: unsupported operand
"""
NUMBERED = "".join(f"// line {number}, in pour\n" for number in range(1, 60))
TRACES = {
    "Node": (
        "src/my app/tea.js",
        "Error: no\n    at Pot.pour (/app/src/my app/tea.js:30:7)\n    at node:internal/x:1:1",
    ),
    "Node module": ("src/my app/tea.mjs", "Error: no\n    at async file:///app/src/my%20app/tea.mjs:30:7"),
    "Node on Windows": ("src/tea.js", "Error: no\r\n    at pour (C:\\Users\\ci\\app\\src\\tea.js:30:7)\r\n"),
    "webpack": ("src/tea.js", "Error: no\n    at pour (webpack://site/./src/tea.js?1a2b:30:7)"),
    "Go": ("cmd/tea.go", "goroutine 1 [running]:\nmain.(*Pot).pour(0xc00001)\n\t/home/ci/go/src/x/cmd/tea.go:30 +0x1d"),
    "go test": ("pot/tea_test.go", "--- FAIL: TestPour\n    pot/tea_test.go:30: got 1"),
    "Rust": ("crates/pot/src/tea.rs", "thread 'main' panicked at src/tea.rs:30:5:\nindex out of bounds"),
    "Rust backtrace": ("src/tea.rs", "   3: pot::tea::pour\n             at ./src/tea.rs:30:5"),
    "pytest": ("tests/tea.py", "\x1b[31mtests/tea.py\x1b[0m:30: in pour\n    assert 0"),
    "Python on Windows": ("pot/tea.py", '  File "D:\\work\\pot\\tea.py", line 30, in pour'),
}
REAL = {
    "Python": (["shop.py:5", "shop.py:11"], PYTHON),
    "Node": (
        ["lib/index.js:1", "lib/index.js:2", "index.js:1"],
        """\
/app/lib/index.js:1
TypeError: Cannot read properties of null (reading 'x')
    at /app/lib/index.js:1:47
    at Array.map (<anonymous>)
    at new Pot (/app/lib/index.js:1:32)
    at pour (/app/lib/index.js:2:50)
    at async /app/index.js:1:12
""",
    ),
    "Rust": (
        ["src/pot.rs:4", "src/main.rs:4"],
        """\
thread 'main' (14568) panicked at src/pot.rs:4:18:
index out of bounds: the len is 1 but the index is 1
stack backtrace:
  20:     0x55b7bbaf44ea - main::pot::Pot<T>::pour::h87d9035ad277939e
                               at /app/src/pot.rs:4:18
  21:     0x55b7bbaf4686 - main::main::{{closure}}::hc8775f66864993f0
                               at /app/src/main.rs:4:29
""",
    ),
    "Go": (
        ["pot/pot.go:4", "main.go:5"],
        """\
goroutine 1 [running]:
panic({0x4a1b20, 0xc000012345})
\t/opt/tools/x64/src/runtime/panic.go:7 +0x132
example.com/tea/pot.(*Pot[...]).Pour(...)
\t/app/pot/pot.go:4
main.main()
\t/app/main.go:5 +0xb
exit status 2
""",
    ),
}


def prompt(agent, name, **arguments):
    (message,) = agent.request("prompts/get", name=name, arguments=arguments)["messages"]
    return message["content"]["text"]


def completions(agent, argument, value):
    ref = {"type": "ref/prompt", "name": "describe_pr"}
    return agent.request("completion/complete", ref=ref, argument={"name": argument, "value": value})["completion"][
        "values"
    ]


def offered(agent):
    return [entry["name"] for entry in agent.request("prompts/list")["prompts"]]


def test_the_branch_prompts_carry_its_changes(repo):
    assert {"prompts", "completions"} <= repo.client.welcome["capabilities"].keys()
    assert offered(repo.client) == ["describe_pr", "review_changes", "diagnose"]
    repo.git("switch", "-qc", "work")
    repo.write({"notes.txt": "```\nfenced\n"})
    repo.commit("Fence the notes")
    assert "Fence the notes" in prompt(repo.client, "describe_pr")
    review = prompt(repo.client, "review_changes", base="main", focus="fences")
    assert "attention to: fences" in review and review.endswith("+fenced\n````")
    for name, arguments in [
        ("describe_pr", {"base": "nope"}),
        ("describe_pr", {"x": "1"}),
        ("diagnose", {}),
        ("x", {}),
    ]:
        with pytest.raises(RpcError) as caught:
            prompt(repo.client, name, **arguments)
        assert caught.value.code == -32602


def test_completion(repo):
    repo.git("branch", "domain")
    repo.write({"src/pot/tea.py": "", "src/.env": ""})
    assert completions(repo.client, "base", "ma") == ["main", "domain"]
    assert completions(repo.client, "path", "s") == ["shop.py", "src/"]
    assert completions(repo.client, "path", "src/") == ["src/pot/"]


def test_a_python_trace_from_another_machine(repo):
    text = prompt(repo.client, "diagnose", trace=PYTHON)
    assert "frame shop.py:3 in total; the trace has it at line 5\nshop.py:2-4 " in text
    assert text.index("frame shop.py:3") < text.index("frame shop.py:11 in receipt")
    assert "1 frame not in the workspace" in text and "frame a.py" not in text
    assert "0 errors, 0 warnings; 1 file checked" in text and "Open the shop" in text


@pytest.mark.parametrize("kind", TRACES)
def test_traces_of_other_kinds(repo, kind):
    name, trace = TRACES[kind]
    repo.configure({"mcp.allowedTools": ["read"]})
    repo.write({name: NUMBERED, f"decoy/{name.rpartition('/')[2]}": "other\n"})
    text = prompt(repo.client, "diagnose", trace=trace)
    assert f"frame {name}:30" in text and "30\t// line 30" in text and "decoy" not in text


@pytest.mark.parametrize("kind", REAL)
def test_every_frame_is_found_however_the_trace_was_pasted(repo, kind):
    places, trace = REAL[kind]
    repo.configure({"mcp.allowedTools": ["read"]})
    repo.write(dict.fromkeys(("panic.go", *(place.partition(":")[0] for place in places)), NUMBERED))
    for pasted in (trace, trace.replace("\n", " "), json.dumps({"error": trace}), trace.replace("\n", "\nweb-1  | ")):
        assert re.findall(r"^frame ([^\s;]+)", prompt(repo.client, "diagnose", trace=pasted), re.MULTILINE) == places


def test_a_frame_is_never_guessed(repo):
    repo.write({"one/util.py": "x = 1\n", "two/util.py": "x = 1\n", "deep/views.py": "y = 1\n", ".env.py": "hunter2\n"})
    trace = (
        'File "/app/util.py", line 1, in f\n  x = 1\nFile "/other/views.py", line 1, in g\nFile "/app/.env.py", line 1'
    )
    text = prompt(
        repo.client, "diagnose", trace=trace + f'\nFile "{repo.home}/.gitconfig", line 1\nFile "a.py", line 9'
    )
    assert "could be any of one/util.py, two/util.py" in text and "3 frames not in the workspace" in text
    assert "so the trace is of another version" in text and "hunter2" not in text and "[user]" not in text


def test_prompts_give_no_more_than_the_clients_tools(repo):
    repo.configure({"mcp.allowedTools": ["read"]})
    assert offered(repo.client) == ["diagnose"]
    text = prompt(repo.client, "diagnose", trace=PYTHON)
    assert "frame shop.py:3" in text and "Open the shop" not in text and "checked" not in text
    repo.configure({"mcp.allowedTools": ["changes"]})
    assert completions(repo.client, "base", "") == completions(repo.client, "path", "") == []
    with pytest.raises(RpcError, match="needs the tool read"):
        prompt(repo.client, "diagnose", trace=PYTHON)


def test_a_ticket_is_fetched_only_for_a_client_that_may_fetch(repo):
    requests = []

    class Tracker(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"summary": "Till jams", "description": PYTHON}).encode())

    with HTTPServer(("127.0.0.1", 0), Tracker) as tracker:
        threading.Thread(target=tracker.serve_forever, daemon=True).start()
        host = f"127.0.0.1:{tracker.server_port}"
        repo.configure({"fetch.hosts": {host: {"private": True}}})
        assert "--allow fetch" in prompt(repo.client, "diagnose", ticket=f"http://{host}/T-7") and not requests
        text = prompt(repo.agent("--allow", "fetch"), "diagnose", ticket=f"http://{host}/T-7")
        tracker.shutdown()
    assert "Till jams" in text and "frame shop.py:3 in total" in text and requests == ["/T-7"]
