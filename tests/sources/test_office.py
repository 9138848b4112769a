"""Word documents, written as XML, and presentations, written by python-pptx."""

import datetime as dt
import io
import re

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.sources.samples import docx, paragraph, run
from tests.sources.test_documents import follow

STYLES = (
    '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
    '<w:style w:styleId="Clause"><w:name w:val="Clause"/><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
    '<w:style w:styleId="Small"><w:name w:val="Small"/><w:basedOn w:val="Clause"/></w:style>'
)
TOP, INNER = '<w:pStyle w:val="berschrift1"/>', '<w:pStyle w:val="Small"/>'


@pytest.fixture(scope="module")
def agent(shared_desk):
    return shared_desk.agent()


@pytest.fixture
def lines_of(shared_desk, agent):
    def lines_of(*paragraphs, **parts):
        shared_desk.write({"a.docx": docx("".join(paragraphs), **parts)})
        return re.findall(r"^\d+\t(.*)", agent.call("read", targets=["a.docx"]), re.MULTILINE)

    return lines_of


@pytest.mark.parametrize("strict", [False, True])
def test_sections_are_targets_and_bring_their_notes(shared_desk, agent, strict):
    noted = run("Net 30") + '<w:r><w:footnoteReference w:id="7"/></w:r>'
    texts = [("Sale", TOP), ("Terms", INNER), (noted, ""), ("Lease", TOP), ("Terms", INNER), ("Monthly", "")]
    notes = f'<w:footnote w:id="7">{paragraph("From delivery")}</w:footnote>'
    body = "".join(paragraph(*text) for text in texts)
    shared_desk.write({"deal.docx": docx(body, strict=strict, styles=STYLES, footnotes=notes)})
    assert agent.call("read", targets=["deal.docx"], outline=True) == (
        "deal.docx outline (7 lines)\n"
        "1-3 Sale\n  2-3 Terms\n4-6 Lease\n  5-6 Terms\n7-7 (notes, comments, page headers)"
    )
    section = "deal.docx:2-3 (of 7 lines)\n2\t## Terms\n3\tNet 30[^1]\n7\t[^1]: From delivery"
    for target in ("deal.docx#sale/terms", "deal.docx:2-3", "deal.docx:2-3 (of 7 lines)"):
        assert agent.call("read", targets=[target]) == section
    assert "deal.docx:2-3, deal.docx:5-6" in agent.refusal("read", targets=["deal.docx#Terms"])
    assert "Sale, Terms, Lease" in agent.refusal("read", targets=["deal.docx#Gift"])


