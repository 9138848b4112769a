"""HTML as Markdown. Runs in a worker process."""

import re
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from deskmate.text.wording import script

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_UNSEEN = "script, style, template, svg, canvas, a.headerlink"
_MAIN = "main, [role=main]"
_FURNITURE = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search], body > footer, body > header:has(nav)"
)
_LINE_NUMBERS = (
    ".linenos, .lineno, .linenodiv, .lnt, .ln, .line-number, .linenumber, .line-numbers-rows, .hljs-ln-numbers, "
    ".blob-num, .gutter, .rouge-gutter"
)
_CODE_LINES = ".blob-code, .hljs-ln-code"  # cells that each hold one line
_LEAST_TEXT = 200
_LONGEST_SCRIPT = 24
_LIMIT = 4_000_000


def to_markdown(html: str, url: str) -> tuple[str, str]:
    """The text, and a note on what it leaves out. Content is never traded for brevity: in doubt, all is kept."""
    from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html)
    title = " ".join(node.text().split()) if (node := tree.css_first("head > title")) else ""
    scripted = tree.css_first("script") is not None
    base = node.attributes["href"] if (node := tree.css_first("base[href]")) else ""
    _name_icons(tree)
    for node in reversed(tree.css(_UNSEEN)):
        node.decompose()
    if tree.body is None:
        return title, "the page has frames and no text; raw=true shows their URLs"
    content, note = _content(tree.body)
    _plain_code(content)
    _mark_scripts(content)
    _prepare(content, _join(url, base or ""))
    options = ConversionOptions(
        extract_metadata=False, compact_tables=True, preprocessing=PreprocessingOptions(enabled=False)
    )
    result = convert(content.html or "", options)
    text = (result.content or "").strip()
    if result.warnings or not text:
        text = content.text(separator="\n", strip=True).strip()
        note = "as plain text, since its markup could not be converted" if text else ""
    if scripted and len(text) < _LEAST_TEXT:
        note = "the page may need JavaScript, which is not run; raw=true shows its source"
    if title and title not in text[:1000] and not text.startswith("# "):
        text = f"# {title}\n\n{text}"
    if len(text) > _LIMIT:
        text, note = text[:_LIMIT], f"cut short at {_LIMIT} characters of Markdown"
    return text, note


def _content(body: "LexborNode") -> tuple["LexborNode", str]:
    """Drop the menus, if that leaves real content. Keep only the main part, if it holds nearly all the rest."""
    whole = _weight(body)
    menus = [node for node in body.css(_FURNITURE) if _is_menu(node)]
    if whole - sum(map(_weight, menus)) >= _LEAST_TEXT:
        for node in reversed(menus):
            node.decompose()
    mains = body.css(_MAIN)
    if len(mains) == 1 and _weight(mains[0]) >= _LEAST_TEXT:
        inside = mains[0]
        same_blocks = len(inside.css("pre, table, h1")) == len(body.css("pre, table, h1"))
        if same_blocks and _prose(body) - _prose(inside) <= _prose(inside) / 10:
            body = inside
    return body, "without the page's menus and margins; raw=true gives all" if _weight(body) < whole else ""


def _is_menu(node: "LexborNode") -> bool:
    return not node.css_first("pre, table, h1, main, article") and _prose(node) < _LEAST_TEXT


def _weight(node: "LexborNode") -> int:
    return len(node.text(strip=True))


def _prose(node: "LexborNode") -> int:
    return _weight(node) - sum(map(_weight, node.css("a")))


def _name_icons(tree: "LexborHTMLParser") -> None:
    """An icon may be all that a cell or a link says."""
    labels = {node.id: node for node in tree.css("[id]")} if tree.css_first("svg[aria-labelledby]") else {}
    for icon in tree.css("svg, i[aria-label], span[role=img], td i[title]"):
        title = labels.get(icon.attributes.get("aria-labelledby")) or icon.css_first("title")
        label = icon.attributes.get("aria-label") or (title.text() if title else icon.attributes.get("title"))
        if not label and icon.tag == "svg" and (parent := icon.parent) and not parent.text(strip=True):
            label = parent.attributes.get("aria-label") or parent.attributes.get("title")
            label = None if parent.attributes.get("role") == "img" else label  # it is named itself
        if label and (icon.tag == "svg" or not icon.text(strip=True)):
            icon.insert_before(f" {' '.join(label.split())} ")


def _plain_code(content: "LexborNode") -> None:
    """Highlighters put line numbers beside the code, often with both in a table."""
    from selectolax.lexbor import LexborHTMLParser

    for table in reversed(content.css("table")):
        cells, lines = table.css("td, th"), table.css(_CODE_LINES)
        numbers = "".join(cell.text() for cell in cells[::2])
        if (
            not cells
            or not re.fullmatch(r"[\d\s]*", numbers)
            or any(len(row.css("td")) != 2 for row in table.css("tr"))
        ):
            continue
        if lines:
            code = "\n".join(line.text().rstrip("\n") for line in lines)
            table.replace_with(LexborHTMLParser(f"<pre>{escape(code)}</pre>").css("pre")[0])
        elif len(cells) == 2 and numbers.strip() and (block := cells[1].css_first("pre")):
            table.replace_with(block)
    for block in content.css("pre"):
        for number in reversed(block.css(_LINE_NUMBERS)):
            if number.tag != "pre" and re.fullmatch(r"[\d\s]*", number.text()):
                number.decompose()
        for line in block.css("div, li, .line"):  # a style sheet, and no line end, may put each on a line of its own
            after = line.next
            if after and after.tag == line.tag and not line.text().endswith("\n") and not line.css_first("br"):
                line.insert_after("\n")
        for line_break in block.css("br"):
            line_break.replace_with("\n")
        block.unwrap_tags(["div", "ol", "li"], delete_empty=True)


def _mark_scripts(content: "LexborNode") -> None:
    """`2<sup>31</sup>` is not 231. A footnote's link needs no sign, nor does small print."""
    for node in reversed(content.css("sup, sub")):
        if not node.css_first("a, img") and len(node.text()) <= _LONGEST_SCRIPT:
            node.replace_with(script("^" if node.tag == "sup" else "_", node.text()))


def _prepare(content: "LexborNode", base: str) -> None:
    """Make links absolute, and show what a click would: tabs and folded sections."""
    for name in ("href", "src"):
        for node in content.css(f"[{name}]"):
            target = (node.attributes[name] or "").strip()
            if target.lower().startswith(("data:", "javascript:")):
                node.attrs[name] = ""
            elif not target.startswith("#"):
                node.attrs[name] = _join(base, target)
    for name in ("hidden", "style", "aria-hidden", "title"):
        for node in content.css(f"[{name}]"):
            del node.attrs[name]
    for wrapper in content.css("div[class*=highlight-]"):  # where Sphinx and GitHub name the language
        language = re.search(r"highlight-(?:source-)?(?!default)(\w+)", wrapper.attributes["class"] or "")
        if language and (block := wrapper.css_first("pre")):
            block.attrs["class"] = f"language-{language[1]}"
    for node in reversed(content.css("noscript")):
        node.unwrap()


def _join(base: str, target: str) -> str:
    try:
        return urljoin(base, target)
    except ValueError:
        return target
