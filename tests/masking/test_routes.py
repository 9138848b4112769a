"""Credentials, made up for each run, on every route out."""

import json
import random
import re
import shutil
import string
from urllib.parse import quote, quote_plus

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.compat.client import TOOLS, between, edit, heard
from tests.sources.samples import cell, docx, ipynb, paragraph, pdf, run, workbook
from tests.support.agent import text_of
from tests.support.desk import eventually
from tests.support.gateway import Served
from tests.vcs.test_prompts import prompt


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.choices(alphabet, k=length))


def private_key():
    key, form = rsa.generate_private_key(65537, 2048), serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


TOKEN, KEY, OLD_KEY, UNREAD_KEY = "ghp_" + made_up(36), private_key(), private_key(), private_key()
SOURCE = f'TOKEN: int = "{TOKEN}"\nKEY = """{KEY}"""\nport = 1\n'
BODIES = [TOKEN[4:], *(line for key in (KEY, OLD_KEY, UNREAD_KEY) for line in key.splitlines()[1:-1])]
PIECES = {body[start : start + 8] for body in BODIES for start in range(len(body) - 7)}
SETTINGS = {"mcp.allowedTools": [*TOOLS, "read", "search", "edit", "git", "changes", "diagnostics", "shell"]}


def hidden(answer):
    text = answer if isinstance(answer, str) else json.dumps(answer)
    assert not [piece for piece in PIECES if piece in text], text
    return text


@pytest.fixture(scope="module")
def started(shared_desk):
    shared_desk.configure(SETTINGS | {"shell.sandbox": False})
    return shared_desk.agent("--allow", "edit,shell")


@pytest.fixture
def agent(shared_desk, started):
    shared_desk.write({"conf.py": SOURCE})
    return started


@pytest.mark.parametrize("encode", [quote, quote_plus, lambda key: quote(quote(json.dumps(key), safe=""))])
def test_a_key_that_is_encoded_for_a_url(shared_desk, agent, encode):
    key = private_key()
    shared_desk.write({"link.txt": f"https://example.com/?key={encode(key)}&port=1\n"})
    words = re.findall(r"[A-Za-z0-9]{10,}", key)
    for answer in (agent.call("read", targets=["link.txt"]), agent.call("search", pattern="key=", glob="link.txt")):
        assert "[masked:" in answer and not [word for word in words if word in answer]
    assert "link.txt" not in agent.call("search", pattern=words[3])


def test_secret_files_and_their_backups_are_denied(shared_desk, agent):
    names = "prod.env .env-production .env~ #.env# .history/.env_1 .dev.vars terraform.tfvars config/secrets.yml"
    names += " AuthKey_A.p8 .my.cnf kubeconfig .id_rsa.swp a.pem.bak .history/secrets_20260101120000.yml .netrc.~1~"
    names += " env.local secrets.prod.yml dev.secrets.json .envrc.local kubeconfig-prod .env~1 secrets.yml.dec"
    ordinary = ["secrets.py", "env.d.ts", ".env.example", "example.tfvars", "notes.txt~", "environment.yml"]
    ordinary += ["env.test.ts", "secrets.schema.json", "external-secrets.yaml", "kubeconfig_test.go"]
    shared_desk.write(dict.fromkeys([*names.split(), *ordinary], "PASSWORD=x\n"))
    for name in names.split():
        assert "denied" in agent.refusal("read", targets=[name])
    assert f"in {len(ordinary)} files" in agent.call("search", pattern="PASSWORD=x")


def test_each_kind_of_token_is_masked_and_placeholders_are_not(shared_desk, agent):
    tokens = ["AKIA" + made_up(16, string.ascii_uppercase), "glpat-" + made_up(20), "AIza" + made_up(35)]
    tokens += ["github_pat_" + made_up(82), "sk_live_" + made_up(24), f"sk-ant-api03-{made_up(93)}AA"]
    tokens += ["npm_" + made_up(36), f"SG.{made_up(22)}.{made_up(43)}", "aws_secret_access_key = " + made_up(40)]
    tokens += [f"sk-ant-oat01-{made_up(95)}", "GOCSPX-" + made_up(28), "ya29." + made_up(160), "glft-" + made_up(20)]
    tokens += ["HRKU-AA" + made_up(58), "pscale_tkn_" + made_up(43), f"{made_up(14)}.atlasv1.{made_up(67)}"]
    tokens += [f"{made_up(52)}JQQJ99{made_up(26)}", f"SharedAccessKey={made_up(43)}=", "LTAI" + made_up(20)]
    tokens += [before + "ghp_" + made_up(36) for before in ("\x1b[1;31m", "\x1b[K", r"\u003d", r"\x22")]
    tokens += [f"{made_up(3)}8Q~{made_up(10)}~{made_up(23)}"]
    harmless = ["ghp_" + "x" * 36, "AKIAIOSFODNN7EXAMPLE", "npm_config_registry_address", made_up(64)]
    shared_desk.write({"all.txt": "".join(f"call({text}), url?k={text}&x\n" for text in tokens + harmless)})
    answer = agent.call("read", targets=["all.txt"])
    assert not [token for token in tokens if token[-12:] in answer]
    assert all(answer.count(text) == 2 for text in harmless)
    shared_desk.write({f"one/{number}.txt": token for number, token in enumerate(tokens)})
    guesses = "|".join(token[-12:] for token in tokens)
    assert agent.call("search", pattern=guesses, mode="regex").startswith("0 matching")