def test_changes_comments_and_what_else_alters_the_meaning(lines_of):
    changed = run("Pay ") + '<w:del w:author="Bo"><w:r><w:delText>30</w:delText></w:r></w:del>'
    changed += f'<w:ins w:author="Bo">{run("6")}</w:ins><w:ins w:author="Bo">{run("0")}</w:ins>'
    commented = f'<w:commentRangeStart w:id="0"/>{run("in euros")}<w:commentRangeEnd w:id="0"/>'
    commented += '<w:r><w:commentReference w:id="0"/></w:r>'
    marked = run("2") + run("31", '<w:vertAlign w:val="superscript"/>') + run(" ") + run("not", "<w:strike/>")
    marked += run("so", '<w:strike w:val="0"/>') + run("aside", "<w:vanish/>")
    signs = [f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")]
    field = f"{signs[0]}<w:r><w:instrText>REF x</w:instrText></w:r>{signs[1]}{run('Clause 4')}{signs[2]}"
    fraction = (
        "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
    )
    box = f"<w:r><w:pict><w:txbxContent>{paragraph('Boxed')}</w:txbxContent></w:pict></w:r>"
    link = f'<w:hyperlink r:id="hyperlink">{run("site")}</w:hyperlink>'
    assert lines_of(
        *map(paragraph, (changed, commented, marked, field, fraction, box + link)),
        comments=f'<w:comment w:id="0" w:author="Cy">{paragraph("Or francs?")}</w:comment>',
        header=paragraph("Draft"),
    ) == [
        "Pay [deleted by Bo: 30][inserted by Bo: 60]",
        "in euros[comment 1]",
        "2^31 ~~not~~so[hidden: aside]",
        "Clause 4",
        r"$\frac{1}{2}$",
        "[site](https://example.org/)",
        "Boxed",
        '[comment 1] by Cy on "in euros": Or francs?',
        "[page header: Draft]",
    ]


def test_lists_have_the_numbers_that_word_shows(lines_of):
    def level(depth, form, text):
        settings = f'<w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/>'
        return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'

    levels = level(0, "upperRoman", "Art. %1") + level(1, "lowerLetter", "%1(%2)") + level(2, "bullet", "o")
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'
    for number, more in ((1, ""), (2, restart)):
        numbering += f'<w:num w:numId="{number}"><w:abstractNumId w:val="0"/>{more}</w:num>'
    items = [(1, 0), (1, 1), (1, 1), (1, 2), (1, 0), (1, 1), (2, 0), (2, 0), (0, 0)]
    paragraphs = (paragraph("x", f'<w:numPr><w:ilvl w:val="{d}"/><w:numId w:val="{n}"/></w:numPr>') for n, d in items)
    expected = ["Art. I x", "  I(a) x", "  I(b) x", "    - x", "Art. II x", "  II(a) x", "Art. IX x", "Art. X x", "x"]
    assert lines_of(*paragraphs, numbering=numbering) == expected


def test_a_table_keeps_empty_and_merged_cells_apart(lines_of):
    def cell(*texts, merge=""):
        return f"<w:tc><w:tcPr>{merge}</w:tcPr>{''.join(map(paragraph, texts))}</w:tc>"

    rows = [
        cell("Item") + cell("Amounts", merge='<w:gridSpan w:val="2"/>'),
        cell("Rent", "a|b", merge='<w:vMerge w:val="restart"/>') + cell("") + cell("5"),
        cell("", merge="<w:vMerge/>") + f"<w:sdt><w:sdtContent>{cell('7')}</w:sdtContent></w:sdt>" + cell(""),
    ]
    assert lines_of(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>") == [
        "| Item | Amounts | (merged) |",
        r"| Rent\na\|b |  | 5 |",
        "| (as above) | 7 |  |",
    ]


def test_a_long_document_goes_on_by_line(shared_desk, agent):
    shared_desk.write({"long.docx": docx("".join(paragraph(f"mark{n} " + "word " * 20) for n in range(600)))})
    answers = follow(agent, "long.docx")
    assert len(answers) > 1 and re.findall(r"mark(\d+)", "".join(answers)) == [str(n) for n in range(600)]


def test_slides_with_their_notes_tables_and_charts(shared_desk, agent):
    deck, box = pptx.Presentation(), (0, 0, 99, 99)
    first, second, third = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 5, 5))
    first.shapes.title.text, second.shapes.title.text, third.shapes.title.text = "Plan", "Costs", "Sales"
    first.placeholders[1].text = "Grow\nSlowly"
    first.placeholders[1].text_frame.paragraphs[1].level = 1
    first.shapes.add_group_shape().shapes.add_textbox(*box).text = "Grouped"
    first.notes_slide.notes_text_frame.text = "Pause here"
    table = second.shapes.add_table(2, 3, *box).table
    table.cell(0, 0).merge(table.cell(0, 1))
    table.cell(0, 0).text, table.cell(1, 2).text = "Both", "9"
    second.element.set("show", "0")
    data = CategoryChartData()
    data.categories = [dt.date(2024, 1, 31), dt.date(2024, 2, 29)]
    data.add_series("East", [1.5, None])
    data.add_series("West", [3, 4])
    third.shapes.add_chart(XL_CHART_TYPE.LINE, *box, data).chart.chart_title.text_frame.text = "By month"
    deck.save(saved := io.BytesIO())
    shared_desk.write({"deck.pptx": saved.getvalue()})
    slides = [
        "deck.pptx:1 (slide 1 of 3)\n# Plan\nGrow\n  - Slowly\nGrouped\nSpeaker notes: Pause here",
        "deck.pptx:2 (slide 2 of 3)\n[hidden slide]\n# Costs\n| Both | (merged) |  |\n|  |  | 9 |",
        "deck.pptx:3 (slide 3 of 3)\n# Sales\n[line chart: By month]\n"
        "|  | East | West |\n| 2024-01-31 | 1.5 | 3 |\n| 2024-02-29 |  | 4 |",
    ]
    assert agent.call("read", targets=["deck.pptx"]) == "\n\n".join(slides)
    for target in ("deck.pptx:2", "deck.pptx#2", "deck.pptx#Costs"):
        assert agent.call("read", targets=[target]) == slides[1]
    assert agent.call("read", targets=["deck.pptx"], outline=True).endswith("(3 slides)\n1 Plan\n2 Costs\n3 Sales")
    assert "has 3 slides" in agent.refusal("read", targets=["deck.pptx:4"])
