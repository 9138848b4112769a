import base64
import gzip
import html
import itertools
import json
import re
import threading
import time
from urllib.parse import quote

import pytest

from tests.sources.hosts import Host, Reply, localhost_tls, redirect
from tests.sources.samples import PNG, cell, docx, image, ipynb, paragraph, pdf, workbook, zipped
from tests.support.agent import PATIENCE, text_of

TOKEN = "tk/9f+Qz_41&x=="
BEARER = {"Authorization": "Bearer ${WIKI_TOKEN}"}
PROSE = "Compost heats up within days when greens and browns are in balance. " * 6


@pytest.fixture(scope="module")
def agent(shared_desk):
    return shared_desk.agent("--allow", "fetch", env={"WIKI_TOKEN": TOKEN})


@pytest.fixture
def host(shared_desk):
    with Host() as host:
        allow(shared_desk, host)
        yield host


@pytest.fixture
def other():
    with Host() as host:
        yield host


def allow(desk, host, *others, timeout=100, **entry):
    hosts = {host.name: {"private": True, **entry}} | {other.name: {"private": True} for other in others}
    desk.configure({"fetch.hosts": hosts, "fetch.timeout": timeout})


def body_of(answer):
    return answer.partition("\n\n")[2]


def test_it_is_off_until_allowed(shared_desk):
    assert not {"fetch", "shell", "notes", "sql"} & set(shared_desk.agent().tools())


def test_html_keeps_code_tables_and_links(agent, host):
    page = f"""<title>Heaps</title><script>var hidden = 1</script><nav><a href=/>Home</a></nav>
    <main><h1>Heaps</h1><p>{PROSE} See <a href="../turn?a=1&amp;b=2">turning</a> and <code>max_heat</code>.
    <pre><code class="language-python">if a &lt; b:\n    turn(heap_1)</code></pre>
    <div class="highlight-sh"><div><pre>ls</pre></div></div>
    <table><tr><th>Day<th>Heat<tr><td>3<td>55</table><div hidden>Second tab</div></main><footer>Imprint</footer>"""
    answer = agent.call("fetch", url=host.serve(Reply(page, "text/html"), "/docs/heaps/"))
    assert "```python\nif a < b:\n    turn(heap_1)\n```" in answer
    assert "```sh\nls\n```" in answer
    assert "| Day | Heat |\n| --- | --- |\n| 3 | 55 |" in answer
    assert f"[turning]({host.url}/docs/turn?a=1&b=2) and `max_heat`" in answer
    assert "Second tab" in answer and "without the page's menus" in answer
    assert not re.search("Home|hidden|Imprint", answer)
    assert body_of(agent.call("fetch", url=host.url + "/docs/heaps/", raw=True)) == page


@pytest.mark.parametrize(
    "page",
    [
        "<main></main><div>the point</div>",
        f"<main>{PROSE}</main><aside>the point. {PROSE}</aside>",
        f"<main>{PROSE}</main><div><pre>the point</pre></div>",
        f"<article>{PROSE}</article><form><div class='sidebar comments'>the point</div></form>",
        "<nav><a href=/a>the point</a></nav>",
        f"<p>{PROSE}<nav>{PROSE} the point</nav>",
        "<noscript>the point</noscript>",
        "<div>" * 3000 + "the point",
    ],
    ids=range(8),
)
def test_content_that_an_extractor_would_drop_is_kept(agent, host, page):
    assert "the point" in agent.call("fetch", url=host.serve(Reply(page, "text/html")))


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ('<meta charset="shift_jis"><p>堆肥の作り方', "shift_jis", "text/html"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r"><p>Компост', "koi8-r", "text/html"),
        ('<meta charset="utf-8"><p>crème', "latin-1", "text/html; charset=ISO-8859-1"),
        ("<p>crème", "utf-8", "text/html"),
        ("<meta charset=latin1><p>crème", "utf-8", "text/plain"),
    ],
)
def test_charsets(agent, host, text, encoding, declared):
    assert text.partition("<p>")[2] in agent.call("fetch", url=host.serve(Reply(text.encode(encoding), declared)))


@pytest.mark.parametrize("kind", ["application/json", "text/plain", "text/html", "application/octet-stream"])
def test_json_and_text_are_unchanged(agent, host, kind):
    text = '{"rule":"a<b>c_d",  "n": 9007199254740993,\r\n"é": 1.10}\n'
    assert body_of(agent.call("fetch", url=host.serve(Reply(text, kind)))) == text


