"""The result of a worker's function, or its failure, on the way between the processes."""

import pickle
from typing import Any

from deskmate.base.errors import DeskmateError, TooLarge


def attempt(request: bytes) -> bytes:
    """In the worker: call a pickled function."""
    result: Any
    try:
        result = pickle.loads(request)()
    except DeskmateError as error:
        result = error
    except MemoryError:
        result = MemoryError()
    except Exception as error:  # a library's own error would make the server import that library
        result = Exception(f"{type(error).__name__}: {error}"[:500])
    return pickle.dumps(result)


def outcome(reply: bytes, what: str, memory_limit: int) -> Any:
    """In the server: the result, or the error. A worker that died has given no whole reply."""
    try:
        result = pickle.loads(reply)
    except (pickle.UnpicklingError, EOFError):
        result = MemoryError()
    if isinstance(result, MemoryError):
        raise TooLarge(f"{what} failed: it needs more than {memory_limit >> 30} GiB of memory, or crashed its parser")
    if isinstance(result, DeskmateError):
        raise result
    if isinstance(result, Exception):
        raise DeskmateError(f"{what} failed: {result}")
    return result
