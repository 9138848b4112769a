"""What Word works out as it shows a paragraph: whether it is a heading, and its number in a list."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from deskmate.sources.formats.office.package import number, value

_LEVELS = 9
_STYLE_DEPTH = 20
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9}
_ROMAN |= {"v": 5, "iv": 4, "i": 1}


class WordStyles:
    """A document's styles and lists. Ask for labels in the order of the text, since each one counts."""

    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {style.get("styleId"): style for style in styles.iterfind("style")}
        self._lists = {entry.get("numId"): entry for entry in numbering.iterfind("num")}
        self._designs = {design.get("abstractNumId"): design for design in numbering.iterfind("abstractNum")}
        self._counters: dict[Element, dict[int, int]] = {}
        self._restarted: set[tuple[str, int]] = set()

    def heading_level(self, properties: Element | None) -> int:
        """0 for body text. Built-in styles have English names in the file, whatever Word's language."""
        for style, own in self._chain(properties):
            if (level := value(own, "outlineLvl")) is not None:
                return (number(level) + 1) % (_LEVELS + 1)
            if found := re.fullmatch(r"heading (\d)|title", (value(style, "name") or "").lower()):
                return int(found[1] or 1)
        return 0

    def label(self, properties: Element | None) -> str:
        """Such as `2.1 ` or `  - `, with its indentation."""
        chain = [numbered for _, own in self._chain(properties) if own is not None for numbered in own.findall("numPr")]
        list_id = next(filter(None, (value(numbered, "numId") for numbered in chain)), "")
        depth = min(number(next(filter(None, (value(numbered, "ilvl") for numbered in chain)), "")), _LEVELS - 1)
        entry = self._lists.get(list_id)
        if entry is None or (design := self._design(entry)) is None:
            return ""
        levels = [_level(entry, design, at) for at in range(depth + 1)]
        counters = self._counters.setdefault(design, {})
        restart = value(entry, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (list_id, depth) not in self._restarted:
            self._restarted.add((list_id, depth))
            counters[depth] = number(restart) - 1
        for at, level in enumerate(levels):
            counters[at] = counters[at] + (at == depth) if at in counters else number(value(level, "start"))
        for deeper in range(depth + 1, _LEVELS):
            if deeper in counters and value(_level(entry, design, deeper), "lvlRestart") != "0":
                del counters[deeper]
        if value(levels[-1], "numFmt") == "bullet":
            return "  " * depth + "- "

        def spelt(found: re.Match[str]) -> str:
            at = min(int(found[1]) - 1, depth)
            is_legal = value(levels[-1], "isLgl") is not None
            return counted(counters[at], "" if is_legal else value(levels[at], "numFmt") or "")

        text = re.sub(r"%([1-9])", spelt, value(levels[-1], "lvlText") or "").strip()
        return f"{'  ' * depth}{text} " if text else ""

    def _design(self, entry: Element) -> Element | None:
        design = self._designs.get(value(entry, "abstractNumId"))
        if style := value(design, "numStyleLink"):
            return next((other for other in self._designs.values() if value(other, "styleLink") == style), design)
        return design

    def _chain(self, properties: Element | None) -> Iterator[tuple[Element | None, Element | None]]:
        """A paragraph's own properties, then each style that it is based on with that one's."""
        yield None, properties
        name = value(properties, "pStyle")
        for _ in range(_STYLE_DEPTH):
            if not name or (style := self._styles.get(name)) is None:
                return
            yield style, style.find("pPr")
            name = value(style, "basedOn")


def counted(position: int, form: str) -> str:
    """A number in a form such as `lowerLetter` or `romanUcPeriod`."""
    lowered = form.lower()
    if "roman" in lowered and 0 < position < 4000:
        text = ""
        for letters, worth in _ROMAN.items():
            times, position = divmod(position, worth)
            text += letters * times
    elif ("letter" in lowered or "alpha" in lowered) and 0 < position < 1000:
        text = chr(ord("a") + (position - 1) % 26) * ((position + 25) // 26)
    else:
        return "" if form == "none" else f"{position:0{2 if form == 'decimalZero' else 1}}"
    return text.upper() if "upper" in form or "Uc" in form else text


def _level(entry: Element, design: Element, depth: int) -> Element | None:
    own = entry.find(f"lvlOverride[@ilvl='{depth}']/lvl")
    return design.find(f"lvl[@ilvl='{depth}']") if own is None else own
