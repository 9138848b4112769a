"""Workbooks for tests, in each format. xls, xlsb and ods are written record by record, and are as small as can be."""

import datetime as dt
import struct
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import xlwt


def save(desk, name, sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(desk.root / name)


def rewrite(path, change):
    """`change` takes a part's name and text, and gives both."""
    with zipfile.ZipFile(path) as archive:
        parts = [change(name, archive.read(name).decode()) for name in archive.namelist()]
    write_zip(path, dict(parts))


def write_zip(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def save_xls(path, title, rows):
    book = xlwt.Workbook()
    sheet, day = book.add_sheet(title), xlwt.easyxf(num_format_str="YYYY-MM-DD")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(number, column, value, *([day] if isinstance(value, dt.date) else []))
    book.save(path)


def save_ods(path, title, rows):
    """A value that starts with `<` is a cell's XML."""

    def cell(value):
        if isinstance(value, dt.date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
        if not isinstance(value, str):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
        return value if value.startswith("<") else text

    names = [f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")]
    names.append('xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"')
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    sheet = f'<office:spreadsheet><table:table table:name="{title}">{body}</table:table></office:spreadsheet>'
    content = f"<office:document-content {' '.join(names)}><office:body>{sheet}</office:body></office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    write_zip(path, {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def save_xlsb(path, title, rows):
    def record(kind, data=b""):
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(data)]) + data

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def cell(column, value):
        if isinstance(value, str):
            return record(6, struct.pack("<II", column, 0) + text(value))
        if isinstance(value, dt.date):
            return record(5, struct.pack("<IId", column, 1, (value - dt.date(1899, 12, 30)).days))
        return record(5, struct.pack("<IId", column, 0, value))

    cells = b"".join(
        record(0, struct.pack("<I21x", number)) + b"".join(cell(*item) for item in enumerate(row))
        for number, row in enumerate(rows)
    )
    extent = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
    sheets = record(156, struct.pack("<II", 0, 1) + text("rId1") + text(title))
    styles = b"".join(record(47, struct.pack("<HH12x", 0, number_format)) for number_format in (0, 14))
    relation = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    parts = {
        "_rels/.rels": relation.format(f"{kind}officeDocument", "xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": relation.format(f"{kind}worksheet", "worksheets/sheet1.bin"),
        "xl/workbook.bin": record(131) + record(143) + sheets + record(144) + record(157, bytes(26)) + record(132),
        "xl/styles.bin": record(617, struct.pack("<I", 2)) + styles + record(618),
        "xl/worksheets/sheet1.bin": record(129) + extent + record(145) + cells + record(146) + record(130),
    }
    write_zip(path, parts)


WRITERS = {"xls": save_xls, "xlsb": save_xlsb, "ods": save_ods}
