"""The library's errors as exceptions, and the way of Python's own exceptions across native frames."""
from __future__ import annotations

import functools
import threading
from typing import Any, Callable

from . import c
from .enums import Status


class Error(Exception):
    """`file`, `line` and `column` are "" or 0 where the place is not known."""

    def __init__(self, message: str, status: Status = Status.ERROR_INVALID, file: str = "", line: int = 0,
                 column: int = 0) -> None:
        super().__init__(message)
        self.status, self.file, self.line, self.column = status, file, line, column


class InvalidError(Error):
    """The call or the IR is wrong."""


class UnsupportedError(Error):
    """Right, but beyond this library or this target."""


class UnresolvedError(Error):
    """A symbol has no definition. Bind it, and add the module again."""


class NoMemoryError(Error, MemoryError):
    pass


class CancelledError(Error):
    pass


def error_for(status: int, message: str, file: str = "", line: int = 0, column: int = 0) -> Error:
    classes: dict[int, type[Error]] = {
        Status.ERROR_INVALID: InvalidError, Status.ERROR_UNSUPPORTED: UnsupportedError,
        Status.ERROR_UNRESOLVED: UnresolvedError, Status.ERROR_NO_MEMORY: NoMemoryError,
        Status.ERROR_CANCELLED: CancelledError}
    return classes.get(status, Error)(message, Status(status), file, line, column)


def check_status(status: int, action: str) -> None:
    """For calls that have no module to leave a message in."""
    if status:
        raise error_for(status, f"cannot {action}: {Status(status).name}")


def check_module(module: int) -> None:
    raise_deferred()
    if status := c.cg_module_status(module):
        message, file = c.cg_module_error(module), c.cg_module_error_file(module) or b""
        raise error_for(status, message.decode(errors="replace"), file.decode(errors="replace"),
                        c.cg_module_error_line(module), c.cg_module_error_column(module))


class Deferred(threading.local):
    error: BaseException | None = None


deferred = Deferred()


def deferring(function: Callable[..., Any]) -> Callable[..., Any]:
    """An exception cannot unwind native frames, so it waits for `raise_deferred`. Until then, calls do nothing."""
    @functools.wraps(function)
    def guarded(*arguments: Any) -> Any:
        try:
            return function(*arguments) if deferred.error is None else None
        except BaseException as error:
            deferred.error = error
            return None
    return guarded


def raise_deferred() -> None:
    if deferred.error is not None:
        error, deferred.error = deferred.error, None
        raise error
