"""How each client words a hook's event, and the answer to it. A new client is one more class here."""

import os
from collections.abc import Mapping
from typing import Any, ClassVar

from deskmate.wire.hooks import BufferText, HookReply, HookRequest, Moment

Event = dict[str, Any]
_MOMENTS: dict[tuple[str, str], Moment] = {
    ("before", "edit"): "before_edit",
    ("after", "edit"): "after_edit",
    ("before", "shell"): "before_shell",
    ("after", "shell"): "after_shell",
    ("after", "read"): "after_read",
    ("session", ""): "session",
    ("prompt", ""): "prompt",
}
_PATH_KEYS = ("file_path", "filePath", "notebook_path")
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class HookClient:
    """One client's names for events and tools. Set-up installs a hook for each."""

    name: ClassVar[str]
    events: ClassVar[Mapping[str, str]]  # each is session, prompt, before or after
    tools: ClassVar[Mapping[str, str]]  # each is edit, shell or read; or move, which only changes the `cwd`

    def tools_at(self, event_name: str) -> list[str]:
        """The tools for which this event matters."""
        stage = self.events[event_name]
        return [
            tool for tool, kind in self.tools.items() if (stage, kind) in _MOMENTS or (stage, kind) == ("after", "move")
        ]

    def request(self, event: Event) -> HookRequest | None:
        """None if the event is nothing to the server."""
        stage, tool = self.events[event["hook_event_name"]], event.get("tool_name")
        moment = _MOMENTS.get((stage, self.tools.get(tool, "unknown") if tool else ""))
        if not moment:
            return None
        given = event.get("tool_input") or {}
        session = "/".join(str(event[key]) for key in ("session_id", "agent_id") if key in event)
        request = HookRequest(moment=moment, session=session)
        if moment in ("before_shell", "after_shell"):
            request["command"] = str(given.get("command", ""))
            request["call"] = event.get("tool_use_id") or request["command"]
        else:
            request["paths"] = [os.path.join(event["cwd"], path) for path in _paths_in(given)]
        if moment == "after_read":
            request["first_line"], request["line_count"] = self.lines_read(given)
        if moment in ("after_edit", "after_read", "after_shell"):
            request |= self.outcome(event)
        return request

    def lines_read(self, given: Event) -> tuple[int, int]:
        """The first line, and how many; 0 for all."""
        return int(given.get("offset") or 1), int(given.get("limit") or 0)

    def outcome(self, event: Event) -> HookRequest:
        """What the client says of an edit, a read or a command that it has tried."""
        return {}

    def answer(self, event: Event, reply: HookReply) -> Event:
        """For a reply that is not empty. No answer approves anything."""
        raise NotImplementedError


class ClaudeCodeHooks(HookClient):
    """Claude Code. A tool that fails, as a command with a status other than 0 does, has an event of its own."""

    name = "claude-code"
    events: ClassVar[Mapping[str, str]] = {
        "SessionStart": "session",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before",
        "PostToolUse": "after",
        "PostToolUseFailure": "after",
    }
    tools: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
        "Bash": "shell",
        "Read": "read",
        "EnterWorktree": "move",
        "ExitWorktree": "move",
    }

    def outcome(self, event: Event) -> HookRequest:
        match event:
            case {"hook_event_name": "PostToolUseFailure"}:
                return {"failed": True}
            case {"tool_response": {"type": "file_unchanged"}}:
                return {"repeats": True}
            case {"tool_response": {"type": "create"}}:
                return {"original": None}
            case {"tool_response": {"originalFile": str(original)}} if original:
                return {"original": original}
        return {}

    def answer(self, event: Event, reply: HookReply) -> Event:
        output: Event = {"hookEventName": event["hook_event_name"]}
        if "refusal" in reply:
            output |= {"permissionDecision": "deny", "permissionDecisionReason": reply["refusal"]}
        elif (buffer := reply.get("buffer")) and event["hook_event_name"] == "PostToolUse":
            file = {
                "filePath": buffer["path"],
                "content": buffer["text"],
                "numLines": buffer["line_count"],
                "startLine": buffer["first_line"],
                "totalLines": buffer["total_lines"],
            }
            output |= {"updatedToolOutput": {"type": "text", "file": file}, "additionalContext": reply["note"]}
        else:
            output["additionalContext"] = _whole_text(reply)
        return {"hookSpecificOutput": output}


