"""The error that commands show without a traceback."""

from __future__ import annotations

from importlib import import_module


class StoreError(Exception):
    """Data cannot be read or written. The message says why."""


class Unverified(StoreError):
    """What would be written is not the input with only its repairs."""

    def __str__(self) -> str:
        return f"{super().__str__()}, so nothing was written"


def require(module: str, extra: str, purpose: str) -> None:
    try:
        import_module(module)
    except ImportError:
        raise StoreError(
            f"{purpose} needs {module.partition('.')[0]}: "
            f"install scrapy-charset's {extra!r} extra, "
            f'as in pip install ".[{extra}]"'
        ) from None


def binary_warning(columns: list[str]) -> str:
    return f"binary values are not read, in {', '.join(columns)}"
