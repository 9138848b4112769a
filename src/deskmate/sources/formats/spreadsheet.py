"""Opening a workbook of any format, by its content. Runs in a worker process."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import product
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from deskmate.base.errors import Denied, NotText, TooLarge
from deskmate.sources.formats.grid import Grid, RowBlock, SheetExtras, block_of, open_workbook
from deskmate.sources.formats.ods import read_extras
from deskmate.sources.formats.sheet_xml import Area
from deskmate.sources.formats.xls import uncalculated_cells
from deskmate.sources.formats.xlsx import XlsxPackage
from deskmate.text.wording import size

UNPACKED_LIMIT = 500_000_000
_ZIP, _COMPOUND = b"PK", b"\xd0\xcf\x11\xe0"
# The stream that holds an encrypted xlsx, or the record FILEPASS right after the start of an xls.
_ENCRYPTED = re.compile(
    "EncryptedPackage".encode("utf-16-le") + rb"|\x09\x08\x10\0\0\x06\x05\0.{12}(?:\x86\0\0\0)?\x2f\0", re.DOTALL
)


class WholeSheet:
    """A `Grid` of an xls, xlsb or ods file, which is read at once and without number formats."""

    def __init__(self, workbook: Any, name: str, hidden: bool, extras: SheetExtras) -> None:
        self._workbook, self._extras, self.name, self.hidden = workbook, extras, name, hidden
        self._total: int | None = None

    def blocks(self) -> Iterator[RowBlock]:
        block = block_of(self._sheet)
        for area, value in self._extras.values:
            for row, column in product(*area):
                block.put(row, column, value)
        self._total = max((number + 1 for number, _ in block.filled_rows()), default=0)
        yield block

    def shown_blocks(self, wanted: range) -> Iterator[RowBlock]:
        return self.blocks()

    def extent(self) -> tuple[int, Sequence[Area]]:
        if self._total is None:
            next(self.blocks())
        if self._extras.merges is not None:
            return self._total or 0, self._extras.merges
        corners = self._sheet.merged_cell_ranges
        return self._total or 0, [Area(range(a, c + 1), range(b, d + 1)) for (a, b), (c, d) in corners]

    @cached_property
    def _sheet(self) -> Any:
        return self._workbook.get_sheet_by_name(self.name, load_merged_cells=self._extras.merges is None)


@contextmanager
def sheets_of(file: IO[bytes], name: str) -> Iterator[Sequence[Grid]]:
    """The sheets of cells. Damage that is found while they are read is put in words too."""
    from python_calamine import CalamineError, PasswordError

    try:
        yield _sheets(file, name)
    except PasswordError:
        raise Denied(f"{name} is protected by a password") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, EOFError, KeyError, ValueError) as error:
        raise NotText(f"{name} is damaged, or is no workbook: {str(error)[:200]}") from None


def _sheets(file: IO[bytes], name: str) -> Sequence[Grid]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    file.seek(0)
    head, is_ods = file.read(512), False
    if head.startswith(_ZIP):
        archive = zipfile.ZipFile(file)
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > UNPACKED_LIMIT:
            raise TooLarge(f"{name} unpacks to {size(unpacked)}, over the limit of {size(UNPACKED_LIMIT)}")
        parts = {part.lower() for part in archive.namelist()}
        is_ods = "content.xml" in parts
        if "encrypted-package" in parts:
            raise Denied(f"{name} is protected by a password")
        if not is_ods and "xl/workbook.bin" not in parts:
            return XlsxPackage(archive).sheets()
    elif not head.startswith(_COMPOUND):
        raise NotText(f"{name} is not an xlsx, xls, xlsb or ods workbook: {_what_it_is(head)}")
    elif _ENCRYPTED.search(file.read()):
        raise Denied(f"{name} is protected by a password")
    file.seek(0)
    workbook = open_workbook(file)
    extras: dict[str, SheetExtras] = defaultdict(SheetExtras)
    if is_ods:
        extras = read_extras(archive.open("content.xml"))
    elif head.startswith(_COMPOUND):
        unsolved = uncalculated_cells(file)
        extras |= {name: SheetExtras(None, unsolved.get(at, [])) for at, name in enumerate(workbook.sheet_names)}
    return [
        WholeSheet(workbook, s.name, s.visible != SheetVisibleEnum.Visible, extras[s.name])
        for s in workbook.sheets_metadata
        if s.typ == SheetTypeEnum.WorkSheet
    ]


def _what_it_is(head: bytes) -> str:
    if not head:
        return "it is empty"
    if head.startswith((b"\t\0\4\0", b"\t\2\6\0", b"\t\4\6\0")):
        return "it is from Excel 4 or older; save it as xlsx"
    if head.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<"):
        return "it is HTML or XML; save it as xlsx"
    return "it is damaged, or another format" if b"\0" in head else "it is text; name it .csv to read it"
