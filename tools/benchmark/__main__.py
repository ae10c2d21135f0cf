"""Accuracy and CPU per frame, beside the peers, in one run. Prints the tables of docs/benchmark.md.

python -m tools.benchmark BENCH_ENV [--ablation] [--plot docs/accuracy-cpu.svg]
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

from camera_daemon.arrays import Array
from tools.benchmark.contestants import CPU, KERNELS_BY_AVX, Bench, Results, compete, mean
from tools.copies import FORMS, write_copy, write_scaled
from tools.shared import ROOT, SEQUENCES, SHARED
from tools.short_clips import cut_clips
from tools.tables import table

BEST_PEER, FASTEST_PEER = "person-detection-0202", "person-detection-0200"
MAIN = {
    "default": [],
    "default, larger budget": ["network.budget=600"],
    "icf": ["preset=icf"],
    "slr": ["preset=slr"],
    "slr, no verification": ["preset=slr", "tracker.verification=false"],
    BEST_PEER: [BEST_PEER],
    FASTEST_PEER: [FASTEST_PEER],
}
ABLATION = {
    "half the budget": ["network.budget=80"],
    "no difference input": ["network.difference=false"],
    "no scene model": ["scene.learn=false"],
    "no KLT": ["tracker.flow=false"],
    "no DCT in matching": ["tracker.verification=false"],
    "no rejoining": ["tracker.rejoin=false"],
    "no low scores": ["tracker.least_score=0.5"],
    "slr's tracker": ["tracker.method=slr"],
    "HOG cascade for the network": ["preset=slr", "tracker.method=fused", "scene.learn=true"],
    "slr, no rejoining": ["preset=slr", "tracker.rejoin=false"],
}
STARTS = 6
MEASURES = ("HOTA", "MOTA", "IDF1")


def summary(title: str, results: Results) -> None:
    rows = [
        [
            name,
            *(mean(own, measure) for measure in MEASURES),
            sum(result["switches"] for result in own.values()),
            f"{mean(own, CPU):.2f}",
            f"1/{mean(results[BEST_PEER], CPU) / mean(own, CPU):.1f}",
        ]
        for name, own in results.items()
    ]
    table(title, ["", *MEASURES, "Switches", "ms a frame", "CPU of 0202"], rows)


def by_sequence(results: Results, preset: str, peer: str) -> None:
    rows = [
        [
            video,
            *(own[measure] for measure in (*MEASURES, "switches")),
            results[peer][video]["HOTA"],
            f"{own[CPU]:.2f}",
            f"1/{results[peer][video][CPU] / own[CPU]:.1f}",
            own["p99_over_mean"],
        ]
        for video, own in results[preset].items()
    ]
    heads = ["", *MEASURES, "Switches", "Peer's HOTA", "ms a frame", "CPU of peer", "p99 over mean"]
    table(f"`{preset}` by sequence, beside {peer}", heads, rows)


def stages(results: Results, video: str) -> None:
    times = {preset: results[preset][video]["stages_ms"] for preset in ("default", "slr")}
    rows = [
        [preset, *(f"{own[stage]:.2f}" for stage in times["default"])]
        for preset, own in times.items()
    ]
    table(f"ms a frame by stage, on {video}", ["", *times["default"]], rows)


def plot(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name in MAIN:
        point = mean(results[name], CPU), mean(results[name], "HOTA")
        axes.scatter(*point, color="#c0392b" if name in (BEST_PEER, FASTEST_PEER) else "#1f6fb2")
        axes.annotate(
            name, point, xytext=(7, -10 if "," in name else 2), textcoords="offset points"
        )
    axes.set(xscale="log", xlim=(1.5, 400), xlabel="CPU per frame (ms)", ylabel="mean HOTA")
    axes.set_xticks([2, 5, 10, 20, 50, 100], ["2", "5", "10", "20", "50", "100"])
    axes.grid(alpha=0.3)
    figure.savefig(path, metadata={"Date": None})


def counts(results: Results) -> None:
    rows = [
        [
            name,
            100
            * sum(own["miscounted"] for own in videos.values())
            / sum(own["crossings"] for own in videos.values()),
        ]
        for name, videos in results.items()
        if name in MAIN
    ]
    table("Count error at the lines of lines.toml", ["", "%"], rows)


def _hota_of_copies(bench: Bench, form: str, starts: int, folder: Path) -> Array:
    """By start and sequence."""
    scores = []
    for skipped in range(starts):
        copies = [write_copy(sequence, form, folder, skipped) for sequence in SEQUENCES]
        own = compete(bench, {"default": []}, copies)["default"]
        scores.append([result["HOTA"] for result in own.values()])
    return np.array(scores)


def forms(bench: Bench, pair: dict[str, list[str]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        hota = {
            form: _hota_of_copies(
                bench, form, STARTS if form in ("plain", "grey") else 1, Path(folder)
            )
            for form in FORMS
        }
        plain = hota.pop("plain")
        rows = [[form, *(own[0] - plain[0])] for form, own in hota.items()]
        rows.append([f"grey, mean of {STARTS} starts", *(hota["grey"] - plain).mean(axis=0)])
        table("Change of HOTA in a copy", ["", *(sequence.name for sequence in SEQUENCES)], rows)
        large = write_scaled(SHARED / "data/score/MOT17-09", (1920, 1080), None, Path(folder))
        summary("MOT17-09 enlarged to 1080p", compete(bench, pair, [large]))


def with_avx(environment: Path, pair: dict[str, list[str]]) -> None:
    rows = []
    for avx in KERNELS_BY_AVX:
        results = compete(Bench(environment, avx), pair, SEQUENCES)
        ours, theirs = results["default"], results[BEST_PEER]
        times = mean(ours, CPU), mean(theirs, CPU)
        leads = times[1] / times[0], min(theirs[video][CPU] / ours[video][CPU] for video in ours)
        rows.append([avx, *(f"{time:.2f}" for time in times), *(f"1/{lead:.1f}" for lead in leads)])
    table(
        "With AVX",
        ["Up to", "default, ms", "0202, ms", "CPU of 0202", "On the worst sequence"],
        rows,
    )


def record(bench: Bench) -> None:
    results = compete(
        bench, {preset: MAIN[preset] for preset in ("default", "slr", "icf")}, SEQUENCES
    )
    scores = {
        preset: {
            video: {key: own[key] for key in (*MEASURES, "switches")}
            for video, own in videos.items()
        }
        for preset, videos in results.items()
    }
    (ROOT / "tests/scores.json").write_text(json.dumps(scores, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, help="made by ../shared/bench/setup")
    parser.add_argument("--ablation", action="store_true", help="add a row for each part left out")
    parser.add_argument(
        "--cold-starts", action="store_true", help="add 3 s clips, and the empty ones"
    )
    parser.add_argument("--forms", action="store_true", help="add grey, squeezed and 1080p copies")
    parser.add_argument("--avx", action="store_true", help="add the lead with AVX on both sides")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--record", action="store_true", help="only write tests/scores.json")
    arguments = parser.parse_args()
    bench = Bench(arguments.environment)
    if arguments.record:
        record(bench)
        return
    print(f"Timing: {bench.method}.")
    results = compete(bench, MAIN | (ABLATION if arguments.ablation else {}), SEQUENCES)
    summary("Means over the sequences", results)
    by_sequence(results, "default", BEST_PEER)
    by_sequence(results, "slr", FASTEST_PEER)
    stages(results, "PETS09-S2L1")
    if arguments.plot:
        plot(results, arguments.plot)
    counts(results)
    pair = {name: MAIN[name] for name in ("default", BEST_PEER)}
    if arguments.forms:
        forms(bench, pair)
    if arguments.avx:
        with_avx(arguments.environment, pair)
    if arguments.cold_starts:
        with tempfile.TemporaryDirectory() as folder:
            summary("3 s clips", compete(bench, pair, cut_clips(SEQUENCES, Path(folder))))
        clips = sorted(SHARED.glob("data/clips/empty-*.mp4"))
        rows = [
            [name, *(bench.run(own, clip, None)["tracks"] for clip in clips)]
            for name, own in pair.items()
        ]
        table("False tracks", ["", *(clip.stem for clip in clips)], rows)


if __name__ == "__main__":
    main()
