"""`camera-ctl config`."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from camera_daemon import config as settings
from camera_daemon.cli.lines import printable_lines
from camera_daemon.cli.options import add_daemon_options, daemon_config, daemon_config_path
from camera_daemon.cli.parsing import Commands, add_command, add_group
from camera_daemon.files import read_text
from camera_daemon.types import InputError

if TYPE_CHECKING:
    from camera_daemon.ops.config_file import ConfigFile, Saved


def config_file(arguments: argparse.Namespace, path: Path | None = None) -> "ConfigFile":
    from camera_daemon.ops.config_file import ConfigFile

    if not (path := path or daemon_config_path(arguments)):
        raise InputError("found no configuration file; give --config FILE, to the daemon too")
    return ConfigFile(path, arguments.state_dir)


def _print(arguments: argparse.Namespace, result: Any, text: str) -> None:
    print(json.dumps(msgspec.to_builtins(result)) if arguments.json else printable_lines(text))


def _print_saved(arguments: argparse.Namespace, saved: "Saved") -> None:
    _print(arguments, saved, saved.message)


def _candidate(path: Path) -> str:
    text = read_text(path, settings.MOST_BYTES)
    if not settings.file_values(path, text):  # also names this file for a fault in it
        raise InputError(f"{path}: holds no setting; for the defaults, give it `version = 1`")
    return text


def _show(arguments: argparse.Namespace) -> None:
    from camera_daemon.ops.toml_edit import assignment

    values = settings.shown(daemon_config(arguments))
    _print(arguments, values, "\n".join(assignment(*setting) for setting in values.items()))


def _get(arguments: argparse.Namespace) -> None:
    settings.check_key(arguments.key, "command line")
    value = settings.shown(daemon_config(arguments))[arguments.key]
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    _print(arguments, value, "" if value is None else text)


def _set(arguments: argparse.Namespace) -> None:
    words = arguments.settings
    if len(words) == 2 and "=" not in words[0]:
        words = ["=".join(words)]
    if any("=" not in word for word in words):  # not quoted: it may be a part of a password
        raise InputError("give KEY VALUE, or KEY=VALUE for each of several; quote any spaces")
    changes = {key: value for word in words for key, value in settings.typed(word).items()}
    _print_saved(arguments, config_file(arguments).edit(changes))


def _unset(arguments: argparse.Namespace) -> None:
    file = config_file(arguments)
    text = read_text(file.path, settings.MOST_BYTES)  # a mistyped path must not become a file
    held = dict(settings.flattened(settings.parsed(text, file.path)))
    for key in arguments.keys:
        if key not in held:  # a mistyped key in the file can be removed too
            settings.check_key(key, "command line")
    _print_saved(arguments, file.edit(dict.fromkeys(arguments.keys)))


def _check(arguments: argparse.Namespace) -> None:
    file = config_file(arguments, arguments.file)
    revision = settings.revision(file.checked(read_text(file.path, settings.MOST_BYTES)))
    result = {"path": str(file.path), "revision": revision}
    _print(arguments, result, f"{file.path} is valid; revision {revision}")


def _diff(arguments: argparse.Namespace) -> None:
    from camera_daemon.ops.toml_edit import difference_lines

    file = config_file(arguments)
    if arguments.file:
        old, new = file.text(), _candidate(arguments.file)
    else:
        old, new = file.previous_text(), file.text()
    found = settings.differences(settings.load_config(file.path, text=old), file.checked(new))
    result = {key: {"old": ours, "new": theirs} for key, (ours, theirs) in found.items()}
    lines = [line for key, pair in found.items() for line in difference_lines(key, *pair)]
    _print(arguments, result, "\n".join(lines) or "no setting differs")


def _apply(arguments: argparse.Namespace) -> None:
    _print_saved(arguments, config_file(arguments).replace(_candidate(arguments.file)))


def _rollback(arguments: argparse.Namespace) -> None:
    _print_saved(arguments, config_file(arguments).rollback())


def register(commands: Commands) -> None:
    summary, example = "read and change the settings", "camera-ctl config get timezone"
    actions = add_group(commands, "config", "ACTION", summary, example)
    parsers = {
        name: add_command(actions, name, run, summary, f"camera-ctl config {name} {example}")
        for name, run, summary, example in (
            ("show", _show, "print every setting", "--config site.toml"),
            ("get", _get, "print one setting", "tracker.keep_lost_s"),
            ("set", _set, "change settings, all or none", "timezone=UTC counts.interval_s=300"),
            ("unset", _unset, "return settings to their defaults", "tracker.keep_lost_s"),
            ("check", _check, "say whether a file is valid", "new.toml"),
            ("diff", _diff, "show what FILE would change, or else the last change", "new.toml"),
            ("apply", _apply, "put FILE in place of the configuration", "new.toml"),
            ("rollback", _rollback, "take back the last change", "--config site.toml"),
        )
    }
    parsers["get"].add_argument("key", metavar="KEY")
    parsers["set"].add_argument("settings", nargs="+", metavar="KEY=VALUE", help="or KEY VALUE")
    parsers["unset"].add_argument("keys", nargs="+", metavar="KEY")
    for name, count in (("check", "?"), ("diff", "?"), ("apply", None)):
        parsers[name].add_argument("file", nargs=count, type=Path, metavar="FILE")
    for parser in parsers.values():
        add_daemon_options(parser)
