"""What lies on top of a PDF's page: form fields, comments and links. Imported only by the process that parses."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from deskmate.sources.formats.pdf.words import Box

_MARKUP = {
    pdfium.FPDF_ANNOT_HIGHLIGHT: "highlight",
    pdfium.FPDF_ANNOT_UNDERLINE: "underline",
    pdfium.FPDF_ANNOT_SQUIGGLY: "underline",
    pdfium.FPDF_ANNOT_STRIKEOUT: "strike-out",
    pdfium.FPDF_ANNOT_REDACT: "redaction mark",
}
_NAMES = _MARKUP | {
    pdfium.FPDF_ANNOT_TEXT: "comment",
    pdfium.FPDF_ANNOT_FREETEXT: "text box",
    pdfium.FPDF_ANNOT_STAMP: "stamp",
    pdfium.FPDF_ANNOT_CARET: "insertion",
    pdfium.FPDF_ANNOT_FILEATTACHMENT: "attached file",
}
_PASSWORD = 1 << 13  # among a text field's flags


class FormField(NamedTuple):
    """One field of a form, as `[name: value]`."""

    text: str
    box: Box


def annotations(pdf: Any, page: Any, text_page: Any) -> tuple[list[FormField], list[str]]:
    """The page's fields, and a line for each of its other annotations."""
    fields, lines = [], []
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        if kind == pdfium.FPDF_ANNOT_WIDGET:
            if text := _field(pdf.formenv, annotation):
                fields.append(FormField(text, _box(annotation)))
        elif kind == pdfium.FPDF_ANNOT_LINK:
            address, label = _address(pdf, annotation), _covered(annotation, text_page)
            if address and address.removeprefix("mailto:").rstrip("/") not in label:
                lines.append(f'[link on "{label}": {address}]' if label else f"[link: {address}]")
        elif kind != pdfium.FPDF_ANNOT_POPUP:
            about = f' on "{_covered(annotation, text_page)}"' if kind in _MARKUP else ""
            author, contents = _value(annotation, b"T"), _value(annotation, b"Contents")
            about += f" by {author}" if author else ""
            lines.append(f"[{_NAMES.get(kind, 'drawing')}{about}{f': {contents}' if contents else ''}]")
        pdfium.FPDFPage_CloseAnnot(annotation)
    return fields, list(dict.fromkeys(lines))


def _field(form: Any, annotation: Any) -> str:
    if not form:  # the file lists no form, but its widgets may still hold values
        name, value = _value(annotation, b"T"), _value(annotation, b"V")
        return f"[{name}: {value or '(empty)'}]" if name else ""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    name = _string(partial(pdfium.FPDFAnnot_GetFormFieldName, form, annotation)).rpartition("].")[2]
    value = _string(partial(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation))
    if kind == pdfium.FPDF_FORMFIELD_PUSHBUTTON:
        return ""
    if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
        if kind == pdfium.FPDF_FORMFIELD_RADIOBUTTON:
            name += " " + _string(partial(pdfium.FPDFAnnot_GetFormFieldExportValue, form, annotation))
        value = "checked" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "unchecked"
    elif kind == pdfium.FPDF_FORMFIELD_SIGNATURE:
        value = "signed, not verified" if pdfium.FPDFAnnot_HasKey(annotation, b"V") else "signature field"
    elif kind in (pdfium.FPDF_FORMFIELD_LISTBOX, pdfium.FPDF_FORMFIELD_COMBOBOX):
        value = ", ".join(_chosen(form, annotation)) or value
    elif value and pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        value = "(a password, not shown)"
    return f"[{name}: {value or '(empty)'}]"


def _chosen(form: Any, annotation: Any) -> Iterator[str]:
    for index in range(pdfium.FPDFAnnot_GetOptionCount(form, annotation)):
        if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, index):
            yield _string(partial(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, index))


def _address(pdf: Any, annotation: Any) -> str:
    action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(annotation))
    buffer = ctypes.create_string_buffer(pdfium.FPDFAction_GetURIPath(pdf, action, None, 0) if action else 0)
    if len(buffer):
        pdfium.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
    return buffer.value.decode(errors="replace")


def _box(annotation: Any) -> Box:
    rect = pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return left, bottom, right, top


def _covered(annotation: Any, text_page: Any) -> str:
    """The text under it. Its boxes are taken a little smaller, since they touch the neighbours."""
    boxes, quad = [], pdfium.FS_QUADPOINTSF()
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        boxes.append((min(xs), min(ys), max(xs), max(ys)))
    texts = []
    for left, bottom, right, top in boxes or [_box(annotation)]:
        inset = min(right - left, top - bottom) / 5
        texts.append(text_page.get_text_bounded(left + inset, bottom + inset, right - inset, top - inset))
    return " ".join(" ".join(texts).replace("\x02", "-").split())


def _value(annotation: Any, key: bytes) -> str:
    return _string(partial(pdfium.FPDFAnnot_GetStringValue, annotation, key))


def _string(getter: Callable[[Any, int], int]) -> str:
    """On one line."""
    buffer = ctypes.create_string_buffer(getter(None, 0))
    getter(ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
    return "\\n".join(buffer.raw.decode("utf-16-le", "replace").rstrip("\0").strip().splitlines())
