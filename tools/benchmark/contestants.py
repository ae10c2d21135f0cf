"""Runs a preset or a peer on a video, each in its own process, and scores it independently."""

import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import av

from tools.processes import DAEMON
from tools.shared import SHARED

AS_ATOM = SHARED / "bench/as_atom.py"
NO_CPUID_FAULTING = 77
KERNELS_BY_AVX = {"AVX2": "avx2", "AVX2_VNNI": "avx2", "ALL": "auto"}
Result = dict[str, Any]
CPU = "cpu_ms_per_frame"
Results = dict[str, dict[str, Result]]
"""By contestant, then by video."""


@dataclass(frozen=True)
class Bench:
    environment: Path
    """Made by shared/bench/setup."""
    avx: str | None = None
    """The newest instructions allowed, by oneDNN's name for them. Without it, an Atom's."""

    @cached_property
    def hides_avx(self) -> bool:
        probe = subprocess.run(
            [sys.executable, AS_ATOM, os.devnull], capture_output=True, check=False
        )
        return not self.avx and probe.returncode != NO_CPUID_FAULTING

    @property
    def method(self) -> str:
        if self.hides_avx:
            return "AVX hidden from both sides by as_atom.py"
        if self.avx:
            return f"up to {self.avx} on both sides"
        return "no CPUID faulting here, so oneDNN is capped at SSE4.1 and our kernels at SSE4.2"

    def run(self, contestant: list[str], video: Path, truth: Path | None) -> Result:
        """A contestant is a peer's name, or settings for `camera-daemon track`."""
        python = self.environment / "bin/python"
        with tempfile.TemporaryDirectory() as folder:
            rows, counts = Path(folder) / "rows.txt", Path(folder) / "counts.json"
            if contestant and "=" not in contestant[0]:
                result = self._timed(python, SHARED / "bench/peer.py", contestant[0], video, rows)
            else:
                kernels = KERNELS_BY_AVX[self.avx] if self.avx else "sse42"
                settings = [f"--set={own}" for own in (*contestant, f"picture.kernels={kernels}")]
                result = self._timed(
                    sys.executable,
                    DAEMON,
                    "track",
                    video,
                    "--out",
                    rows,
                    "--timing",
                    "--config",
                    SHARED / "bench/lines.toml",
                    "--counts",
                    counts,
                    *settings,
                )
            result["tracks"] = len({row.split(",")[1] for row in rows.read_text().splitlines()})
            if truth:
                result |= json.loads(
                    subprocess.check_output([python, SHARED / "bench/score.py", truth, rows])
                )
                true = self._crossings(truth, video)
                found = (
                    json.loads(counts.read_text())
                    if counts.exists()
                    else self._crossings(rows, video)
                )
                pairs = [
                    (count, found[line][way]) for line in true for way, count in true[line].items()
                ]
                result["crossings"] = sum(count for count, _ in pairs)
                result["miscounted"] = sum(abs(count - ours) for count, ours in pairs)
        return result

    def _crossings(self, rows: Path, video: Path) -> Result:
        with av.open(video) as container:
            size = str(container.streams.video[0].width), str(container.streams.video[0].height)
        command = [self.environment / "bin/python", SHARED / "bench/crossings.py", rows, *size]
        counts: Result = json.loads(subprocess.check_output(list(map(str, command))))
        return counts

    def _timed(self, python: Path | str, *arguments: Path | str) -> Result:
        limits = (
            {"ONEDNN_MAX_CPU_ISA": self.avx}
            if self.avx
            else runpy.run_path(str(AS_ATOM))["READ_AT_START"]
        )
        command = [python, *[AS_ATOM] * self.hides_avx, *arguments]
        result: Result = json.loads(subprocess.check_output(command, env=os.environ | limits))
        return result


def compete(bench: Bench, contestants: dict[str, list[str]], folders: list[Path]) -> Results:
    results: Results = {name: {} for name in contestants}
    for folder in folders:  # the contestants take turns, so that a busy spell hits them all
        for name, contestant in contestants.items():
            results[name][folder.name] = bench.run(
                contestant, folder / "video.mp4", folder / "gt.txt"
            )
    return results


def mean(results: dict[str, Result], key: str) -> float:
    return statistics.fmean(result[key] for result in results.values())