def test_pdf_image_binary_and_head(agent, host):
    answer = agent.call("fetch", url=host.serve(Reply(pdf("First page", "Crème"), "application/octet-stream")))
    assert body_of(answer) == "[page 1]\nFirst page\n\n[page 2]\nCrème"
    late = Reply(b"\xef\xbb\xbf\r\n" + pdf("Late"), "application/pdf")
    assert body_of(agent.call("fetch", url=host.serve(late))) == "[page 1]\nLate"
    image = agent.result("fetch", url=host.serve(Reply(PNG, "image/jpeg")))["content"][1]
    assert (image["mimeType"], base64.b64decode(image["data"])) == ("image/png", PNG)
    assert "binary data" in agent.call("fetch", url=host.serve(Reply(b"PK\3\4\0\0\0" * 9, "application/zip")))
    assert "content-length: 63" in agent.call("fetch", url=host.url + "/page", method="head")
    assert "damaged" in agent.refusal("fetch", url=host.serve(Reply(b"%PDF-1.4 no more")))


def test_an_http_error_is_a_failure_with_its_body(agent, host):
    answer = agent.refusal("fetch", url=host.serve(Reply("slow down", status=429, headers={"Retry-After": 7})))
    assert answer.startswith("429 Too Many Requests") and "retry-after: 7" in answer and "slow down" in answer


def test_paging_downloads_once_and_a_new_call_is_fresh(agent, host):
    text = "".join(f"line {number}\n" for number in range(9000))
    url, offset, pages = host.serve(Reply(text)), 0, []
    while True:
        answer = agent.call("fetch", url=url, offset=offset)
        assert len(answer) <= 30_000
        pages.append(body_of(answer).rpartition("\n")[0])
        if not (more := re.search(r"offset=(\d+)", answer)):
            break
        offset = int(more[1])
    assert "\n".join(pages) + "\n" == text and len(host.received) == 1
    host.serve(Reply("new"))
    assert body_of(agent.call("fetch", url=url)) == "new"
    assert "no earlier reply" in agent.refusal("fetch", url=url, offset=offset)


def test_a_kept_page_is_not_given_to_a_client_with_other_credentials(shared_desk, agent, host):
    allow(shared_desk, host, headers=BEARER)
    url = host.serve(Reply("private words\n" * 9000))
    agent.call("fetch", url=url)
    for env in ({"WIKI_TOKEN": "another one"}, {}):
        stranger = shared_desk.agent("--allow", "fetch", env=env)
        assert "private words" not in stranger.refusal("fetch", url=url, offset=100)
    assert "${WIKI_TOKEN} is not set" in stranger.refusal("fetch", url=url)
    shared_desk.configure()
    assert "private words" not in agent.refusal("fetch", url=url, offset=100)


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_refused_without_a_request(agent, host, other, name):
    assert "fetch.hosts" in agent.refusal("fetch", url=f"http://{name}:{other.port}/")
    assert not other.received


def test_bad_requests_are_refused(shared_desk, agent, host):
    for url in (f"file://{shared_desk.root}/a", f"ftp://{host.name}/", "", "http://", f"http://a:b@{host.name}/"):
        assert "URL" in agent.refusal("fetch", url=url)
    for headers in ({"Host": "x"}, {"X-A": "1\r\nX-B: 2"}, {"X-HTTP-Method-Override": "DELETE"}):
        assert "header" in agent.refusal("fetch", url=host.url, headers=headers)
    assert "no body" in agent.refusal("fetch", url=host.url, body="x")
    assert "methods" in agent.refusal("fetch", url=host.url, method="POST")
    assert not host.received


def test_every_hop_is_checked(shared_desk, agent, host, other):
    allow(shared_desk, host, headers=BEARER, methods=["POST"])
    url = host.serve(redirect(other.serve(Reply("there")), 307))
    assert "not a public address" in agent.refusal("fetch", url=url)
    allow(shared_desk, host, other, headers=BEARER, methods=["POST"])
    assert "POST is not allowed" in agent.refusal("fetch", url=url, method="POST", body="x")
    assert not other.received
    assert body_of(agent.call("fetch", url=url, headers={"X-Api-Key": "mine"})) == "there"
    assert host.received[-1].headers["authorization"] == f"Bearer {TOKEN}"
    assert not {"authorization", "x-api-key"} & set(other.received[0].headers)


