"""What `deskmate hook` and the workspace server say to each other, whichever client the event came from."""

from typing import Literal, TypedDict

METHOD = "deskmate/hook"
Moment = Literal["session", "prompt", "before_edit", "after_edit", "before_shell", "after_shell", "after_read"]


class HookRequest(TypedDict, total=False):
    """One event. Paths are absolute."""

    moment: Moment
    session: str  # a subagent has one of its own
    has_bridge: bool  # whether the agent has our tools
    call: str  # the same before and after one use of a tool
    paths: list[str]
    failed: bool
    original: str | None  # the file before an edit, if the client says; None for a new file
    command: str
    first_line: int  # of a read, from 1
    line_count: int
    repeats: bool  # the client gave no text, but pointed to its last read of the file


class BufferText(TypedDict):
    """The lines of an unsaved buffer that a read asked for."""

    path: str
    text: str
    first_line: int
    line_count: int
    total_lines: int


class HookReply(TypedDict, total=False):
    """Empty when there is nothing to say."""

    refusal: str
    note: str
    buffer: BufferText
    has_read_tool: bool
