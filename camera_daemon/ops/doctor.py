"""Checks what a sensor needs of its device, and says how to mend each fault."""

import ctypes
import functools
import itertools
import os
import platform
import pwd
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from camera_daemon.client.control import ask
from camera_daemon.config import local_endpoint, state_dir
from camera_daemon.redaction import redacted
from camera_daemon.requests import Command, Status
from camera_daemon.settings import Config
from camera_daemon.stream.journal import FILE_NAME
from camera_daemon.stream.keys import KeyFolder
from camera_daemon.stream.outlet import needs_keys
from camera_daemon.stream.totals import FIRST_TRUE_S
from camera_daemon.types import Condition, InputError, one_line

LEAST_FRAME_RATE, LEAST_FREE_MEGABYTES = 7, 50
CLOCK_UNSYNCHRONISED = 5  # TIME_ERROR of adjtimex
SLOW = "use the camera's sub-stream (640x360 at 10 to 15 fps), or lower network.budget"
CONDITION_FIXES: dict[Condition, str] = {
    "down": "check the camera's power and cable, the URL, and the login in video.credentials",
    "dark": "light the scene, or turn on the camera's night mode",
    "covered": "clear the lens",
    "frozen": "restart the camera",
    "defocused": "clean the lens and focus it",
    "moved": "turn the camera back, or draw its lines again with `camera-ctl setup`",
}


class Finding(NamedTuple):
    check: str
    verdict: Literal["ok", "warning", "fault"]
    found: str
    fix: str = ""


def _cpu() -> Finding:
    flags, cores = set(Path("/proc/cpuinfo").read_text().split()), os.cpu_count()
    for flag, name in (("avx2", "AVX2"), ("sse4_2", "SSE4.2"), ("asimd", "NEON")):
        if flag in flags:
            return Finding("cpu", "ok", f"{cores} {'core' if cores == 1 else 'cores'} with {name}")
    fix = "tracking is several times slower here; choose a smaller or slower stream"
    return Finding("cpu", "warning", f"{platform.machine()} without SSE4.2 or NEON", fix)


def _nearest_existing(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if os.path.exists(folder))  # noqa: PTH110


def _may_read(user: int, path: Path) -> bool:
    """Root runs this check, and could read anything."""
    status = path.stat()
    if user in (0, status.st_uid) or status.st_mode & stat.S_IROTH:
        return True
    with suppress(KeyError):
        account = pwd.getpwuid(user)
        groups = os.getgrouplist(account.pw_name, account.pw_gid)
        return status.st_gid in groups and bool(status.st_mode & stat.S_IRGRP)
    return False


def _may_open(user: int, device: Path) -> bool:
    return os.access(device, os.R_OK | os.W_OK) if user == os.geteuid() else _may_read(user, device)


def _daemon(config: Config, status: Status | None) -> Finding:
    try:
        if needs_keys(config):
            KeyFolder(state_dir(config)).check()
    except InputError as error:
        return Finding("daemon", "fault", "it cannot start", str(error))
    if not status:
        return Finding("daemon", "warning", "not running", "systemctl start camera-daemon")
    return Finding("daemon", "ok", f"publishing on {status.publish}")


def _permissions(config: Config, config_path: Path | None) -> Finding:
    state, source = state_dir(config), config.source or ""
    finding = functools.partial(Finding, "permissions")
    if not os.access(_nearest_existing(state), os.W_OK | os.X_OK):
        fix = "run as the service's user or root, or set state_dir"
        return finding("fault", f"{state} is not writable", fix)
    is_device = "://" not in source and Path(source).is_char_device()
    owner = state.stat().st_uid if state.exists() else os.geteuid()
    if is_device and not _may_open(owner, Path(source)):
        fix = "add the user to the group `video`, and let that group read and write the device"
        return finding("fault", f"{source} cannot be opened", fix)
    needed = config_path, config.video.credentials, config.detector.model
    for path in (Path(name) for name in needed if name):
        if path.exists() and not _may_read(owner, path):
            fix = f"chgrp camera-daemon {path}; chmod g+r {path}"
            return finding("fault", f"the daemon's user cannot read {path}", fix)
    private = [state, config.video.credentials, config_path if redacted(source) != source else None]
    for path in map(Path, filter(None, private)):
        if path.exists() and path.stat().st_mode & stat.S_IROTH:
            return finding("warning", f"every user can read {path}", f"chmod o= {path}")
    return finding("ok", f"{state} is writable and private")