@pytest.mark.parametrize(("method", "status"), [("PUT", 301), ("DELETE", 302), ("POST", 301)])
def test_a_write_that_is_redirected_does_not_pass_for_done(shared_desk, agent, host, method, status):
    allow(shared_desk, host, methods=["GET", method])
    url = host.serve(redirect(host.serve(Reply("the old record"), "/moved"), status))
    answer = agent.call("fetch", url=url, method=method, body="new")
    assert answer.startswith(str(status)) and "/moved" in answer and "was not repeated" in answer
    assert [request.method for request in host.received] == [method]


def test_a_write_keeps_its_method_or_says_that_it_did_not(shared_desk, agent, host):
    allow(shared_desk, host, methods=["GET", "PUT"])
    moved = host.serve(lambda request: Reply(f"{request.method} {request.body}"), "/moved")
    assert "PUT b'new'" in agent.call("fetch", url=host.serve(redirect(moved, 308)), method="PUT", body="new")
    answer = agent.call("fetch", url=host.serve(redirect(moved, 303)), method="PUT", body="new")
    assert "GET b''" in answer and "the PUT was answered by 303" in answer


def test_a_redirect_loop_ends(agent, host):
    assert "10 redirects" in agent.refusal("fetch", url=host.serve(redirect("/page")))
    assert len(host.received) == 11
    assert "only http" in agent.refusal("fetch", url=host.serve(redirect("file:///nowhere")))


@pytest.mark.parametrize("kind", ["text/plain", "text/html"])
def test_an_echoed_credential_is_redacted(shared_desk, agent, host, kind):
    allow(shared_desk, host, headers=BEARER)
    forms = [TOKEN, quote(TOKEN, safe=""), TOKEN.replace("/", r"\/"), html.escape(TOKEN)]
    forms.append(base64.b64encode(TOKEN.encode()).decode())
    url = host.serve(Reply(" | ".join(forms), kind, 401, {"WWW-Authenticate": TOKEN}))
    answer = agent.refusal("fetch", url=url)
    assert answer.count("[redacted]") == 6 and "Qz" not in answer
    assert "Qz" not in agent.refusal("fetch", url=host.serve(redirect(f"gopher://x/{TOKEN}")))
    assert "Qz" not in agent.refusal("fetch", url=host.serve(redirect(f"/gone?t={TOKEN}")))
    assert not any("Qz" in log.read_text() for log in shared_desk.state.glob("roots/*/server.log"))


def test_a_credential_from_a_file_is_sent_and_the_file_is_denied(shared_desk, agent, host):
    shared_desk.write({"wiki.txt": "from-a-file\n"})
    allow(shared_desk, host, headers={"X-Key": f"${{file:{shared_desk.root}/wiki.txt}}"})
    assert body_of(agent.call("fetch", url=host.serve(lambda request: Reply(request.headers["x-key"])))) == "[redacted]"
    assert host.received[0].headers["x-key"] == "from-a-file"
    assert "denied" in agent.refusal("read", targets=["wiki.txt"])


def test_endless_and_expanding_bodies_stop_at_the_cap(agent, host):
    endless = Reply(itertools.repeat(b"word " * 10_000))
    bomb = Reply(gzip.compress(b"a" * 10_000_000) * 100, headers={"Content-Encoding": "gzip"})
    for reply in (endless, bomb):
        assert "cut short: the body is over the limit of 4.0 MB" in agent.call("fetch", url=host.serve(reply))
    whole = Reply(gzip.compress(b"ab" * 65_536) + gzip.compress(b"c"), headers={"Content-Encoding": "gzip"})
    assert "of 131073;" in agent.call("fetch", url=host.serve(whole))
    assert "broke off" in agent.call("fetch", url=host.serve(Reply("half", headers={"Content-Length": 8})))


def test_a_slow_drip_stops_at_the_deadline(shared_desk, agent, host):
    def drip():
        while True:
            yield b"drip "
            time.sleep(0.05)

    allow(shared_desk, host, timeout=1.5)
    answer = agent.call("fetch", url=host.serve(Reply(drip())))
    assert "cut short: the download was stopped at the limit of 1.5 s" in answer and "drip drip" in answer


