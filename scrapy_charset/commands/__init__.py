"""`scrapy charset compare | report | inspect | scan | repair | undo`.

Every `scrapy` command imports this module, so the work is imported only when it is asked for.
"""

from __future__ import annotations

import argparse
import io
import os
import sys
from glob import glob
from importlib import import_module

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

ERROR = 2
MOST_COMPLAINTS = 20
INTERRUPTED = 130


class Command(ScrapyCommand):
    requires_project = False

    def syntax(self) -> str:
        return "compare|report|inspect|scan|repair|undo [options]"

    def short_desc(self) -> str:
        return "See what the plugin changes, explain a page's encoding, or mend stored data"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. Example: scrapy charset compare SPIDER"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        from .arguments import add_actions

        super().add_options(parser)
        defaults = vars(parser.parse_known_args([])[0])
        for action in add_actions(parser):
            super().add_options(action)
            # Or these defaults would erase global options given before the action's name.
            for option in action._actions:
                if option.dest in defaults and option.dest != "set":
                    option.default = argparse.SUPPRESS
                elif option.dest == "set":
                    option.dest = "set_after_action"

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        if args:
            from ..stores.locations import without_password

            raise UsageError(f"unrecognized arguments: {list(map(without_password, args))!a}")
        if not opts.action:
            raise UsageError
        if "files" in opts:
            opts.files = [file for name in opts.files for file in _matches(name)]
        assert self.settings is not None
        # Looking at a page must not touch the project's feeds, storage, queues or logs.
        quiet = {"LOG_ENABLED": False, "LOG_FILE": None, "LOG_STDOUT": False, "JOBDIR": None}
        self.settings.setdict(quiet, priority="cmdline")
        opts.set = [*opts.set, *opts.set_after_action]
        super().process_options(args, opts)
        self.requires_crawler_process = opts.action == "inspect" and opts.text is None

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from ..config import Config, SettingError
        from ..language.store import ModelError
        from ..stores.errors import StoreError

        assert self.settings is not None
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        action = import_module(f".{opts.action}", __name__)
        try:
            self.exitcode = action.run(opts, Config.from_settings(self.settings), self)
            sys.stdout.flush()
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            self.exitcode = ERROR
        except (StoreError, SettingError, ModelError, OSError) as error:
            complain(f"error: {error}")
            self.exitcode = ERROR
        except KeyboardInterrupt:
            complain("interrupted")
            self.exitcode = INTERRUPTED


def _matches(name: str) -> list[str]:
    """The shells of Windows leave wildcards to the program. Brackets are none there."""
    is_pattern = "://" not in name and not os.path.lexists(name)
    return (is_pattern and sorted(glob(name.replace("[", "[[]")))) or [name]


def complain(message: str) -> None:
    from ..printable import printable

    print(f"scrapy charset: {printable(message, 1000)}", file=sys.stderr)
