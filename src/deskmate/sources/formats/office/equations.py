"""An Office equation, in LaTeX."""

from xml.etree.ElementTree import Element

from deskmate.sources.formats.office.package import value

_FORMS = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "sSup": "{e}^{{{sup}}}",
    "sSub": "{e}_{{{sub}}}",
    "sSubSup": "{e}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{e}",
    "limLow": "{e}_{{{lim}}}",
    "limUpp": "{e}^{{{lim}}}",
    "func": "{fName} {e}",
    "bar": r"\overline{{{e}}}",
}
_OPERANDS = ("e", "num", "den", "sub", "sup", "lim", "fName", "deg")


def latex(element: Element) -> str:
    tag = element.tag
    if tag == "t":
        return element.text or ""
    if tag.endswith("Pr") or tag == "del":
        return ""
    if tag == "d":
        signs = (("begChr", "("), ("sepChr", "|"), ("endChr", ")"))
        start, joint, end = (_sign(element, f"dPr/{name}", default) for name, default in signs)
        return start + joint.join(map(latex, element.findall("e"))) + end
    if tag in ("m", "eqArr"):
        rows = r" \\ ".join(latex(row) for row in element if row.tag in ("mr", "e"))
        return rf"\begin{{matrix}}{rows}\end{{matrix}}"
    if tag == "mr":
        return " & ".join(map(latex, element))
    if tag not in (*_FORMS, "rad", "nary", "acc"):
        return "".join(map(latex, element))
    parts = dict.fromkeys(_OPERANDS, "") | {child.tag: latex(child) for child in element}
    if tag == "rad":
        return rf"\sqrt[{parts['deg']}]{{{parts['e']}}}".replace("[]", "", not parts["deg"])
    if tag == "nary":
        limits = "".join(f"{sign}{{{parts[name]}}}" for sign, name in (("_", "sub"), ("^", "sup")) if parts[name])
        return f"{_sign(element, 'naryPr/chr', '∫')}{limits} {parts['e']}"
    if tag == "acc":
        return parts["e"] + _sign(element, "accPr/chr", "\u0302")
    if tag == "f" and value(element, "fPr/type") == "noBar":
        return rf"{{{parts['num']} \atop {parts['den']}}}"
    return _FORMS[tag].format_map(parts)


def _sign(element: Element, path: str, default: str) -> str:
    given = value(element, path)
    return default if given is None else given