def test_a_slow_host_blocks_nobody(shared_desk, agent, host):
    shared_desk.write({"a.txt": "hello\n"})
    release = threading.Event()
    url = host.serve(lambda _: release.wait(PATIENCE) and Reply("late"))
    slow = agent.begin("tools/call", name="fetch", arguments={"url": url})
    assert "hello" in agent.call("read", targets=["a.txt"]) and not slow.done()
    release.set()
    assert body_of(text_of(slow.result(PATIENCE))) == "late"


def test_the_callers_proxy_is_honoured(shared_desk, agent, host, other):
    url = host.serve(Reply("direct"))
    other.routes[url] = Reply("proxied")
    env = {"HTTP_PROXY": other.url}
    assert body_of(shared_desk.agent("--allow", "fetch", env=env).call("fetch", url=url)) == "proxied"
    assert not host.received
    bypassing = shared_desk.agent("--allow", "fetch", env=env | {"NO_PROXY": "example.org,127.0.0.1"})
    assert body_of(bypassing.call("fetch", url=url)) == body_of(agent.call("fetch", url=url)) == "direct"


def test_tls_is_verified_against_the_name_though_the_address_is_pinned(shared_desk, agent, tmp_path):
    tls, certificate = localhost_tls(tmp_path)
    with Host(tls) as host:
        host.serve(Reply("secure"))
        name = f"localhost:{host.port}"
        shared_desk.configure({"fetch.hosts": {name: {"private": True}, host.name: {"private": True}}})
        trusting = shared_desk.agent("--allow", "fetch", env={"SSL_CERT_FILE": certificate})
        assert body_of(trusting.call("fetch", url=f"https://{name}/page")) == "secure"
        assert host.received[0].headers["host"] == name
        assert "CERTIFICATE" in trusting.refusal("fetch", url=f"https://{host.name}/page")
        assert "CERTIFICATE" in agent.refusal("fetch", url=f"https://{name}/page")


def test_a_json_body_is_posted_as_json(shared_desk, agent, host):
    allow(shared_desk, host, methods=["post"])
    agent.call("fetch", url=host.serve(Reply("ok")), method="POST", body=json.dumps({"é": 1}))
    assert host.received[0].headers["content-type"] == "application/json"
    assert json.loads(host.received[0].body) == {"é": 1}


@pytest.fixture
def fetched(agent, host):
    return lambda body, kind="application/octet-stream": agent.call("fetch", url=host.serve(Reply(body, kind)))


def test_documents_are_read_as_files_are(fetched):
    plot = {"output_type": "display_data", "data": {"image/png": "A" * 40_000}}
    assert fetched(docx(paragraph("Terms"))).endswith("\n\nTerms")
    assert fetched(workbook("a", 2)).endswith("\n\nQ 1:1\ta\nQ 1:2\t2")
    assert fetched(ipynb(cell("draw()", plot)), "text/plain").endswith("draw()\noutput:\n[image/png, 30 KB]")
    assert "scaled to 150x2000" in fetched(image((900, 12_000), "TIFF", "1", 0))
    assert "a zip archive" in fetched(zipped({"a": "b"}))


FENCED = "```\nif a < 1:\n    b\n```"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2<sup>31</sup>-1, H<sub>2</sub>O, x<sup>n+1</sup>, 1<sup>st</sup>", "2^31-1, H_2O, x^(n+1), 1st"),
        ("<table><tr><td><pre>1\n2</pre><td><div><pre><b>if</b> a &lt; 1:\n    b\n</pre></div></table>", FENCED),
        ("<pre><span class=linenos>1</span>if a &lt; 1:\n<span class=linenos>2</span>    b</pre>", FENCED),
        ("<table><tr><td>1<td class=blob-code>if a &lt; 1:<tr><td>2<td class=blob-code>    b</table>", FENCED),
        ("<pre><code><div>if a &lt; 1:</div><div>    b</div></code></pre>", FENCED),
        (
            "<table><tr><th>A<th>B<th>C<tr><td><svg aria-label=No></svg><td><svg><title>Yes</title></svg>"
            "<td><span role=img aria-label=Soon><svg></svg></span></table>",
            "| No | Yes | Soon |",
        ),
        ("<table><tr><th>Year<th>Sum<tr><td>1<td>2</table>", "| 1 | 2 |"),
    ],
)
def test_markup_keeps_its_meaning(fetched, markup, text):
    assert fetched(markup, "text/html").endswith(text)