class CodexHooks(ClaudeCodeHooks):
    """Codex has Claude Code's shapes. It reads files through its shell, so it has no read to replace."""

    name = "codex"
    events: ClassVar[Mapping[str, str]] = {
        "SessionStart": "session",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before",
        "PostToolUse": "after",
    }
    tools: ClassVar[Mapping[str, str]] = {"apply_patch": "edit", "Bash": "shell"}


class GeminiHooks(HookClient):
    """Gemini CLI."""

    name = "gemini-cli"
    events: ClassVar[Mapping[str, str]] = {
        "SessionStart": "session",
        "BeforeAgent": "prompt",
        "BeforeTool": "before",
        "AfterTool": "after",
    }
    tools: ClassVar[Mapping[str, str]] = {
        "replace": "edit",
        "write_file": "edit",
        "run_shell_command": "shell",
        "read_file": "read",
    }

    def lines_read(self, given: Event) -> tuple[int, int]:
        first, last = int(given.get("start_line") or 1), int(given.get("end_line") or 0)
        return first, max(last - first + 1, 0)

    def outcome(self, event: Event) -> HookRequest:
        match event.get("tool_response"):
            case {"error": error} if error:
                return {"failed": True}
            case {"returnDisplay": {"isNewFile": True}}:
                return {"original": None}
            case {"returnDisplay": {"originalContent": str(original)}} if original:
                return {"original": original}
        return {}

    def answer(self, event: Event, reply: HookReply) -> Event:
        """Added text gets its `<` and `>` escaped, so a buffer takes the place of the result instead."""
        buffer = reply.get("buffer")
        if "refusal" in reply or (buffer and not reply.get("has_read_tool")):
            return {"decision": "deny", "reason": reply.get("refusal") or _whole_text(reply)}
        output: Event = {"hookEventName": event["hook_event_name"], "additionalContext": reply["note"]}
        if buffer:
            output["tailToolCallRequest"] = {"name": "mcp_deskmate_read", "args": {"targets": [_target(buffer)]}}
        return {"hookSpecificOutput": output}


class OpencodeHooks(HookClient):
    """opencode, whose events come from our plugin, `setup/clients/opencode_plugin.js`."""

    name = "opencode"
    events: ClassVar[Mapping[str, str]] = {
        "session.compacted": "session",
        "chat.message": "prompt",
        "tool.execute.before": "before",
        "tool.execute.after": "after",
    }
    tools: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("edit", "multiedit", "write", "apply_patch", "patch"), "edit"),
        "bash": "shell",
        "read": "read",
    }

    def answer(self, event: Event, reply: HookReply) -> Event:
        if "refusal" in reply:
            return {"refusal": reply["refusal"]}
        return {"output" if "buffer" in reply else "note": _whole_text(reply)}


def client_of(event: Event) -> HookClient | None:
    """Codex alone numbers its turns. Several clients have `SessionStart`, and all take the same answer to it."""
    is_codex = "turn_id" in event or event.get("tool_name") == "apply_patch"
    clients = (CodexHooks() if is_codex else ClaudeCodeHooks(), GeminiHooks(), OpencodeHooks())
    return next((client for client in clients if event.get("hook_event_name") in client.events), None)


def _paths_in(given: Event) -> list[str]:
    """The file that a tool's arguments name, or the files of a patch."""
    if paths := [given[key] for key in _PATH_KEYS if given.get(key)]:
        return paths
    lines = str(given.get("patchText") or given.get("command") or "").split("\n")
    return [line.partition(": ")[2].strip() for line in lines if line.startswith(_PATCH_HEADS)]


def _whole_text(reply: HookReply) -> str:
    if not (buffer := reply.get("buffer")):
        return reply["note"]
    lines = buffer["text"].split("\n")[: buffer["line_count"]]
    return "\n".join([reply["note"], *(f"{n}: {line}" for n, line in enumerate(lines, buffer["first_line"]))])


def _target(buffer: BufferText) -> str:
    if buffer["line_count"] in (0, buffer["total_lines"]):
        return buffer["path"]
    return f"{buffer['path']}:{buffer['first_line']}-{buffer['first_line'] + buffer['line_count'] - 1}"