def _disk(config: Config, status: Status | None) -> Finding:
    state = state_dir(config)
    free = shutil.disk_usage(_nearest_existing(state)).free / 1e6
    used = (state / FILE_NAME).stat().st_size / 1e6 if os.access(state / FILE_NAME, os.R_OK) else 0
    found = f"{free:,.0f} MB free; the journal holds {used:,.0f} MB"
    fix = "free some space, or lower journal.most_megabytes"
    if free < LEAST_FREE_MEGABYTES or (status and not status.health.journal.writable):
        return Finding("disk", "fault", f"{found}, and cannot grow", fix)
    if free + used < config.journal.most_megabytes + LEAST_FREE_MEGABYTES:
        return Finding("disk", "warning", f"{found}, and may fill the disk", fix)
    if damaged := next(state.glob("damaged-*.sqlite"), None):
        fix = "check the storage; then move that file away"
        return Finding("disk", "warning", f"{damaged} was set aside", fix)
    return Finding("disk", "ok", found)


def _clock() -> Finding:
    now, fix = time.strftime("%Y-%m-%d %H:%M %Z"), "timedatectl set-ntp true"
    if time.time() < FIRST_TRUE_S:
        return Finding("clock", "fault", f"{now} is not today", fix)
    if ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(512)) == CLOCK_UNSYNCHRONISED:
        return Finding("clock", "warning", f"{now}, not synchronised", fix)
    return Finding("clock", "ok", now)


def _camera(source: str, condition: Condition, problem: str | None) -> Finding:
    if condition == "ok":
        return Finding("camera", "ok", f"{source} gives a picture")
    found = f"{source}: {problem or condition}"
    return Finding("camera", "fault", found, CONDITION_FIXES[condition])


def findings_of_daemon(status: Status) -> Iterator[Finding]:
    """A second connection would disturb the camera, and a trial run the tracking."""
    health = status.health
    yield _camera(status.source, health.condition, status.source_error)
    found = f"{health.frame_rate:.1f} fps, {health.latency_ms:.0f} ms late, {health.drops} dropped"
    if status.is_stuck:
        fix = "systemctl restart camera-daemon"
        yield Finding("frame rate", "fault", f"no frame loop for {status.age_s:.0f} s", fix)
    elif health.condition != "down":
        overloaded = health.drops + health.hurried > status.uptime_s
        yield _frame_rate(health.frame_rate, overloaded, found)


def _frame_rate(rate: float, overloaded: bool, found: str) -> Finding:
    if overloaded:
        return Finding("frame rate", "warning", found, SLOW)
    if rate < LEAST_FRAME_RATE - 1:
        fix = f"set the camera to {LEAST_FRAME_RATE} fps or more"
        return Finding("frame rate", "warning", found, fix)
    return Finding("frame rate", "ok", found)


def _from_trial(config: Config) -> Iterator[Finding]:
    from camera_daemon.ops.trial import try_source  # it needs the whole pipeline

    if not config.source:
        fix = "camera-ctl config set source rtsp://..."
        yield Finding("camera", "fault", "no source is set", fix)
        return
    try:
        trial = try_source(config)
    except (InputError, OSError) as error:
        yield Finding("camera", "fault", one_line(error), "mend that setting or file")
        return
    yield _camera(redacted(config.source), trial.condition, trial.problem)
    if trial.condition != "down":
        found = f"{trial.size} at {trial.offered:.1f} fps; {trial.achievable:.0f} fps are possible"
        yield _frame_rate(trial.offered, trial.achievable < 1.2 * trial.offered, found)


def examine(config: Config, config_path: Path | None) -> Iterator[Finding]:
    status = None
    with suppress(InputError):
        status = ask(local_endpoint(config, "control"), Command("status"), Status)
    local = (
        _cpu(),
        _permissions(config, config_path),
        _disk(config, status),
        _clock(),
        _daemon(config, status),
    )
    return itertools.chain(local, findings_of_daemon(status) if status else _from_trial(config))
