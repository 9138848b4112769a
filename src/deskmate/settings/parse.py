"""From a settings file's text to typed settings."""

import difflib
import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args, get_origin

import msgspec
import pyjson5

from deskmate.base.errors import BadInput, SettingsError
from deskmate.settings.glob_syntax import check_glob
from deskmate.settings.model import LanguageServerSettings, Section
from deskmate.text.encoding import decode
from deskmate.text.positions import Text
from deskmate.text.wording import clip

S = TypeVar("S", bound=Section)
_GLOB_LISTS = ("allowedPaths", "deniedPaths", "secretPaths")


def load(data: bytes, source: str) -> dict[str, Any]:
    """JSON with comments and trailing commas. A file with nothing but comments is empty."""
    text = decode(data).text
    try:
        values = pyjson5.decode(f"[{text}\n]")
    except pyjson5.Json5Exception as error:
        raise SettingsError(f"{source} is not valid JSON: {_syntax_fault(error.message or '', Text(text))}") from None
    if len(values) > 1 or not all(isinstance(value, dict) for value in values):
        raise SettingsError(f"{source} must hold one JSON object")
    return values[0] if values else {}


def parse(data: bytes, kind: type[S], source: str) -> S:
    values = nest(load(data, source), kind)
    try:
        settings = msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{source}: {_explain(error, values, kind)}") from None
    for key in _GLOB_LISTS:
        for pattern in values.get("mcp", {}).get(key, ()):
            try:
                check_glob(pattern)
            except BadInput as error:
                raise SettingsError(f"{source}: mcp.{key}: {clip(pattern, 100)!r} is a {error}") from None
    return settings


def nest(value: Any, kind: Any) -> Any:
    """Turn dotted setting names into nested ones. The keys of a map, such as host names, stay whole."""
    fields = _fields(kind)
    if not isinstance(value, dict) or not (fields or get_origin(kind) is dict):
        return value
    nested: dict[str, Any] = {}
    for key, item in value.items():
        name, _, rest = key.partition(".") if fields else (key, "", "")
        inner = fields.get(name) if fields else get_args(kind)[1]
        if rest and inner is None:
            name = key
        elif rest:
            item = _entry(rest, item, inner)
        nested[name] = _merge(nested.get(name), nest(item, inner))
    return nested


def ignored_keys(values: Any, kind: Any, prefix: str = "") -> Iterator[tuple[str, str | None]]:
    """In nested values: each key of our sections that means nothing to us, and a setting that is spelt much like it."""
    fields = _fields(kind)
    for key, item in values.items() if isinstance(values, dict) else ():
        if inner := fields.get(key) or (get_origin(kind) is dict and get_args(kind)[1]):
            yield from ignored_keys(item, inner, f"{prefix}{key}.")
        elif fields:
            head, dot, rest = key.partition(".")
            near = difflib.get_close_matches(head, fields, 1, 0.7 if prefix else 0.82)
            if prefix or near:  # at the top, the rest belongs to coc.nvim
                yield prefix + key, prefix + near[0] + dot + rest if near else None


def _entry(rest: str, item: Any, kind: Any) -> dict[str, Any]:
    """`languageserver.NAME.command` sets a field of an entry; `sql.databases.a.b` names the entry `a.b`."""
    if get_args(kind)[1:] == (LanguageServerSettings,):  # as in coc.nvim, whose own keys may follow: NAME.trace.server
        name, _, field = rest.partition(".")
        if field and (not isinstance(item, dict) or field.partition(".")[0] in _fields(LanguageServerSettings)):
            return {name: {field: item}}
    name, _, field = rest.rpartition(".")
    if get_origin(kind) is dict and name and field in _fields(get_args(kind)[1]):
        return {name: {field: item}}
    return {rest: item}


def _fields(kind: Any) -> dict[str, Any]:
    if isinstance(kind, type) and issubclass(kind, Section):
        return {field.encode_name: field.type for field in msgspec.structs.fields(kind)}
    return {}


def _merge(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merge(old.get(key), item) for key, item in new.items()}
    return new


def _syntax_fault(message: str, text: Text) -> str:
    """The parser counts characters from 1, in the text inside our brackets, and names them by number."""
    if not (near := re.search(r" (?:starting )?near (\d+)", message)):
        return message
    offset = max(int(near[1]) - 2, 0)
    if offset >= len(text.text):
        return "it ends too soon"
    message = re.sub(r"U\+([0-9a-f]+)", lambda found: repr(chr(int(found[1], 16))), message.replace(near[0], ""))
    return f"line {text.line_of(offset) + 1}: " + re.sub(r"\bb'([\w ]+)'", r"\1", message)


def _explain(error: msgspec.ValidationError, values: Any, kind: Any, prefix: str = "") -> str:
    """msgspec does not say which entry of a map is wrong, so go down to the innermost value that fails by itself."""
    fields = _fields(kind)
    for key, item in values.items() if isinstance(values, dict) else ():
        if inner := fields.get(key) or (get_origin(kind) is dict and get_args(kind)[1]):
            try:
                msgspec.convert(item, inner)
            except msgspec.ValidationError as cause:
                return _explain(cause, item, inner, f"{prefix}.{key}".removeprefix("."))
    problem, _, where = str(error).partition(" - at `$")
    key = prefix + where.rstrip("`")
    if unknown := re.search("unknown field `(.*)`", problem):
        near = difflib.get_close_matches(unknown[1], fields, 1, 0.7)
        return f"{key}.{unknown[1]} is not a setting here" + (f"; did you mean {key}.{near[0]}?" if near else "")
    return f"{key}: {problem}"
