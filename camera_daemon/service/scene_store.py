"""Keeps the scene model across restarts, as one small JSON file for each source."""

import hashlib
import logging
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from camera_daemon.config import state_dir
from camera_daemon.files import read_text, replacing
from camera_daemon.redaction import redacted
from camera_daemon.scene.fixtures import MOST_FIXTURES, Fixtures
from camera_daemon.scene.grid import CELLS
from camera_daemon.scene.heights import Heights
from camera_daemon.scene.model import SceneModel
from camera_daemon.scene.traffic import Traffic
from camera_daemon.settings import Config
from camera_daemon.sources.opening import SIMULATED, is_live
from camera_daemon.types import InputError

MOST_BYTES = 1 << 20
_Place = Annotated[float, msgspec.Meta(ge=-10, le=10)]
_Amount = Annotated[float, msgspec.Meta(ge=0, le=1000)]
_EACH_CELL = msgspec.Meta(min_length=CELLS, max_length=CELLS)

log = logging.getLogger(__name__)


class _Stored(msgspec.Struct):
    version: Literal[1]
    heights: Annotated[list[tuple[_Place, _Place, _Amount, _Amount]], _EACH_CELL]
    traffic: Annotated[list[tuple[_Amount, _Amount, _Amount]], _EACH_CELL]
    fixtures: Annotated[
        list[tuple[_Place, _Place, _Place, _Place]], msgspec.Meta(max_length=MOST_FIXTURES)
    ]


def scene_path(config: Config) -> Path:
    """What was learned of one view would mislead in another."""
    source = redacted(config.source or "")
    if not is_live(source) and source != SIMULATED:
        source = str(Path(source).absolute())
    return state_dir(config) / f"scene-{hashlib.sha256(source.encode()).hexdigest()[:12]}.json"


def load_scene(config: Config) -> SceneModel:
    """A file that cannot be read is set aside, and learning starts again."""
    if not (path := scene_path(config)).exists():
        return SceneModel()
    try:
        stored = msgspec.json.decode(read_text(path, MOST_BYTES), type=_Stored)
        samples = np.array(stored.heights)
        if (samples[samples[:, 3] > 0, 2] < 1e-4).any():
            raise InputError("a height is zero")
    except (msgspec.DecodeError, InputError) as error:
        aside = path.with_suffix(".damaged")
        path.replace(aside)
        log.warning("the scene model is unreadable (%s); it is now %s", error, aside)
        return SceneModel()
    return SceneModel(
        Heights(samples),
        Traffic(np.array(stored.traffic)),
        Fixtures(np.array(stored.fixtures).reshape(-1, 4)),
    )


def save_scene(config: Config, scene: SceneModel) -> None:
    """A full disk must not stop the tracking, so failure is only logged."""
    if not config.scene.learn:
        return
    tables = scene.heights.samples, scene.traffic.counts, scene.fixtures.boxes
    stored = _Stored(1, *([tuple(row) for row in table.tolist()] for table in tables))
    try:
        with replacing(scene_path(config)) as draft:
            draft.write_bytes(msgspec.json.encode(stored))
    except (OSError, InputError) as error:
        log.warning("the scene model was not saved: %s", error)
