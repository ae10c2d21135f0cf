"""Changes the configuration file and the running daemon together, or neither."""

import fcntl
import glob
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec

from camera_daemon.client.control import NotRunningError, RefusedError, ask
from camera_daemon.config import MOST_BYTES, Values, differences, load_config, local_endpoint
from camera_daemon.files import read_text, replacing
from camera_daemon.ops.toml_edit import edited
from camera_daemon.redaction import redacted
from camera_daemon.requests import Command, Status
from camera_daemon.scene.floor import fit_floor
from camera_daemon.settings import Config
from camera_daemon.stream.outlet import network_address
from camera_daemon.types import InputError

MOST_EARLIER = 10
Reach = Literal["reloaded", "needs_restart", "not_running", "other_file", "unanswered"]


class Saved(msgspec.Struct):
    path: str
    changed: list[str]
    daemon: Reach
    overridden: list[str]
    """Changed keys on which the daemon's command line has the last word."""
    message: str
    """All of this in one line."""


class ConfigFile:
    """An InputError from any method means that the file and the daemon are as they were."""

    def __init__(self, path: Path, state_dir: str | None = None) -> None:
        """`state_dir` finds a daemon that was given one on its command line."""
        self.path, self._target = path, path.resolve()
        self._state = [f"state_dir={state_dir}"] if state_dir else []

    def text(self) -> str:
        return read_text(self.path, MOST_BYTES) if self.path.exists() else ""

    def previous_text(self) -> str:
        if not (history := self.history()):
            raise InputError(f"{self.path}: no earlier version is kept")
        return read_text(history[-1], MOST_BYTES)

    def checked(self, text: str) -> Config:
        """What the file would mean if it held this."""
        if len(text.encode()) > MOST_BYTES:
            raise InputError(f"{self.path}: would be over the limit of {MOST_BYTES:,} bytes")
        config = load_config(self.path, text=text)
        fit_floor(config.floor)
        network_address(config)  # else only the next start would find a fault in it
        if config.source and "***" in config.source and redacted(config.source) == config.source:
            raise InputError("source: has *** in place of its password")
        return config

    def edit(self, changes: Values) -> Saved:
        """Sets dotted keys, all or none. None removes a key."""
        return self.rewrite(lambda text: edited(text, changes, self.path))

    def rewrite(self, new_from_old: Callable[[str], str]) -> Saved:
        with self._locked():
            return self._pruned(self._save(new_from_old(self.text())))

    def replace(self, text: str) -> Saved:
        with self._locked():
            return self._pruned(self._save(text))

    def rollback(self) -> Saved:
        """Each call goes one version further back."""
        with self._locked():
            older = len(self.history()) - 1
            saved = self._save(self.previous_text())
            for used in self.history()[older:]:
                used.unlink()
            return saved

    def history(self) -> list[Path]:
        """Oldest first. They are named like the numbered backups of `cp`."""
        found = self._target.parent.glob(f"{glob.escape(self._target.name)}.~*~")
        return sorted((path for path in found if path.suffix[2:-1].isdecimal()), key=_number)

    def _pruned(self, saved: Saved) -> Saved:
        for earlier in self.history()[:-MOST_EARLIER]:
            earlier.unlink()
        return saved

    @contextmanager
    def _locked(self) -> Iterator[None]:
        folder = os.open(self._target.parent, os.O_RDONLY)  # the file itself is replaced
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    def _save(self, text: str) -> Saved:
        old = new = self.checked(text)
        with suppress(InputError, OSError):  # this may be the repair of a faulty file
            old = load_config(self.path, text=self.text())
        earlier, is_new = None, not self.path.exists()
        if is_new or self.path.read_bytes() != text.encode():
            with replacing(self.path) as draft:
                draft.write_text(text, "utf-8")
                earlier = None if is_new else self._keep()
        endpoint = local_endpoint(load_config(None, self._state) if self._state else old, "control")
        try:
            reach, note, overrides = self._reload(endpoint)
        except RefusedError as refusal:
            if earlier:
                earlier.replace(self._target)
            elif is_new:
                self._target.unlink()
            raise InputError(f"the daemon refused, so nothing has changed: {refusal}") from None
        changed = list(differences(old, new))
        if overridden := [key for key in changed if key in overrides]:
            note += f"; its command line overrides {', '.join(overridden)}"
        has_password = new.source and redacted(new.source) != new.source
        if "source" in changed and has_password and self._target.stat().st_mode & stat.S_IROTH:
            note += "; every user can read the password in it, so use video.credentials"
        message = f"{'created' if is_new else 'saved'} {self.path}; {note}"
        return Saved(str(self.path), changed, reach, overridden, message)

    def _keep(self) -> Path:
        """A second name for the present file has its owner and mode from the start."""
        history = self.history()
        for earlier in history:
            with suppress(PermissionError):
                shutil.copymode(self._target, earlier)
        kept = Path(f"{self._target}.~{_number(history[-1]) + 1 if history else 1}~")
        kept.hardlink_to(self._target)
        return kept

    def _reload(self, endpoint: str) -> tuple[Reach, str, list[str]]:
        overrides: list[str] = []
        try:
            status = ask(endpoint, Command("status"), Status)
            if not status.config_path or Path(status.config_path).resolve() != self._target:
                return "other_file", f"the daemon reads {status.config_path or 'no file'}", []
            overrides = status.overrides
            ask(endpoint, Command("reload"), Status)
        except NotRunningError as error:
            return "not_running", str(error), []
        except InputError as error:
            kind = error.kind if isinstance(error, RefusedError) else "busy"
            if kind == "invalid":
                raise
            if kind == "needs_restart":
                return kind, f"the daemon keeps all its old settings for now ({error})", overrides
            return "unanswered", f"the daemon has not confirmed it ({error})", overrides
        return "reloaded", "the daemon has reloaded", overrides


def _number(earlier: Path) -> int:
    return int(earlier.suffix[2:-1])