def test_reads_of_parts(shared_desk, agent):
    shared_desk.write({"wide.txt": f"{TOKEN} " * 2000, "key.json": json.dumps({"private_key": OLD_KEY})})
    for target in ("conf.py", "conf.py:5-9", "conf.py:27", "conf.py#KEY", "key.json"):
        hidden(agent.call("read", targets=[target]))
    for offset in (0, 50, 65):
        assert "cut short" in hidden(agent.call("read", targets=["wide.txt"], offset=offset))
    hidden(agent.call("read", targets=["conf.py", "key.json"], outline=True))
    assert "[masked" in hidden(agent.call("diagnostics", paths=["conf.py"]))


def test_search_cannot_guess(shared_desk, agent):
    shared_desk.write({"long.txt": f"needle {'.' * 130} {TOKEN} {'.' * 200}\n"})
    hidden(agent.call("search", pattern="needle"))
    hidden(agent.call("search", pattern=".", mode="regex", glob="conf.py"))
    assert "1: TOKEN" in hidden(agent.call("search", pattern=TOKEN, glob="conf.py"))
    for guess in (TOKEN[:12], KEY.splitlines()[5][10:22]):
        assert agent.call("search", pattern=guess).startswith("0 matching")
        assert "is not in" in hidden(agent.refusal("edit", edits=[{"target": "conf.py", "old": guess, "new": ""}]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_search_cannot_guess_in_a_file_too_large_to_load(shared_desk, agent, encoding):
    """The token lies across the end of the first part that is read."""
    filler = "nothing to see here\n" * 450_000
    text = f"{filler[: (1 << 20) - 20]} {TOKEN} needle\n{'é' * 3_000_000}\n{KEY}{filler}needle\n"
    shared_desk.write({"big.log": text.encode(encoding)})
    try:
        for guess in (TOKEN[:12], TOKEN[-12:], KEY.splitlines()[5][10:22]):
            assert agent.call("search", pattern=guess).startswith("0 matching")
        found = hidden(agent.call("search", pattern="needle", glob="*.log"))
        assert re.match(r"2 matching lines in 1 file\nbig.log\n  52428: .*masked.* needle\n", found)
        assert "masked" not in agent.call("search", pattern="needle", glob="*.log", offset=1)
    finally:
        (shared_desk.root / "big.log").unlink()


def test_a_hunk_inside_a_key_that_is_only_in_history(shared_desk, agent):
    lines = OLD_KEY.splitlines(keepends=True)
    heading = f"name = '{'.' * 50} {TOKEN}'\n" + "  filler\n" * 5
    for number, text in enumerate((OLD_KEY, OLD_KEY.replace(lines[12], lines[13]))):
        shared_desk.write({"old.txt": text, "heading.txt": f"{heading}  {number}\n"})
        shared_desk.commit(f"Use {TOKEN}")
    shared_desk.git("rm", "-q", "old.txt")
    assert re.search(r"\n-\+*\[masked", hidden(agent.call("git", op="show")))  # a line may start with a plus
    hidden(agent.call("git", op="log") + agent.call("git", op="blame", target="conf.py:4-6") + agent.call("changes"))


def test_prompts(shared_desk, agent):
    shared_desk.commit()
    shared_desk.write({"conf.py": SOURCE.replace(": int", ": bytes").replace("port = 1", "port = 2")})
    trace = f'  File "conf.py", line 1, in <module>\n  File "conf.py", line 20, in <module>\nValueError: {TOKEN}'
    for text in (prompt(agent, "diagnose", trace=trace), prompt(agent, "review_changes"), prompt(agent, "describe_pr")):
        assert "[masked" in hidden(text)


def test_shell_output(shared_desk, agent):
    shared_desk.write({"unread.txt": UNREAD_KEY})
    for command in ("sed -n 4,9p unread.txt", "cat conf.py", f"for i in $(seq 2000); do printf '{TOKEN} '; done"):
        assert "[masked" in hidden(agent.call("shell", command=command))


def test_coc_tools_resources_events_and_http(shared_desk, agent):
    uri = (shared_desk.root / "conf.py").as_uri()
    hidden(agent.result("document/read", uri=uri, range=between(0, 22, 4, 30)))
    hidden(agent.result("document/read_lines", uri=uri, startLine=4, endLine=8))
    hidden(agent.request("resources/read", uri="coc://documents/" + quote(uri, safe="")))
    assert "cuts through" in text_of(agent.result("document/apply_edits", uri=uri, edits=[edit(" ", 0, 25, 0, 25)]))
    agent.request("coc/subscribe", events=["coc/document_changed"])
    shared_desk.write({"conf.py": SOURCE + "more = 1\n"})
    assert "[masked" in hidden(heard(agent, "coc/document_changed", lambda params: params["uri"] == uri))
    with Served(shared_desk) as gateway:
        assert "[masked" in hidden(gateway.member("script").plain(type="filesystem", uri="conf.py").text)


def test_edits_keep_secrets_and_never_write_a_mask(shared_desk, agent):
    path = shared_desk.root / "conf.py"
    head, *rows = agent.call("read", targets=["conf.py"]).splitlines()
    shown = "".join(row.partition("\t")[2] + "\n" for row in rows)
    change = {"target": "conf.py", "rev": head[-8:], "new": shown.replace("TOKEN: int", "TOKEN")}
    hidden(agent.call("edit", edits=[change]))
    assert path.read_text() == SOURCE.replace("TOKEN: int", "TOKEN")
    mask = re.search(r"\[masked.*?\]", shown)[0]
    for change in (
        {"target": "copy.py", "new": f"A = '{mask}'\n"},
        {"target": "conf.py", "old": "port = 1", "new": f"port = '{mask[:20]}'"},
        {"target": "conf.py", "old": "RSA PRIVATE KEY", "new": "DATA", "all": True},
    ):
        hidden(agent.refusal("edit", edits=[change]))
    hidden(agent.call("edit", edits=[{"target": "conf.py", "old": f'"{mask}"', "new": "None"}]))
    assert path.read_text() == SOURCE.replace(f': int = "{TOKEN}"', " = None")


def test_secrets_in_documents_are_masked_and_cannot_be_guessed(shared_desk, agent):
    split, lines = paragraph(run(TOKEN[:12]) + run(TOKEN[12:], "<w:b/>")), KEY.splitlines()
    shared_desk.write(
        {
            "papers/a.docx": docx(split + "".join(map(paragraph, lines))),
            "papers/b.pdf": pdf("\n".join([TOKEN, *lines[:9]]), "\n".join(lines[9:])),
            "papers/c.ipynb": ipynb(cell(f"{TOKEN}\n{KEY}")),
            "papers/d.xlsx": workbook(TOKEN, KEY),
        }
    )
    for target in ("a.docx:6-8", "a.docx", "b.pdf:1", "b.pdf:2"):
        assert "[masked:" in hidden(agent.call("read", targets=[f"papers/{target}"]))
    eventually(lambda: "in 4 files" in hidden(agent.call("search", pattern=".", mode="regex", glob="papers/*")))
    for guess in (TOKEN[:14], lines[4][:20]):
        assert agent.call("search", pattern=guess, glob="papers/*").startswith("0 matching")
    shutil.rmtree(shared_desk.root / "papers")


def test_secrets_in_a_cell_are_masked_and_survive_an_edit(shared_desk, agent):
    source = f'token = "{TOKEN}"\nkey = """{KEY}"""'
    output = {"output_type": "stream", "text": f"{'.' * 180} {TOKEN}\n{KEY}"}
    shared_desk.write({"n.ipynb": ipynb(cell(source, output))})
    for target in ("n.ipynb", "n.ipynb#1:5-6", "n.ipynb#1:36-40", "n.ipynb#1"):
        answer = hidden(agent.call("read", targets=[target]))
    new = "\n".join(["a = 1", *re.findall(r"^\d+\t(.*)", answer, re.MULTILINE)])
    hidden(agent.call("edit", edits=[{"target": "n.ipynb#1", "rev": re.search(r"rev=(\w+)", answer)[1], "new": new}]))
    assert (shared_desk.root / "n.ipynb").read_text() == ipynb(cell(f"a = 1\n{source}", output))


def test_the_first_answer_in_a_new_home_masks_tokens_and_nothing_else(desk):
    name = "npm_package_devDependencies_typescript"
    desk.write({"a.txt": f"{name}\n{TOKEN}\n"})
    agent = desk.agent("--allow", "edit")
    assert f"{name}\n2\t[masked" in hidden(agent.call("read", targets=["a.txt"]))
    agent.call("edit", edits=[{"target": "a.txt", "old": "devDependencies", "new": "dependencies"}])
