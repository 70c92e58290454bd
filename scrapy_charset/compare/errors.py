"""Showing an exception by the place in the project's own code that it came from."""

from __future__ import annotations

import os
import sysconfig
import traceback
from pathlib import Path
from types import TracebackType

_MOST_FRAMES = 4
_LONGEST_MESSAGE = 500
_FRAMEWORKS = {"scrapy", "twisted"}
_STANDARD_LIBRARY = ("<frozen", sysconfig.get_path("stdlib"))


def describe_error(error: BaseException, trace: TracebackType | None = None) -> tuple[str, str]:
    """Its message, and the last frames of its traceback."""
    frames = traceback.extract_tb(trace or error.__traceback__)
    lines = (
        f'File "{short_path(frame.filename)}", line {frame.lineno}, '
        f"in {frame.name}\n  {frame.line}\n"
        for frame in [frame for frame in frames if is_of_interest(frame.filename)][-_MOST_FRAMES:]
    )
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    return message[:_LONGEST_MESSAGE], "".join(lines)


def short_path(filename: str) -> str:
    return filename.removeprefix(os.getcwd() + os.sep)


def is_of_interest(filename: str) -> bool:
    parts = Path(filename).parts
    if Path(filename).is_relative_to(Path(__file__).parents[1]):
        return False
    if "site-packages" in parts:
        return parts[parts.index("site-packages") + 1] not in _FRAMEWORKS
    return not filename.startswith(_STANDARD_LIBRARY)
