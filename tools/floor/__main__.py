"""How right the metres are, on PETS09-S2L1 and on simulated cameras. For docs/metres.md.

python -m tools.floor
"""

from collections.abc import Iterable
from functools import partial

import numpy as np

from camera_daemon.arrays import Array, Frame
from camera_daemon.boxes import overlaps
from camera_daemon.config import load_config
from camera_daemon.evaluation.truth import TrackRows, read_truth
from camera_daemon.ops.camera_fit import Hints
from camera_daemon.ops.self_calibration import Estimate, estimate_floor
from camera_daemon.ops.walks import STEP_S, Walk, steps_of, tracked_walks
from camera_daemon.scene.floor import fit_points
from camera_daemon.sources.crowd import crowd
from camera_daemon.sources.opening import open_source
from camera_daemon.sources.simulated import Camera, SimulatedScene
from tools.floor.pets import SIZE, true_metres
from tools.shared import SHARED

PETS = SHARED / "data/score/PETS09-S2L1"
PETS_RATE = 7
SIX_POINTS = np.array([(0.1, 0.4), (0.5, 0.3), (0.92, 0.3), (0.1, 0.85), (0.5, 0.6), (0.92, 0.85)])
CLICK_PIXELS, TAPE_METRES, TRIALS = 1.0, 0.02, 500
CAMERAS = (
    Camera(focal_length=560, elevation=2.2, tilt=12),
    Camera(focal_length=420, elevation=3, tilt=38),
    Camera(),
    Camera(focal_length=520, elevation=6, tilt=50),
    Camera(focal_length=1300, elevation=9, tilt=18),
)


def feet(boxes: Array) -> Array:
    return np.stack([(boxes[..., 0] + boxes[..., 2]) / 2, boxes[..., 3]], axis=-1)


def six_points(places: Array) -> None:
    random, truth = np.random.default_rng(0), partial(true_metres, PETS / "calibration.xml")
    true, measured = truth(places), truth(SIX_POINTS)
    for label, care in (("exact", 0), ("off by 1 px and 2 cm", 1), ("off by 2 px and 4 cm", 2)):
        medians = []
        for _ in range(TRIALS):
            clicked = random.normal(SIX_POINTS, care * CLICK_PIXELS / SIZE)
            floor = fit_points(clicked, random.normal(measured, care * TAPE_METRES))
            medians.append(np.median(np.linalg.norm(floor.metres(places) - true, axis=1)))
        usual, bad = np.quantile(medians, (0.5, 0.95))
        print(f"six points, {label}: median error {usual:.3f} m; 1 trial in 20 is over {bad:.3f} m")


def self_calibrate(frames: Iterable[Frame]) -> tuple[Estimate, list[Walk]]:
    walks = list(tracked_walks(frames, load_config()))
    return estimate_floor(steps_of(walks), 4 / 3, Hints()), walks


def end_to_end(estimate: Estimate, walks: list[Walk], truth: TrackRows, boxes: Array) -> None:
    """Tracked boxes on the estimated floor, against true boxes on the true floor."""
    places, errors = true_metres(PETS / "calibration.xml", feet(boxes)), []
    for walk in walks:
        seen = {}
        for frame, box in zip(
            np.rint(walk.times * PETS_RATE).astype(int) + 1, walk.boxes, strict=True
        ):
            rows = truth.at(frame)
            if (overlap := overlaps(box[None], boxes[rows])[0]).max(initial=0) > 0.5:
                row = rows.start + overlap.argmax()
                seen[frame, truth.ids[row]] = np.array(
                    [*estimate.floor.metres(feet(box)), places[row]]
                )
        for (frame, person), before in seen.items():
            if (after := seen.get((frame + PETS_RATE, person))) is not None:
                ours, true = np.linalg.norm(after - before, axis=1)
                errors += [abs(ours / true - 1)] if true > 0.5 else []
    usual, bad = np.quantile(errors, (0.5, 0.9))
    print(f"\nPETS09-S2L1, tracker included, over 1 s: median {usual:.1%}, 9 in 10 under {bad:.1%}")


def print_row(name: str, estimate: Estimate, steps: Array, true_lengths: Array) -> None:
    """The steps are true boxes, so only the floor's error is in these speeds."""
    first, last = (estimate.floor.metres(feet(steps[:, at])) for at in (0, -1))
    errors = (np.linalg.norm(last - first, axis=1) / true_lengths - 1)[true_lengths > 0.5 * STEP_S]
    usual, bad = np.quantile(np.abs(errors), (0.5, 0.9))
    print(f"| {name} | {estimate.people} | {usual:.1%} | {bad:.1%} | {estimate.doubt:.0%} |")


def simulated(camera: Camera) -> None:
    walkers, steps, lengths = crowd(camera, 30, seed=7, gap_s=2.5), [], []
    scene = SimulatedScene(walkers, 90, 8, camera)
    for time in np.arange(0, 90, STEP_S).tolist():
        before, after = scene.truth(time), scene.truth(time + STEP_S)
        for number in before.keys() & after.keys():
            steps.append(np.array([before[number], after[number]]) / (camera.size * 2))
            walker = walkers[number - 1]
            lengths.append(np.linalg.norm(walker.position(time + STEP_S) - walker.position(time)))
    name = f"simulated, {camera.elevation:g} m high, {camera.tilt:g}° down"
    print_row(name, self_calibrate(scene.frames())[0], np.array(steps), np.array(lengths))


def main() -> None:
    truth = read_truth(PETS / "gt.txt")
    boxes = (truth.boxes - 1) / np.tile(SIZE, 2)
    six_points(feet(boxes))
    people = (truth.ids == person for person in np.unique(truth.ids))
    steps = steps_of(Walk(truth.frames[own] / PETS_RATE, boxes[own]) for own in people).boxes
    first, last = (true_metres(PETS / "calibration.xml", feet(steps[:, at])) for at in (0, -1))
    lengths = np.linalg.norm(last - first, axis=1)
    print(
        "\n| View | People | Median speed error | 9 in 10 under | Stated |\n|---|---|---|---|---|"
    )
    estimate, walks = self_calibrate(open_source(f"{PETS}/video.mp4").frames())
    print_row(PETS.name, estimate, steps, lengths)
    crowded, _ = self_calibrate(open_source(f"{PETS.parent}/PETS09-S2L2/video.mp4").frames())
    print_row("PETS09-S2L2", crowded, steps, lengths)
    for camera in CAMERAS:
        simulated(camera)
    end_to_end(estimate, walks, truth, boxes)


if __name__ == "__main__":
    main()
