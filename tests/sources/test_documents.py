import base64
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from deskmate.sources.formats.pdf.layout import Word, laid_out
from tests.sources.samples import docx, drawn_pdf, image, paragraph, pdf, placed, zipped


@pytest.fixture(scope="module")
def agent(shared_desk):
    return shared_desk.agent()


def follow(agent, target):
    """Every answer, going on as each one says."""
    answers = []
    while target:
        answers.append(agent.call("read", targets=[target]))
        assert len(answers[-1]) <= 30_000
        target = (more := re.search(r"go on with (.*)\)$", answers[-1])) and more[1]
    return answers


def test_a_pdf_by_page(shared_desk, agent):
    shared_desk.write({"my spec.PDF": pdf("One\nCrème", "", "Three")})
    whole = agent.call("read", targets=["my spec.PDF"])
    assert whole.startswith("my spec.PDF:1 (page 1 of 3)\nOne\nCrème\n\nmy spec.PDF:2 (page 2 of 3)\n(no text on this")
    for target in ("my spec.PDF:3", "my spec.PDF:3-9", "my spec.PDF#page=3", "my spec.PDF:3 (page 3 of 3)"):
        assert agent.call("read", targets=[target]) == "my spec.PDF:3 (page 3 of 3)\nThree"
    assert "has 3 pages" in agent.refusal("read", targets=["my spec.PDF:4"])
    assert "count from 1" in agent.refusal("read", targets=["my spec.PDF:0"])


def test_a_long_pdf_goes_on_by_page(shared_desk, agent):
    shared_desk.write({"long.pdf": pdf(*(f"mark{n}\n" + "some words on a line\n" * 50 for n in range(80)))})
    answers = follow(agent, "long.pdf")
    assert len(answers) > 1 and re.findall(r"mark(\d+)", "".join(answers)) == [str(n) for n in range(80)]


def test_hostile_and_damaged_files_harm_nobody(shared_desk, agent):
    shared_desk.write({"cut.pdf": pdf("x")[:90], "secret/a.pdf": pdf("hush")})
    shared_desk.configure({"mcp.deniedPaths": ["secret"]})
    for target, reason in (("cut.pdf", "damaged"), ("secret/a.pdf:1", "denied")):
        assert reason in agent.refusal("read", targets=[target])


def test_a_symbol_may_be_named_like_a_document(shared_desk, agent):
    shared_desk.write({"report.py": "class Report:\n    def pdf(self): ...\n"})
    for target in ("Report.pdf", "report.py#Report.pdf"):
        assert "def pdf" in agent.call("read", targets=[target])


def page_of(desk, agent, content):
    desk.write({"page.pdf": content})
    return agent.call("read", targets=["page.pdf"]).partition("\n")[2]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_rotated_page_keeps_its_rows(shared_desk, agent, rotation):
    rows = placed((72, 500, 1001), (200, 500, 25), (72, 485, 1002), (200, 485, 40))
    text = page_of(shared_desk, agent, drawn_pdf(rows, f"0 1 -1 0 612 0 cm {rows}", page=f"/Rotate {rotation}"))
    assert text == "1001  25\n1002  40\n\npage.pdf:2 (page 2 of 2)\n1001  25\n1002  40"


@pytest.mark.parametrize("order", [lambda word: -word[1], lambda word: word[0]], ids=["by row", "by column"])
@pytest.mark.parametrize("shift", [0, 50, -36], ids=["under the heading", "beside it", "just short of it"])
def test_an_empty_cell_keeps_its_column(shared_desk, agent, order, shift):
    words = [(40, 700, "Item"), (250, 700, "Debit"), (340, 700, "Credit"), (40, 670, "Rent"), (40, 640, "Pay")]
    words += [(250 + shift, 670, "500.00"), (340 + shift, 640, "900.00"), (40, 610, "Tea"), (260 + shift, 610, "2.50")]
    assert page_of(shared_desk, agent, drawn_pdf(placed(*sorted(words, key=order)))) == (
        "Item | Debit  | Credit\nRent | 500.00 |\nPay  |        | 900.00\nTea  | 2.50   |"
    )


