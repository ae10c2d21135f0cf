"""Every setting, its range and its default. docs/configuration.md explains them to users."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

Share = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(ge=0, le=3600)]
Text = Annotated[str, Meta(min_length=1, max_length=4096, pattern=r"^[^\x00-\x1f]*\Z")]
Preset = Literal["default", "slr"]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class PictureSettings(Section, frozen=True):
    most_pixels: Annotated[int, Meta(ge=10_000, le=9_000_000)] = 960 * 540
    kernels: Literal["auto", "avx2", "sse42", "plain"] = "auto"


class BackgroundSettings(Section, frozen=True):
    memory_s: Annotated[float, Meta(ge=0.1, le=3600)] = 8.0
    threshold: Annotated[int, Meta(ge=1, le=255)] = 26


class DetectorSettings(Section, frozen=True):
    method: Literal["network", "cascade"] = "network"
    model: Text | None = None
    smallest_height: Annotated[float, Meta(ge=24, le=4096)] = 34.0


class CascadeSettings(Section, frozen=True):
    scale_step: Annotated[float, Meta(ge=1.02, le=2)] = 1.13
    least_foreground: Share = 0.35


class NetworkSettings(Section, frozen=True):
    budget: Annotated[float, Meta(ge=10, le=100_000)] = 160.0
    difference: bool = True


class SceneSettings(Section, frozen=True):
    learn: bool = True


class TrackerSettings(Section, frozen=True):
    method: Literal["fused", "slr"] = "fused"
    start_score: Share = 0.68
    least_score: Annotated[float, Meta(ge=0.01, le=1)] = 0.25
    keep_lost_s: Seconds = 4.0
    flow: bool = True
    verification: bool = True
    rejoin: bool = True


class Config(Section, frozen=True):
    version: Literal[1] = 1
    preset: Preset = "default"
    sensor: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\Z")] | None = None
    source: Text | None = None
    publish: Text | None = None
    state_dir: Text | None = None
    picture: PictureSettings = PictureSettings()
    background: BackgroundSettings = BackgroundSettings()
    detector: DetectorSettings = DetectorSettings()
    cascade: CascadeSettings = CascadeSettings()
    network: NetworkSettings = NetworkSettings()
    scene: SceneSettings = SceneSettings()
    tracker: TrackerSettings = TrackerSettings()


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "slr": {
        "detector": {"method": "cascade", "smallest_height": 40.0},
        "scene": {"learn": False},
        "tracker": {"method": "slr", "start_score": 0.66, "least_score": 0.52, "keep_lost_s": 10.0},
    },
}
