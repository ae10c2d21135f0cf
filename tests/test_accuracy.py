"""Guards the scores on real footage. To accept a change: python -m tools.benchmark ENV --record."""

import json
from pathlib import Path

import pytest

TABLE = json.loads(Path(__file__).with_name("scores.json").read_text())
# Last-bit differences between maths libraries can send a crowd another way.
TOLERANCE = {"HOTA": 1.5, "MOTA": 1.5, "IDF1": 2.5}


@pytest.mark.parametrize(
    ("preset", "sequence"), [(preset, name) for preset in TABLE for name in TABLE[preset]]
)
def test_the_committed_scores_hold(preset, sequence, shared, command, tmp_path):
    folder, expected = shared / "data/score" / sequence, TABLE[preset][sequence]
    command("track", folder / "video.mp4", "--out", tmp_path / "rows.txt", "--preset", preset)
    scores = json.loads(
        command("evaluate", "tracks", folder / "gt.txt", tmp_path / "rows.txt", "--json")
    )
    for name, tolerance in TOLERANCE.items():
        assert scores[name] == pytest.approx(expected[name], abs=tolerance), name
    assert scores["switches"] <= 1.15 * expected["switches"] + 2


@pytest.mark.parametrize("clip", ["empty-highway", "empty-waving-tree", "empty-cars-exposure"])
def test_an_empty_scene_has_no_tracks(clip, shared, command, tmp_path):
    command("track", shared / f"data/clips/{clip}.mp4", "--out", tmp_path / "rows.txt")
    assert (tmp_path / "rows.txt").read_text() == ""
