"""Every setting, its range and its default. docs/configuration.md explains them to users."""

import datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

Share = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(ge=0, le=3600)]
Text = Annotated[str, Meta(min_length=1, max_length=4096, pattern=r"^[^\x00-\x1f]*\Z")]
Preset = Literal["default", "slr", "icf"]
Name = Annotated[str, Meta(min_length=1, max_length=64, pattern=r"^[^\x00-\x1f\x7f]*\Z")]
Place = tuple[Share, Share]
"""In fractions of the upright frame."""
Metres = Annotated[float, Meta(ge=-100_000, le=100_000)]
Outline = Annotated[tuple[Place, ...], Meta(min_length=3, max_length=64)]
MOST_SHAPES = Meta(max_length=256)
FlowMethod = Literal["klt", "mean_shift"]
DescriptorName = Literal[
    "dct", "lbp", "colour", "colour_cumulative", "brief", "orb", "brisk", "freak"
]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class VideoSettings(Section, frozen=True):
    credentials: Text | None = None
    transport: Literal["tcp", "udp"] = "tcp"
    rotation: Literal[0, 90, 180, 270] | None = None
    pixel_aspect: Annotated[float, Meta(ge=0.1, le=10)] | None = None
    range: Literal["full", "limited"] | None = None
    rate: Annotated[float, Meta(ge=0.5, le=240)] | None = None
    size: Annotated[str, Meta(pattern=r"^[0-9]{2,4}x[0-9]{2,4}\Z")] | None = None


class JournalSettings(Section, frozen=True):
    keep_records_h: Annotated[float, Meta(gt=0, le=87_600)] = 72.0
    keep_counts_days: Annotated[float, Meta(gt=0, le=3650)] = 400.0
    most_megabytes: Annotated[float, Meta(ge=1, le=1_000_000)] = 1000.0


class CountSettings(Section, frozen=True):
    # Each divides a quarter of an hour, as every time zone's offset does.
    interval_s: Literal[1, 2, 5, 10, 15, 30, 60, 300, 900] = 60


class Line(Section, frozen=True):
    name: Name
    start: Place
    end: Place
    via: Annotated[tuple[Place, ...], Meta(max_length=62)] = ()

    @property
    def points(self) -> tuple[Place, ...]:
        return self.start, *self.via, self.end


class Zone(Section, frozen=True):
    name: Name
    points: Outline
    queue: bool = False
    crowded_at: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    calm_at: Annotated[int, Meta(ge=0, le=10_000)] | None = None


class Mask(Section, frozen=True):
    name: Name
    points: Outline


class Room(Section, frozen=True):
    name: Name
    lines: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=256)]
    reset_at: datetime.time | None = None


class FloorPoint(Section, frozen=True):
    image: Place
    metres: tuple[Metres, Metres]


class FloorSettings(Section, frozen=True):
    points: Annotated[tuple[FloorPoint, ...], MOST_SHAPES] = ()
    matrix: Annotated[tuple[float, ...], Meta(min_length=9, max_length=9)] | None = None
    aspect: Annotated[float, Meta(ge=0.05, le=20)] | None = None


class PictureSettings(Section, frozen=True):
    most_pixels: Annotated[int, Meta(ge=10_000, le=9_000_000)] = 960 * 540
    kernels: Literal["auto", "avx512", "avx2", "sse42", "neon", "plain"] = "auto"


class BackgroundSettings(Section, frozen=True):
    memory_s: Annotated[float, Meta(ge=0.1, le=3600)] = 8.0
    threshold: Annotated[int, Meta(ge=1, le=255)] = 26


class DetectorSettings(Section, frozen=True):
    method: Literal["network", "cascade", "icf"] = "network"
    model: Text | None = None
    smallest_height: Annotated[float, Meta(ge=24, le=4096)] = 34.0
    smallest_still_height: Annotated[float, Meta(ge=8, le=4096)] | None = None


class CascadeSettings(Section, frozen=True):
    scale_step: Annotated[float, Meta(ge=1.02, le=2)] = 1.13
    least_foreground: Share = 0.35


class IcfSettings(Section, frozen=True):
    scales_an_octave: Annotated[int, Meta(ge=1, le=32)] = 8
    approximated: Annotated[int, Meta(ge=0, le=7)] = 2
    rejection: Annotated[float, Meta(ge=-256, le=0)] = -1.0
    reflect: bool = True
    overlap: Annotated[float, Meta(ge=0, lt=1)] = 0.5
    vote: bool = True
    least_foreground: Share = 0.3


class NetworkSettings(Section, frozen=True):
    budget: Annotated[float, Meta(ge=10, le=100_000)] = 160.0
    difference: bool = True


class SceneSettings(Section, frozen=True):
    learn: bool = True


class TrackerSettings(Section, frozen=True):
    method: Literal["fused", "slr", "nearest"] = "fused"
    start_score: Share = 0.68
    least_score: Annotated[float, Meta(ge=0.01, le=1)] = 0.25
    keep_lost_s: Seconds = 4.0
    flow: bool = True
    verification: bool = True
    rejoin: bool = True
    flow_method: FlowMethod = "klt"
    descriptor: DescriptorName = "dct"
    descriptor_threshold: Annotated[float, Meta(gt=0, le=100)] | None = None
    filter: Literal["kalman", "particle"] = "kalman"
    largest_distance: Annotated[float, Meta(gt=0, le=10)] = 0.4


class Config(Section, frozen=True):
    version: Literal[1] = 1
    template: Text | None = None
    preset: Preset = "default"
    sensor: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\Z")] | None = None
    source: Text | None = None
    publish: Text | None = None
    replay_port: Annotated[int, Meta(ge=1, le=65_535)] | None = None
    encrypt: bool = False
    aggregate_only: bool = False
    state_dir: Text | None = None
    timezone: Text | None = None
    lines: Annotated[tuple[Line, ...], MOST_SHAPES] = ()
    zones: Annotated[tuple[Zone, ...], MOST_SHAPES] = ()
    masks: Annotated[tuple[Mask, ...], MOST_SHAPES] = ()
    rooms: Annotated[tuple[Room, ...], MOST_SHAPES] = ()
    floor: FloorSettings = FloorSettings()
    counts: CountSettings = CountSettings()
    video: VideoSettings = VideoSettings()
    journal: JournalSettings = JournalSettings()
    picture: PictureSettings = PictureSettings()
    background: BackgroundSettings = BackgroundSettings()
    detector: DetectorSettings = DetectorSettings()
    cascade: CascadeSettings = CascadeSettings()
    icf: IcfSettings = IcfSettings()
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
    "icf": {
        "detector": {"method": "icf", "smallest_height": 48.0},
        "tracker": {
            "method": "nearest",
            "flow": False,
            "verification": False,
            "rejoin": False,
            "keep_lost_s": 0.5,
        },
    },
}
