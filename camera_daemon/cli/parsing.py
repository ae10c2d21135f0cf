"""What both commands share: one-line errors, exit statuses, and the configuration options."""

import argparse
import importlib.util
import io
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from camera_daemon.cli.processor import check_processor
from camera_daemon.config import load_config
from camera_daemon.redaction import redacted
from camera_daemon.settings import PRESETS, Config
from camera_daemon.types import InputError, one_line

if TYPE_CHECKING:
    from rich.progress import Progress

Command = Callable[[argparse.Namespace], None]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {redacted(message)}; see --help\n")


Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


def with_example(summary: str, example: str) -> dict[str, Any]:
    return {
        "description": summary,
        "epilog": f"example:\n  {example}",
        "formatter_class": argparse.RawDescriptionHelpFormatter,
    }


def add_command(commands: Commands, name: str, run: Command, summary: str, example: str) -> Parser:
    parser = commands.add_parser(name, help=summary, **with_example(summary, example))
    parser.set_defaults(run=run)
    return parser


def lazily(module: str) -> Command:
    """Imports a command's work, and with it numpy, only when it runs."""
    return lambda arguments: importlib.import_module(f"camera_daemon.cli.{module}").run(arguments)


def add_group(commands: Commands, name: str, member: str, summary: str, example: str) -> Commands:
    group = commands.add_parser(name, help=summary, **with_example(summary, example))
    return group.add_subparsers(required=True, metavar=member)


def plot_file(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"{text!r} does not end in .png, .svg or .pdf")
    if not importlib.util.find_spec("matplotlib"):
        raise argparse.ArgumentTypeError("needs matplotlib: run pip install matplotlib")
    return Path(text)


def at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) < 2**31:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {lowest} or more")
        return int(text)

    return whole_number


def add_config_options(parser: Parser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="a TOML file of settings")
    parser.add_argument("--preset", choices=PRESETS, help="slr is Loibner's system, icf is Dulai's")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change one setting"
    )


def overrides_from(arguments: argparse.Namespace) -> list[str]:
    given = {
        key: getattr(arguments, key, None) for key in ("preset", "source", "publish", "state_dir")
    }
    options = [f"{key}={value}" for key, value in given.items() if value is not None]
    return [*arguments.set, *options]


def config_from(arguments: argparse.Namespace) -> Config:
    return load_config(arguments.config, overrides_from(arguments))


def progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())


def run_command(parser: Parser, argv: list[str] | None) -> int:
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the locale
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that drafts are removed
    try:
        check_processor()
        arguments.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader has seen enough; keep Python's last flush quiet
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"{parser.prog}: {one_line(error)}", file=sys.stderr)
        return 2
    return 0
