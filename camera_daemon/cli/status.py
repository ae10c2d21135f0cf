"""`camera-ctl status`, `reload` and `doctor`."""

import argparse
import json
import sys
from datetime import timedelta

import msgspec

from camera_daemon.cli.lines import printable
from camera_daemon.cli.options import (
    add_daemon_options,
    daemon_config,
    daemon_config_path,
    daemon_endpoint,
)
from camera_daemon.cli.parsing import Commands, add_command
from camera_daemon.client.control import ask
from camera_daemon.messages import LineCount, ZoneNow
from camera_daemon.requests import Command, Status


def _line(line: LineCount) -> str:
    return f"{line.inward} in, {line.outward} out"


def _zone(zone: ZoneNow) -> str:
    wait = f", wait {zone.wait_s:.0f} s" if zone.wait_s else ""
    return f"{zone.occupancy} inside{wait}{', crowded' if zone.crowded else ''}"


def _rows(status: Status) -> list[tuple[str, str]]:
    health, journal = status.health, status.health.journal
    stuck = f", STUCK for {status.age_s:.0f} s" if status.is_stuck else ""
    pace = f"{health.frame_rate:.1f} fps, latency {health.latency_ms:.0f} ms"
    written = ", ".join(f"{topic} {seq}" for topic, seq in journal.last.items())
    return [
        ("sensor", f"{health.sensor}, up {timedelta(seconds=round(status.uptime_s))}{stuck}"),
        ("source", f"{status.source}: {status.source_error or health.source_state}"),
        ("camera", health.condition),
        ("frames", f"{pace}, {health.drops} dropped, {health.hurried} without detection"),
        ("stream", status.publish),
        ("journal", written if journal.writable else f"CANNOT BE WRITTEN; {written}"),
        ("settings", f"{status.config_path or 'no file'}, revision {health.config_revision}"),
        ("calibration", health.calibration),
        *(("line", f"{name}: {_line(line)}") for name, line in health.lines.items()),
        *(("zone", f"{name}: {_zone(zone)}") for name, zone in health.zones.items()),
        *(("room", f"{name}: {people} inside") for name, people in health.rooms.items()),
    ]


def _status(arguments: argparse.Namespace) -> None:
    status = ask(daemon_endpoint(arguments), Command(arguments.command), Status)
    if arguments.json:
        fields = msgspec.to_builtins(status)
        del fields["type"]
        print(json.dumps(fields))
    elif arguments.command == "reload":
        print(f"reloaded; the configuration is now {status.health.config_revision}")
    else:
        print("\n".join(printable(f"{name:<12}{text}") for name, text in _rows(status)))


def _doctor(arguments: argparse.Namespace) -> None:
    from camera_daemon.ops.doctor import examine

    findings = []
    for finding in examine(daemon_config(arguments), daemon_config_path(arguments)):
        findings.append(finding)
        if not arguments.json:
            fix = f"\n{'':<22}fix: {finding.fix}" if finding.fix else ""
            line = f"{finding.verdict:<9}{finding.check:<13}{printable(finding.found)}"
            print(line + fix, flush=True)
    if arguments.json:
        print(json.dumps([finding._asdict() for finding in findings]))
    if any(finding.verdict == "fault" for finding in findings):
        sys.exit(1)


def register(commands: Commands) -> None:
    for name, run, summary in (
        ("status", _status, "show what the daemon is doing"),
        ("reload", _status, "make the daemon read its configuration again"),
        ("doctor", _doctor, "check the device and the camera; exit status 1 on a fault"),
    ):
        parser = add_command(commands, name, run, summary, f"camera-ctl {name} --config site.toml")
        parser.set_defaults(command=name)
        add_daemon_options(parser)
