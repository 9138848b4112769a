"""Answering the gateway's plain JSON form, through the runner and under the rights that tools have."""

import json
from typing import Any, TypeVar, cast

import msgspec
from mcp.shared.exceptions import MCPError
from mcp_types import RequestParams

from deskmate.base.activity import Activity
from deskmate.base.errors import Denied, DeskmateError, TimedOut, UnknownTool
from deskmate.base.request_context import current_request
from deskmate.compat.context import MethodContext
from deskmate.tools.catalogue import Catalogue
from deskmate.tools.runner import Runner
from deskmate.tools.tool import Arguments, Tool
from deskmate.wire import rpc

T = TypeVar("T")


class PlainMethods:
    """Runs a plain request as the tool of its type."""

    def __init__(self, catalogue: Catalogue, runner: Runner) -> None:
        self._catalogue, self._runner = catalogue, runner

    async def answer(self, context: MethodContext, params: RequestParams) -> dict[str, Any]:
        client = context.lifespan_context.client
        if not client.token:
            raise MCPError(rpc.UNKNOWN_METHOD, "Method not found")
        shape, arguments = _parse(context.params or {})
        activity = Activity(client.env)
        try:
            self._catalogue.get(shape.name, client)
            result = (await self._runner.run(shape, arguments, client, activity)).structured or {}
        except (Denied, UnknownTool) as error:
            raise MCPError(rpc.UNAUTHORIZED, _unicode(str(error))) from None
        except TimedOut as error:
            raise MCPError(rpc.TIMED_OUT, str(error)) from None
        except DeskmateError as error:
            result = {"error": str(error)}
            if asking := current_request():
                asking.failure = error
        notes = self._runner.notes(activity)
        return _unicode(result | {"tool": shape.name, "isError": bool(result["error"]), "notes": notes})


def _parse(body: Any) -> tuple[Tool, Arguments]:
    from deskmate.compat.plain.catalogue import TYPES

    kind = body.get("type")
    if not isinstance(kind, str) or kind not in TYPES:
        problem = "is missing" if kind is None else "is unknown"
        raise MCPError(rpc.INVALID_PARAMS, f"`type` {problem}; the types are {', '.join(TYPES)}")
    shape = TYPES[kind]
    try:
        return shape, msgspec.convert({key: value for key, value in body.items() if value is not None}, shape.arguments)
    except msgspec.ValidationError as error:
        fields = ", ".join(map(_describe, msgspec.structs.fields(shape.arguments)))
        problem = str(error).replace("`$.", "`")[:300]
        raise MCPError(rpc.INVALID_PARAMS, f"{problem}. The fields of {kind} are: {fields}") from None


def _describe(field: msgspec.structs.FieldInfo) -> str:
    choices = [choice for choice in getattr(field.type, "__args__", ()) if isinstance(choice, str)]
    name = field.name if field.required else f"{field.name}?"
    return f"{name} ({', '.join(choices)})" if choices else name


def _unicode(value: T) -> T:
    """A file's name need not be Unicode, and JSON must be."""
    return cast(T, json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace")))
