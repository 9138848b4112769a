"""Schemas that every client takes, and arguments as clients really send them.

Portable means: no `$ref`, no nullable types, `items` on every array, and defaults stated in the description.
"""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect as types

from deskmate.base.errors import BadInput
from deskmate.tools.tool import Arguments

A = TypeVar("A", bound=Arguments)
_SCALARS = (
    (types.StrType, "string"),
    (types.IntType, "integer"),
    (types.FloatType, "number"),
    (types.BoolType, "boolean"),
    (types.NoneType, "null"),
)
_CLIENTS_OWN = ("wait_for_previous",)  # Gemini CLI adds it to every schema, acts on it, and still passes it on
_LISTS = (types.ListType, types.VarTupleType)
_type_info: Callable[[type], types.Type] = cache(types.type_info)  # a tenth of a small call's time


def schema_of(kind: type) -> dict[str, Any]:
    """In arguments, None stands for leaving one out. In a result it is sent as null, so the schema has to say so."""
    return _schema(_type_info(kind), nulls=not issubclass(kind, Arguments))


def repair_arguments(kind: type[Arguments], given: dict[str, Any]) -> dict[str, Any]:
    """The arguments in the shapes that the schema asks for, as far as their meaning is plain. Nothing is checked."""
    fields = {field.encode_name: _bare(field.type) for field in _fields(kind)}
    meant = {key: value for key, value in given.items() if key in fields or key not in _CLIENTS_OWN}
    return {key: _repair(value, fields.get(key)) for key, value in meant.items() if value is not None}


def parse_arguments(kind: type[A], given: dict[str, Any]) -> A:
    try:
        return msgspec.convert(repair_arguments(kind, given), kind, strict=False)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`")[:300]
        names = ", ".join(field.encode_name + ("" if field.required else "?") for field in _fields(kind))
        raise BadInput(f"bad arguments: {problem}. The arguments are: {names or 'none'}") from None


def _fields(kind: type[Arguments]) -> tuple[types.Field, ...]:
    info = _type_info(kind)
    assert isinstance(info, types.StructType)
    return info.fields


def _repair(value: Any, info: types.Type | None) -> Any:
    """Some clients send a list or an object as its JSON text, and agents send one item for a list of them."""
    if isinstance(info, _LISTS):
        value = _from_json(value, "[")
        return [_repair(item, _bare(info.item_type)) for item in (value if isinstance(value, list) else [value])]
    if isinstance(info, types.StructType | types.DictType | types.TypedDictType):
        return _from_json(value, "{")
    return value


def _from_json(value: Any, opener: str) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(opener):
        try:
            return msgspec.json.decode(value)
        except (msgspec.DecodeError, RecursionError):
            pass
    return value


def _bare(info: types.Type) -> types.Type:
    """Without its description, and without `| None`."""
    if isinstance(info, types.Metadata):
        return _bare(info.type)
    if isinstance(info, types.UnionType) and len(options := _options(info)) == 1:
        return _bare(options[0])
    return info


def _options(info: types.UnionType) -> list[types.Type]:
    return [option for option in info.types if not isinstance(option, types.NoneType)]


def _schema(info: types.Type, nulls: bool) -> dict[str, Any]:
    if isinstance(info, types.Metadata):
        return _schema(info.type, nulls) | (info.extra_json_schema or {})
    if isinstance(info, types.UnionType):
        options = [_schema(option, nulls) for option in (info.types if nulls else _options(info))]
        return options[0] if len(options) == 1 else {"anyOf": options}
    if isinstance(info, types.StructType | types.TypedDictType):
        required = [field.encode_name for field in info.fields if field.required]
        properties = {field.encode_name: _property(field, nulls) for field in info.fields}
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})
    if isinstance(info, _LISTS):
        return {"type": "array", "items": _schema(info.item_type, nulls)}
    if isinstance(info, types.DictType):
        values = _schema(info.value_type, nulls)
        return {"type": "object"} | ({"additionalProperties": values} if values else {})
    if isinstance(info, types.LiteralType):
        return {"type": "string" if isinstance(info.values[0], str) else "integer", "enum": list(info.values)}
    bounds = {"minimum": getattr(info, "ge", None), "maximum": getattr(info, "le", None)}
    scalar = next(({"type": name} for kind, name in _SCALARS if isinstance(info, kind)), dict[str, Any]())
    return scalar | {key: bound for key, bound in bounds.items() if bound is not None}


def _property(field: types.Field, nulls: bool) -> dict[str, Any]:
    schema = _schema(field.type, nulls)
    if field.default is not msgspec.NODEFAULT and field.default:
        default = field.default if isinstance(field.default, str) else json.dumps(field.default)
        schema["description"] = f"{schema.get('description', '')} (default {default})".strip()
    return schema