@pytest.mark.parametrize("order", [lambda word: -word[1], lambda word: word[0]], ids=["by row", "by column"])
def test_columns_of_prose_follow_each_other_and_a_table_of_sentences_does_not(shared_desk, agent, order):
    lines = [f"and so the story goes on in line {number:02}" for number in range(12)]
    words = sorted(((40 + 200 * (at // 6), 700 - 12 * (at % 6), line) for at, line in enumerate(lines)), key=order)
    title = (40, 730, "A title that is long enough to run right across both of the columns below")
    text = page_of(shared_desk, agent, drawn_pdf(placed(title, *words)))
    assert list(filter(None, text.split("\n"))) == [title[2], *lines]
    table = drawn_pdf(placed(*((x, y, line.capitalize()) for x, y, line in words)))
    assert re.findall(r"(\d+)  .*?(\d+)", page_of(shared_desk, agent, table))[0] == ("00", "06")


def test_cells_that_are_set_as_one_spaced_string_stay_apart(shared_desk, agent):
    head = placed((40, 700, "Item"), (100, 700, "In"), (140, 700, "Out"), (40, 685, "Tea"))
    drawing = f"{head} BT /F1 10 Tf 34.4 Tc 100 685 Td (30) Tj 2 Tc -60 -60 Td (SPACED) Tj ET"
    assert page_of(shared_desk, agent, drawn_pdf(drawing)) == "Item  In  Out\nTea   3   0\n\nSPACED"


def test_a_raised_number_is_no_digit(shared_desk, agent):
    drawing = "BT /F1 10 Tf 40 700 Td (up to 2) Tj /F1 6 Tf 4 Ts (31) Tj /F1 10 Tf 0 Ts (-1 bytes) Tj ET"
    assert page_of(shared_desk, agent, drawn_pdf(drawing)) == "up to 2^31-1 bytes"
    note = "BT /F1 6 Tf 40 700 Td 4 Ts (1) Tj /F1 10 Tf 0 Ts (Five were lost) Tj ET"
    assert page_of(shared_desk, agent, drawn_pdf(note)) == "1 Five were lost"


def test_an_accent_that_is_drawn_apart_joins_its_letter(shared_desk, agent):
    drawing = "BT /F1 10 Tf 40 700 Td [(Schr) -111 (\xa8) 444 (odinger cafe) 444 (\xb4) -111 ( it\xb4s `a`)] TJ ET"
    assert page_of(shared_desk, agent, drawn_pdf(drawing)) == "Schrödinger café it´s `a`"


def test_text_that_is_drawn_twice_is_read_once(shared_desk, agent):
    words = [(40, 700 - 12 * row, f"Total {row}00") for row in range(8)]
    drawing = placed(*words, *((x + 0.3, y, text) for x, y, text in words))
    assert page_of(shared_desk, agent, drawn_pdf(drawing)).split("\n") == [text for _, _, text in words]


def test_form_values_and_annotations(shared_desk, agent):
    widget = "<< /Type /Annot /Subtype /Widget"
    objects = [
        f"{widget} /FT /Tx /T (name) /V (Ada) /Rect [100 695 200 712] >>",
        f"{widget} /FT /Btn /T (agrees) /V /Yes /AS /Yes /AP << /N << /Yes 3 0 R >> >> /Rect [100 675 112 690] >>",
        f"{widget} /FT /Tx /Ff 8192 /T (pin) /V (4711) /Rect [100 655 200 672] >>",
        "<< /Subtype /Highlight /T (Bo) /Contents (Too high?) /Rect [38 596 80 611] >>",
        "<< /Subtype /Link /A << /S /URI /URI (https://example.org/terms) >> /Rect [38 576 80 591] >>",
    ]
    labels = placed(
        (40, 700, "Name:"), (40, 680, "Agreed:"), (40, 660, "PIN:"), (40, 600, "90 euros"), (40, 580, "Terms")
    )
    form = "/AcroForm << /Fields [5 0 R 6 0 R 7 0 R] >>"
    content = drawn_pdf(labels, page="/Annots [5 0 R 6 0 R 7 0 R 8 0 R 9 0 R]", catalog=form, objects=objects)
    text = page_of(shared_desk, agent, content)
    assert re.search(r"Name: +\[name: Ada\]\nAgreed: +\[agrees: checked\]", text) and "4711" not in text
    assert text.endswith('[highlight on "90 euros" by Bo: Too high?]\n[link on "Terms": https://example.org/terms]')


def test_bookmarks_are_the_outline(shared_desk, agent):
    objects = [
        "<< /First 6 0 R /Last 7 0 R >>",
        "<< /Title (Start) /Dest [8 0 R /Fit] /Next 7 0 R /Parent 5 0 R >>",
        "<< /Title (2 Prices) /Dest [12 0 R /Fit] /Parent 5 0 R >>",
    ]
    pages = (placed((40, 700, text)) for text in ("one", "two", "three"))
    shared_desk.write({"book.pdf": drawn_pdf(*pages, catalog="/Outlines 5 0 R", objects=objects)})
    assert agent.call("read", targets=["book.pdf"], outline=True) == "book.pdf outline (3 pages)\n1 Start\n3 2 Prices"
    assert agent.call("read", targets=["book.pdf#prices"]) == "book.pdf:3 (page 3 of 3)\nthree"


def test_what_cannot_be_read_is_said(shared_desk, agent):
    lock = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>"
    shared_desk.write(
        {
            "scan.pdf": image((300, 400), "PDF"),
            "odd.pdf": drawn_pdf("BT /Odd 10 Tf 40 700 Td <002b0048004f004f0052> Tj ET"),
            "locked.pdf": drawn_pdf("", objects=[lock], trailer="/Encrypt 5 0 R /ID [<00> <00>]"),
            "vast.pdf": drawn_pdf("BT /F1 1 Tf 1 TL 0 780 Td " + f"({'ab ' * 300}) ' " * 400 + "ET"),
        }
    )
    for name, cause in (("scan.pdf", "scanned"), ("odd.pdf", "no mapping to Unicode")):
        text, picture = agent.result("read", targets=[name])["content"]
        assert cause in text["text"] and picture["mimeType"] == "image/png"
    assert "password" in agent.refusal("read", targets=["locked.pdf"])
    assert "over the limit" in agent.call("read", targets=["vast.pdf"])


def seen(agent, target):
    text, picture = agent.result("read", targets=[target])["content"]
    shown = Image.open(io.BytesIO(base64.b64decode(picture["data"])))
    assert Image.MIME[shown.format] == picture["mimeType"]
    return text["text"], shown


def test_an_oversized_image_is_scaled_and_a_long_one_comes_in_pieces(shared_desk, agent):
    shared_desk.write({"long.png": image((900, 12_000)), "photo.jpg": image((5000, 3000), "JPEG")})
    text, shown = seen(agent, "long.png")
    assert shown.size == (150, 2000) and "scaled to 150x2000 from a 900x12000" in text and "long.png:6" in text
    assert seen(agent, "long.png:6")[1].size == (900, 2000)
    assert "has 6 pieces" in agent.refusal("read", targets=["long.png:7"])
    assert seen(agent, "photo.jpg")[1].size == (2000, 1200)


def test_other_kinds_of_image_are_converted(shared_desk, agent):
    second = Image.new("RGB", (8, 8), "red")
    (exif := Image.Exif())[0x0112] = 6
    files = {
        "fax.tiff": image((8, 8), "TIFF", save_all=True, append_images=[second]),
        "deep.tif": image((8, 8), "TIFF", "I;16", 40_000),
        "print.tif": image((8, 8), "TIFF", "CMYK"),
        "old.bmp": image((8, 8), "BMP"),
        "nameless": image((8, 8), "TIFF"),
    }
    shared_desk.write(files | {"side.jpg": image((20, 10), "JPEG", exif=exif), "cut.png": image((99, 99))[:60]})
    for name in files:
        assert "converted from a 8x8" in seen(agent, name)[0]
    assert "frame 1 of 2" in seen(agent, "fax.tiff")[0] and seen(agent, "fax.tiff:2")[1].getpixel((0, 0)) == (255, 0, 0)
    assert seen(agent, "side.jpg")[1].size == (10, 20)
    assert "damaged" in agent.refusal("read", targets=["cut.png"])


OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1100)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("old.doc", OLE, ["Word 97-2003", "--convert-to docx"]),
        ("old.docx", OLE + "WordDocument".encode("utf-16-le"), ["Word 97-2003"]),
        ("locked.docx", OLE + "EncryptedPackage".encode("utf-16-le"), ["password"]),
        ("a.odt", zipped({"content.xml": ""}), ["OpenDocument text", "--convert-to docx"]),
        ("a.zip", zipped({"a.txt": ""}), ["zip archive", "unzip -l"]),
        ("a.db", b"SQLite format 3\0", ["SQLite", "`sql`"]),
        ("lfs.pdf", b"version https://git-lfs.github.com/spec/v1\n", ["Git LFS pointer", "git lfs pull"]),
        ("login.pdf", b"<!DOCTYPE html><p>Sign in", ["HTML page, despite its name"]),
        ("empty.pptx", b"", ["is empty"]),
        ("cut.docx", docx("")[:200], ["damaged"]),
        ("odd.docx", re.sub(rb"(?<=PK\x01\x02..).", b"\xff", docx("")), ["damaged"]),
        ("broken.docx", docx("<w:p>"), ["damaged, in word/document.xml"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_format_and_a_next_step(shared_desk, agent, name, content, words):
    shared_desk.write({name: content})
    refusal = agent.refusal("read", targets=[name])
    assert all(word in refusal for word in words), refusal


def test_bombs_are_refused(shared_desk, agent):
    header = bytearray(image((1, 1), "BMP"))
    header[18:26] = (20_000).to_bytes(4, "little") * 2
    shared_desk.write({"bomb.docx": docx(" " * 61_000_000), "bomb.bmp": bytes(header)})
    for name in ("bomb.docx", "bomb.bmp"):
        assert "over the limit" in agent.refusal("read", targets=[name])


def test_content_counts_and_not_the_name(shared_desk, agent):
    shared_desk.write({"download": docx(paragraph("Hello")), "mislaid.docx": pdf("Hello")})
    assert agent.call("read", targets=["download:1"]) == "download:1-1 (of 1 line)\n1\tHello"
    assert agent.call("read", targets=["mislaid.docx"]) == "mislaid.docx:1 (page 1 of 1)\nHello"


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 12), st.integers(1, 30), st.sampled_from([6, 10, 20]))))
def test_no_layout_loses_or_repeats_a_word(places):
    words = [
        Word(f"w{number}w", 10 * x, 10 * x + 5 * width, 9 * y, size, True)
        for number, (x, y, width, size) in enumerate(places)
    ]
    assert sorted(re.findall(r"w\d+w", " ".join(laid_out(words)))) == sorted(word.text for word in words)
