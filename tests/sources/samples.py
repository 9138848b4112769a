"""Small documents, made on the spot."""

import base64
import io
import json
import zipfile

import xlsxwriter
from PIL import Image

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def image(size, form="PNG", mode="RGB", color="teal", **options):
    Image.new(mode, size, color).save(buffer := io.BytesIO(), form, **options)
    return buffer.getvalue()


def pdf(*pages):
    """Each page is its lines of text."""
    lines = (" ".join(f"({line}) '" for line in text.splitlines()) for text in pages)
    return drawn_pdf(*(f"BT /F1 10 Tf 12 TL 40 780 Td {text} ET" for text in lines))


def placed(*words, size=10):
    """A page's drawing, of texts at their x and y."""
    return " ".join(f"BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, text in words)


def drawn_pdf(*streams, page="", catalog="", objects=(), trailer=""):
    """`page` and `catalog` are more entries for those. `objects` are numbered from 5, and the pages follow them."""
    first = 5 + len(objects)
    kids = " ".join(f"{first + 2 * number} 0 R" for number in range(len(streams)))
    unmapped = (
        "/Type /Font /Subtype /Type0 /BaseFont /Odd /Encoding /Identity-H /DescendantFonts [<< /Type /Font "
        "/Subtype /CIDFontType2 /BaseFont /Odd /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) >> >>]"
    )
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(streams)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< {unmapped} >>",
        *objects,
    ]
    for number, stream in enumerate(streams):
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {first + 1 + 2 * number} 0 R "
            f"/Resources << /Font << /F1 3 0 R /Odd 4 0 R >> >> {page} >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode("latin-1")


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def docx(body, *, strict=False, **parts):
    """`parts`, such as `footnotes`, are given by what their root holds."""
    office = "http://purl.oclc.org/ooxml" if strict else "http://schemas.openxmlformats.org"
    year = "" if strict else "2006/"
    links = f"{office}/officeDocument/{year}relationships"
    spaces = f'xmlns:w="{office}/wordprocessingml/{year}main" xmlns:r="{links}"'
    spaces += f' xmlns:m="{office}/officeDocument/{year}math"'

    def relationships(targets):
        rows = (f'<Relationship Id="{kind}" Type="{links}/{kind}" Target={to}/>' for kind, to in targets.items())
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(rows)}</Relationships>'

    targets = {name: f'"{name}.xml"' for name in parts} | {"hyperlink": '"https://example.org/" TargetMode="External"'}
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relationships({"officeDocument": '"word/document.xml"'}),
            "word/_rels/document.xml.rels": relationships(targets),
            "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
        }
        | {f"word/{name}.xml": f"<w:{name} {spaces}>{inner}</w:{name}>" for name, inner in parts.items()}
    )


def cell(source, *outputs, kind="code"):
    fields = {"cell_type": kind, "metadata": {}, "source": source.splitlines(keepends=True)}
    return fields | ({"execution_count": 1, "outputs": list(outputs)} if kind == "code" else {})


def ipynb(*cells, **style):
    """As Jupyter writes one, unless `style` says otherwise."""
    metadata = {"kernelspec": {"language": "python", "name": "python3"}}
    content = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(content, **{"indent": 1, "sort_keys": True, "ensure_ascii": False} | style) + "\n"


def workbook(*rows):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        book.add_worksheet("Q 1").write_column(0, 0, rows)
    return buffer.getvalue()
