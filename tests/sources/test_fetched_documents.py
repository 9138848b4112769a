"""`fetch` reads documents as `read` does, and keeps what a page's markup means."""

import pytest

from tests.sources.hosts import Host, Reply
from tests.sources.samples import cell, docx, image, ipynb, paragraph, zipped
from tests.sources.test_document_search import workbook


@pytest.fixture(scope="module")
def fetch(shared_desk):
    with Host() as host:
        shared_desk.configure({"fetch.hosts": {host.name: {"private": True}}, "fetch.timeout": 100})
        agent = shared_desk.agent("--allow", "fetch")
        yield lambda body, kind="application/octet-stream": agent.call("fetch", url=host.serve(Reply(body, kind)))


def test_documents(fetch):
    plot = {"output_type": "display_data", "data": {"image/png": "A" * 40_000}}
    assert fetch(docx(paragraph("Terms"))).endswith("\n\nTerms")
    assert fetch(workbook("a", 2)).endswith("\n\nQ 1:1\ta\nQ 1:2\t2")
    assert fetch(ipynb(cell("draw()", plot)), "text/plain").endswith("draw()\noutput:\n[image/png, 30 KB]")
    assert "scaled to 150x2000" in fetch(image((900, 12_000), "TIFF", "1", 0))
    assert "a zip archive" in fetch(zipped({"a": "b"}))


CODE = "```\nif a < 1:\n    b\n```"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2<sup>31</sup>-1, H<sub>2</sub>O, x<sup>n+1</sup>, 1<sup>st</sup>", "2^31-1, H_2O, x^(n+1), 1st"),
        ("<table><tr><td><pre>1\n2</pre><td><div><pre><b>if</b> a &lt; 1:\n    b\n</pre></div></table>", CODE),
        ("<pre><span class=linenos>1</span>if a &lt; 1:\n<span class=linenos>2</span>    b</pre>", CODE),
        ("<table><tr><td>1<td class=blob-code>if a &lt; 1:<tr><td>2<td class=blob-code>    b</table>", CODE),
        ("<pre><code><div>if a &lt; 1:</div><div>    b</div></code></pre>", CODE),
        (
            "<table><tr><th>A<th>B<th>C<tr><td><svg aria-label=No></svg><td><svg><title>Yes</title></svg>"
            "<td><span role=img aria-label=Soon><svg></svg></span></table>",
            "| No | Yes | Soon |",
        ),
        ("<table><tr><th>Year<th>Sum<tr><td>1<td>2</table>", "| 1 | 2 |"),
    ],
)
def test_markup_keeps_its_meaning(fetch, markup, text):
    assert fetch(markup, "text/html").endswith(text)
