"""What Word and PowerPoint draw alike: charts, diagrams, and the text of shapes."""

import datetime as dt
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from deskmate.sources.formats.office.equations import latex
from deskmate.sources.formats.office.package import Package, children, number
from deskmate.sources.formats.office.runs import LOWERED, RAISED, STRUCK, Run, joined, link_mark, one_line, table_lines

_DAY_ZERO = dt.date(1899, 12, 30)


def graphic_lines(package: Package, part: str, data: Element) -> list[str]:
    """Of a `graphicData` that is a chart or a diagram."""
    if (chart := data.find("chart")) is not None:
        return list(_chart(package.xml(package.target(part, chart.get("r:id")))))
    if (ids := data.find("relIds")) is not None:
        points = package.xml(package.target(part, ids.get("r:dm"))).iterfind("ptLst/pt")
        return ["[diagram]", *(f"- {one_line(text)}" for point in points if (text := plain_text(point)))]
    return []


def described(kind: str, properties: Element | None) -> str:
    """By its alternative text."""
    about = "" if properties is None else properties.get("descr") or properties.get("title") or ""
    return f"[{kind}: {' '.join(about.split())}]" if about.strip() else f"[{kind}]"


def plain_text(element: Element | None) -> str:
    paragraphs = () if element is None else element.iter("p")
    return "\n".join(filter(None, (paragraph_text(paragraph, {}) for paragraph in paragraphs)))


def paragraph_text(paragraph: Element, addresses: dict[str, str]) -> str:
    runs = []
    for child in children(paragraph):
        if child.tag == "br":
            runs.append(Run("\n"))
        elif child.tag == "m":
            runs.append(Run(f"${latex(child)}$"))
        elif child.tag in ("r", "fld"):
            link, style = child.find("rPr/hlinkClick"), next(child.iterfind("rPr"), Element(""))
            address = "" if link is None else addresses.get(link.get("r:id", ""))
            marks = [link_mark(address)] if address else []
            if style.get("strike", "noStrike") != "noStrike":
                marks.append(STRUCK)
            if (shift := style.get("baseline", "0")) not in ("0", "0%"):
                marks.append(LOWERED if shift.startswith("-") else RAISED)
            runs.append(Run(child.findtext("t", ""), tuple(marks)))
    return joined(runs).strip()


def _chart(space: Element) -> Iterator[str]:
    """The data that was saved with it, with a row for each category."""
    plots = [plot for plot in space.iterfind("chart/plotArea/*") if plot.tag.endswith("Chart")]
    kinds = " and ".join(dict.fromkeys(plot.tag.removesuffix("Chart") for plot in plots))
    title = one_line(plain_text(space.find("chart/title")))
    yield f"[{kinds} chart{f': {title}' if title else ''}]".replace("[ ", "[")
    if axes := list(filter(None, map(plain_text, space.iterfind("chart/plotArea/*/title")))):
        yield f"axes: {one_line(', '.join(axes))}"
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for order, series in enumerate((series for plot in plots for series in plot.iterfind("ser")), 1):
        name = " ".join(found.text or "" for found in series.iterfind("tx//v")) or f"series {order}"
        columns = tables.setdefault(tuple(_points(series, "cat", "xVal").items()), [])
        columns.append((name, _points(series, "val", "yVal")))
        if sizes := _points(series, "bubbleSize"):
            columns.append((f"{name} size", sizes))
    if not any(points for columns in tables.values() for _, points in columns):
        yield "(its data is not in a form that is read)"
        return
    for categories, columns in tables.items():
        labels = dict(categories)
        indexes = sorted(labels.keys() | {index for _, points in columns for index in points})
        rows = [[labels.get(at, str(at + 1)), *(points.get(at, "") for _, points in columns)] for at in indexes]
        yield from table_lines([["", *(name for name, _ in columns)], *rows])


def _points(series: Element, *tags: str) -> dict[int, str]:
    """By index. An outer level of categories names only the first of its group."""
    data = next((child for child in series if child.tag in tags), Element(""))
    is_date = bool(re.search("yy|mmm|d.m|m.d", data.findtext(".//formatCode", "")))
    points: dict[int, str] = {}
    for level in data.findall(".//lvl") or [data]:
        own = {number(point.get("idx")): point.findtext("v", "") for point in level.iter("pt")}
        outer = ""
        for index in points:
            outer = own.get(index, outer)
            points[index] = f"{outer} {points[index]}".strip()
        points = points or {index: _shown(text, is_date=is_date) for index, text in own.items()}
    return points


def _shown(text: str, *, is_date: bool) -> str:
    if is_date and re.fullmatch(r"\d{1,6}(\.0+)?", text):
        return str(_DAY_ZERO + dt.timedelta(float(text)))
    return f"{float(text):.15g}" if re.fullmatch(r"-?\d+\.\d{12,}(?:E[-+]?\d+)?", text) else text
