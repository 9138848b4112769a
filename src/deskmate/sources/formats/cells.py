"""A cell's value as its number format shows it."""

import datetime as dt
import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_SECTION = re.compile(rf"(?:{_LITERAL}|[^;])*", re.DOTALL)
_NUMBER_PART = re.compile(rf"{_LITERAL}|general|e[+-]0+|.", re.IGNORECASE | re.DOTALL)
_DATE_PART = re.compile(rf"{_LITERAL}|am/pm|y+|m+|d+|h+|s+|\.0+|.", re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_FRACTION = re.compile(r"(#+ +)?[?#]+/([?#]{1,4}|[1-9]\d{0,3})")
_BY_LOCALE = ("mm-dd-yy", "m/d/yy h:mm")  # the formats that follow the reader's country
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)
_AMOUNT = re.compile(r"\d[\d,]*(?:\.\d+)?(?:E[+-]\d+)?|\.\d+")
_DATE, _DATE_AND_TIME = _BY_LOCALE
# The formats that a file names only by number. Those from 27 on are East Asian and Thai, and differ by country.
BUILT_IN_FORMATS = {
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00", "#,##0", "#,##0", "#,##0.00", "#,##0.00"), 1)),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", _DATE, "d-mmm-yy", "d-mmm", "mmm-yy"), 9)),
    **dict(enumerate(("h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", _DATE_AND_TIME), 18)),
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59), *range(71, 75), 81), _DATE),
    **dict.fromkeys((32, 33, 34, 35, 75, 76), "h:mm:ss"),
    **dict.fromkeys((37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"), 45)),
}


def in_full(value: object, pattern: str) -> str:
    """As `shown`, with the exact value after it where the format hides part of that."""
    exact = plain(value)
    if not pattern or pattern == "General":
        return exact
    text = shown(value, pattern)
    return f"{text.removesuffix(f' ({exact[:10]})')} ({exact})" if _hides(value, pattern, text) else text


def plain(value: object) -> str:
    """A value with no format."""
    if isinstance(value, dt.datetime | dt.time):
        text = value.isoformat(timespec="milliseconds" if value.microsecond else "seconds").replace("T", " ")
        return text.removesuffix(" 00:00:00")
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        return str(int(value))
    return shown(value, "[h]:mm:ss" if isinstance(value, dt.timedelta) else "")


def _hides(value: object, pattern: str, text: str) -> bool:
    codes = re.sub(_LITERAL, "", pattern.lower())
    if isinstance(value, dt.timedelta):
        return "s" not in pattern.lower() and bool(round(value.total_seconds()) % 60)
    if isinstance(value, dt.date | dt.time):
        has_date = isinstance(value, dt.date)
        needed = {"y": has_date, "d": has_date and (getattr(value, "day", 1) > 1 or "m" not in codes)}
        needed["h"] = getattr(value, "hour", 0) or ("s" not in codes and getattr(value, "minute", 0))
        needed["s"] = getattr(value, "second", 0)
        return any(is_needed and code not in codes for code, is_needed in needed.items())
    if isinstance(value, bool) or not isinstance(value, int | float) or not value or not math.isfinite(value):
        return False
    exact = abs(Decimal(plain(value)))
    if "/" in codes and (parts := re.search(r"(?:(\d+) )?(\d+)/(\d+)", text)):
        return int(parts[1] or 0) + Fraction(int(parts[2]), int(parts[3])) != exact
    amounts = [*(found.replace(",", "") for found in _AMOUNT.findall(text)), re.sub(r"\D", "", text) or "0"]
    return (exact * 100 if "%" in codes else exact) not in map(Decimal, amounts)


def shown(value: object, pattern: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}" if isinstance(value, float) else value), pattern[:255])
    if isinstance(value, dt.timedelta):
        return _duration(value, pattern.lower())
    if isinstance(value, dt.date | dt.time):
        return _moment(value, pattern[:255])
    return "" if value is None else str(getattr(value, "value", value))  # an error has its text there


def _number(value: Decimal, pattern: str) -> str:
    """A format that would show nothing, or that we do not know, gives the plain number."""
    if not value.is_finite():
        return str(value)
    section, signed = _section(value, pattern)
    sign = "-" if value < 0 and signed else ""
    general = _general(abs(value))
    if not section.strip() or section == "@":
        return _general(value)
    if found := _FRACTION.fullmatch(section):
        return sign + _fraction(abs(value), mixed=bool(found[1]), below=found[2])
    parts = _NUMBER_PART.findall(section)
    if "/" in parts:
        return _general(value)
    places = [number for number, part in enumerate(parts) if part in ("0", "#", "?")]
    if not places:
        return sign + "".join(general if part.lower() == "general" else _text(part) for part in parts).strip()
    first, end = places[0] - (parts[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    value = abs(value).scaleb(2 * parts.count("%"))
    while parts[end : end + 1] == [","]:
        value, parts = value.scaleb(-3), parts[:end] + parts[end + 1 :]
    digits = _digits(value, parts[first:end], exponent=next((p for p in parts if re.match("[eE][+-]", p)), ""))
    before, after = ("".join(map(_text, side)) for side in (parts[:first], parts[end:]))
    if not re.search("[1-9]", digits):
        sign = ""
    return (sign + before + digits + after).strip()


def _section(value: Decimal, pattern: str) -> tuple[str, bool]:
    """The part of a format that applies, and whether a minus sign is still ours to write."""
    sections, position = [], 0
    while position <= len(pattern) and (found := _SECTION.match(pattern, position)):
        sections.append(found[0])
        position = found.end() + 1
    if _CONDITION.search(pattern):
        for section in sections:
            if not (test := _CONDITION.search(section)):
                return section, True
            if ("<" if value < Decimal(test[2]) else ">" if value > Decimal(test[2]) else "=") in test[1]:
                return section, True
        return "", True
    if value < 0 and len(sections) > 1 and "@" not in sections[1]:
        # Where only a colour says that it is negative, text needs the sign.
        return sections[1], not re.search("[-(−▲△]", re.sub(r"\[[^\]]*\]|_.", "", sections[1]))
    return sections[2] if value == 0 and len(sections) > 2 and "@" not in sections[2] else sections[0], True


def _digits(value: Decimal, parts: list[str], exponent: str) -> str:
    point = parts.index(".") if "." in parts else len(parts)
    whole, decimals = parts[:point], [part for part in parts[point:] if part in ("0", "#", "?")]
    if exponent:
        mantissa, _, power = f"{value:.{len(decimals)}E}".partition("E")
        return f"{mantissa}E{int(power) if value else 0:+0{len(exponent) - 1}d}"
    integer, _, fraction = f"{_EXACT.quantize(value, Decimal(1).scaleb(-len(decimals))):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    integer = integer.lstrip("0").zfill(whole.count("0"))
    if "," in whole:
        integer = f"{int(integer):,}" if integer else ""
    else:  # text may stand between the digits, as in a telephone number
        left, pieces = list(integer), []
        for part in reversed(whole):
            pieces.append((left.pop() if left else "") if part in ("0", "#", "?") else _text(part))
        integer = "".join(left + pieces[::-1])
    if fraction:
        return f"{integer}.{fraction}"
    return integer or ("" if "?" in whole else "0")


def _fraction(value: Decimal, *, mixed: bool, below: str) -> str:
    if below.isdigit():
        top, bottom = round(value * int(below)), int(below)
    else:
        top, bottom = Fraction(value).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    whole, top = divmod(top, bottom) if mixed else (0, top)
    if not top:
        return str(whole)
    return f"{whole} {top}/{bottom}" if whole else f"{top}/{bottom}"


def _general(value: Decimal) -> str:
    return f"{value:f}" if -10 < value.adjusted() < 21 else f"{value:E}"


def _text(part: str) -> str:
    if currency := re.fullmatch(r"\[\$([^-\]]*).*\]", part):
        return currency[1]
    if len(part) == 1:
        return part
    return {'"': part[1:-1], "\\": part[1:]}.get(part[0], "")


def _duration(value: dt.timedelta, pattern: str) -> str:
    sign = "-" if value.days < 0 else ""
    seconds = round(abs(value.total_seconds()))
    if "[s" in pattern:
        return f"{sign}{seconds}"
    if "[m" in pattern:
        return f"{sign}{seconds // 60}:{seconds % 60:02}"
    return f"{sign}{seconds // 3600}:{seconds // 60 % 60:02}" + (f":{seconds % 60:02}" if "s" in pattern else "")


def _moment(value: dt.date | dt.time, pattern: str) -> str:
    """Where day and month are both numbers and could be taken for each other, the ISO date follows."""
    if isinstance(value, dt.time):
        value = dt.datetime.combine(dt.date(1899, 12, 31), value)
    moment = value if isinstance(value, dt.datetime) else dt.datetime.combine(value, dt.time())
    if ".0" not in pattern and moment.year < 9999:
        moment = (moment + dt.timedelta(milliseconds=500)).replace(microsecond=0)
    if pattern in _BY_LOCALE or not re.search("[ymdhs]", pattern, re.IGNORECASE):
        return f"{moment:%Y-%m-%d %H:%M}" if "h" in pattern else f"{moment:%Y-%m-%d}"
    parts = _DATE_PART.findall(_section(Decimal(1), pattern)[0])
    fields = [(number, part.lower()) for number, part in enumerate(parts) if part[0].lower() in "ymdhs"]
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in pattern.lower() else moment.hour
    pieces = [f"{moment:%p}" if part.lower() == "am/pm" else _text(part) for part in parts]
    numeric = ""
    for order, (number, code) in enumerate(fields):
        before, after = fields[order - 1][1][0] if order else "", "".join(f[1][0] for f in fields[order + 1 :][:1])
        minutes = code in ("m", "mm") and (before == "h" or after == "s")
        if code[0] == "y":
            pieces[number] = f"{moment.year}" if len(code) > 2 else f"{moment:%y}"
        elif code[0] in "md" and len(code) > 2:
            pieces[number] = moment.strftime({"mmm": "%b", "ddd": "%a"}.get(code, "%B" if code[0] == "m" else "%A"))
        else:
            amounts = {"m": moment.minute if minutes else moment.month, "d": moment.day, "h": hour, "s": moment.second}
            pieces[number] = f"{amounts[code[0]]:0{min(len(code), 2)}}"
            if code[0] in "md" and not minutes:
                numeric += code[0]
    for number, part in enumerate(parts):
        if part.startswith(".0"):
            pieces[number] = f".{moment.microsecond:06}"[: len(part)]
    unclear = sorted(numeric) == ["d", "m"] and not fields[0][1].startswith("yyy")
    return "".join(pieces).strip() + (f" ({moment:%Y-%m-%d})" if unclear else "")
