"""The research data that lies beside the clone."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
SEQUENCES = sorted(path.parent for path in SHARED.glob("data/score/*/video.mp4"))
