"""Which format a file has, and what to do about one that is not read."""

import os
import re
import zipfile
from enum import Enum
from typing import BinaryIO

from deskmate.base.errors import Denied, DeskmateError, NotText
from deskmate.sources.formats import workbook
from deskmate.sources.formats.parts import ZIP_ERRORS
from deskmate.text.wording import size


class FileKind(Enum):
    """The formats that are read."""

    PDF = "PDF"
    WORD = "Word document"
    SLIDES = "presentation"
    WORKBOOK = "workbook"
    IMAGE = "image"


_EXTENSIONS = {
    FileKind.PDF: "pdf",
    FileKind.WORD: "docx docm dotx dotm",
    FileKind.SLIDES: "pptx pptm ppsx ppsm potx",
    FileKind.WORKBOOK: " ".join(workbook.EXTENSIONS),
    FileKind.IMAGE: "png jpg jpeg gif webp tif tiff bmp ico avif jp2",
}
KINDS = {extension: kind for kind, extensions in _EXTENSIONS.items() for extension in extensions.split()}

_TO_WORD = "`soffice --headless --convert-to docx` makes one that is read"
_TO_SLIDES = "`soffice --headless --convert-to pptx` makes one that is read"
_EXPORT = "export it as a PDF"
# By extension: what it is, and the next step.
UNREAD_DOCUMENTS = {
    "doc": ("a Word 97-2003 document", _TO_WORD),
    "odt": ("an OpenDocument text", _TO_WORD),
    "ppt": ("a PowerPoint 97-2003 presentation", _TO_SLIDES),
    "odp": ("an OpenDocument presentation", _TO_SLIDES),
    "epub": ("an EPUB book", "`pandoc -t gfm` makes text of it"),
    "pages": ("an Apple Pages document", _EXPORT),
    "numbers": ("an Apple Numbers workbook", "export it as xlsx"),
    "vsdx": ("a Visio drawing", _EXPORT),
    "xps": ("an XPS document", _EXPORT),
}
# By how the file starts.
_UNREAD = (
    (rb"version https://git-lfs", "a Git LFS pointer", "`git lfs pull` gets the file"),
    (rb"SQLite format 3\0", "an SQLite database", "the `sql` tool queries it"),
    (rb"PAR1", "a Parquet table", "the `sql` tool queries it"),
    (rb"PK(\x03\x04|\x05\x06)", "a zip archive", "`unzip -l` lists its files"),
    (rb"\x1f\x8b", "gzip data", "`gzip -dk` or `tar -xf` unpacks it"),
    (rb"BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar", "a tar or compressed archive", "`tar -tf` lists its files"),
    (rb"7z\xbc\xaf|Rar!", "a 7-Zip or RAR archive", "`7z l` lists its files"),
    (rb"\xd0\xcf\x11\xe0", "an Office 97-2003 or Outlook file", "save it in a current format, or as a PDF"),
    (rb"\{\\rtf", "an RTF document", _TO_WORD),
    (rb"....ftyp(hei|mif1)", "a HEIC image", "`magick` or `sips` makes a PNG of it"),
    (rb"8BPS", "a Photoshop image", "`magick` makes a PNG of it"),
    (rb"....ftyp|RIFF....(WAVE|AVI)|ID3|OggS|fLaC|\x1a\x45\xdf\xa3", "sound or video", "`ffprobe` describes it"),
    (rb"\x7fELF|MZ|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe|\0asm", "compiled code", "read its source, or run `objdump`"),
    (rb"\x93NUMPY|\x89HDF|\x80[\x02-\x05]", "NumPy, HDF5 or pickled data", "load it in Python"),
    (rb"wOF[F2]|OTTO|\0\x01\0\0\0", "a font", "`fc-scan` describes it"),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)", "an HTML page", "copy it to a name that ends in .html"),
)
_IMAGE = rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM....\0\0\0\0|....ftypavi[fs]|....jP  "
_ICON = rb"\0\0\x01\0[^\0]\0"
_MAIN_FOLDERS = {"word": FileKind.WORD, "ppt": FileKind.SLIDES, "xl": FileKind.WORKBOOK}
_OLE = b"\xd0\xcf\x11\xe0"
# The stream's name, then its length and type. Excel 5 and 95 call it Book.
_WORKBOOK_STREAM = re.compile(rb"(?is)W\0o\0r\0k\0b\0o\0o\0k\0|B\0o\0o\0k\0\0\0.{54}\x0a\0\x02")
_HEAD = 1024
_OLE_REACH = 50_000_000


