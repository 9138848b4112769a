"""How people write numbers and dates. Each pattern also works in DuckDB, and on a text's shape."""

import re

MISSING = ("n/a", "na", "n.a.", "null", "none", "nan", "-", "--", "–", "—", "\\n")
ERROR = re.compile(r"#[A-Z_/09]+[!?]?|Err:\d+|=.* \(not calculated\)", re.DOTALL)

_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|KRW|RUB"
_CURRENCY = rf"[$€£¥₹₩₽₺₪]|[A-Z]{{1,2}}\$|(?:{_CODES}) "
_UNIT = rf" ?(?:[$€£¥₹₩₽₺₪%円元]|{_CODES}|kr|zł|Kč|kg|km|cm|mm|ml|ms|pcs|°C|°F)| (?:g|m|l|h|s|t|min|lb)"
_EXPONENT = r"\d+[.,]\d+[eE][-+]?\d+|\d+[eE][-+]\d+"
# The digits of a number, by its decimal sign.
DIGITS = {
    ".": r"(?:\d+|[1-9]\d{0,2}(?:[,' ’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?|\.\d+",
    ",": r"(?:\d+|[1-9]\d{0,2}(?:[.' ’]\d{3})+)(?:,\d+)?",
}


def number_pattern(digits: str) -> str:
    before, after = f"(?:(?:{_CURRENCY}) ?)?", f"(?:{_UNIT})?"
    amount = f"(?:{digits}|{_EXPONENT}){after}"
    return rf"[-−+]?{before}{amount}|{before}[-−]{amount}|{before}{amount}-|{before}\({before}{amount}\){after}"


NUMBER = re.compile(number_pattern("|".join(DIGITS.values())), re.ASCII)

_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
ISO_DATE = rf"\d{{4}}-\d\d-\d\d(?:[ T]{_CLOCK})?"
ZONED_DATE = rf"\d{{4}}-\d\d-\d\d[ T]{_CLOCK} ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d",
    rf"\d\d?\.?[- ]{_MONTH},?[- ]\d\d(?:\d\d)?|{_MONTH}\.? \d\d?,? \d{{4}}",
)
DATE = re.compile(rf"{ZONED_DATE}|{ISO_DATE}|(?:{'|'.join(_DAYS)})(?:,? {_CLOCK}(?: ?[AaPp][Mm])?)?", re.ASCII)
DURATION = re.compile(r"\d+:\d\d:\d\d(?:\.\d+)?|\d\d:\d\d", re.ASCII)

_LEADING_ZERO = re.compile(r"0(?<![\d.,]0)")
_SHAPE = bytes.maketrans(b"012345678\1", b"9999999990")


def shapes_of(texts: str) -> list[bytes]:
    """Of texts between NULs: each digit becomes 9, but for a zero that starts a number. A column has few shapes."""
    return _LEADING_ZERO.sub("\1", texts).encode().translate(_SHAPE).split(b"\0")