def is_image(head: bytes) -> bool:
    return bool(re.match(_IMAGE + b"|" + _ICON, head, re.DOTALL))


def may_be_document(head: bytes) -> bool:
    return _is_pdf(head) or head.startswith((b"PK\3\4", _OLE))


def kind_of(file: BinaryIO, name: str) -> FileKind:
    """By content, whatever the name says. It may read much of the file, so call it in a worker."""
    head, extension = file.read(_HEAD), name.rpartition(".")[2].lower()
    try:
        if _is_pdf(head) or (extension == "pdf" and b"%PDF-" in head):
            return FileKind.PDF
        if is_image(head):
            return FileKind.IMAGE
        if head.startswith(b"PK\3\4") and (kind := _zipped_kind(file, head, name, KINDS.get(extension))):
            return kind
        if head.startswith(_OLE) and extension not in UNREAD_DOCUMENTS:
            streams = file.read(_OLE_REACH)
            if "EncryptedPackage".encode("utf-16-le") in streams:
                raise Denied(f"{name} is protected by a password; ask for a copy without one")
            is_workbook = bool(_WORKBOOK_STREAM.search(streams))
            if is_workbook and KINDS.get(extension) == FileKind.WORKBOOK:  # it may have a Word document embedded
                return FileKind.WORKBOOK
            for stream, usual in (("WordDocument", "doc"), ("PowerPoint Document", "ppt")):
                extension = usual if stream.encode("utf-16-le") in streams else extension
            if extension not in UNREAD_DOCUMENTS and is_workbook:
                return FileKind.WORKBOOK
        raise _refusal(name, extension, head, os.fstat(file.fileno()).st_size)
    finally:
        file.seek(0)


def _is_pdf(head: bytes) -> bool:
    """A script that serves one often prints a blank line or a byte order mark first."""
    return bool(re.match(rb"[\s\xef\xbb\xbf]*%PDF-", head))


def _zipped_kind(file: BinaryIO, head: bytes, name: str, expected: FileKind | None) -> FileKind | None:
    if b"opendocument.spreadsheet" in head:
        return FileKind.WORKBOOK
    try:
        folders = {member.replace("\\", "/").partition("/")[0] for member in zipfile.ZipFile(file).namelist()}
    except ZIP_ERRORS:
        raise NotText(f"{name} is damaged or incomplete: its zip cannot be opened") from None
    if "[Content_Types].xml" not in folders:
        return None
    usual = (kind for folder, kind in _MAIN_FOLDERS.items() if folder in folders)
    return next(usual, expected if expected in _MAIN_FOLDERS.values() else None)


def _refusal(name: str, extension: str, head: bytes, length: int) -> DeskmateError:
    for mark, usual in ((b"opendocument.text", "odt"), (b"opendocument.presentation", "odp"), (b"epub+zip", "epub")):
        extension = usual if mark in head else extension
    despite = ", despite its name" if extension in KINDS else ""
    if not length:
        return NotText(f"{name} is empty")
    known = next((rest for start, *rest in _UNREAD if re.match(start, head, re.DOTALL)), None)
    if described := UNREAD_DOCUMENTS.get(extension) or known:
        form = "a binary file" if b"\0" in head else "a file"
        return NotText(f"{name} is {described[0]}{despite}, {form} that is not read ({size(length)}); {described[1]}")
    if b"\0" not in head and despite:
        return NotText(f"{name} is text, or damaged{despite}; copy it to a name that ends in .txt to see")
    return NotText(f"{name} is a binary file ({size(length)}) of no format that is read{despite}; `file` may name it")
