"""`camera-daemon evaluate descriptors`."""

import argparse
import itertools
import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Any

from camera_daemon.arrays import Array
from camera_daemon.cli.parsing import progress_bar
from camera_daemon.evaluation.descriptors import (
    describe_all,
    pair_distances,
    pictures,
    sample_partners,
    sample_rows,
    separation,
)
from camera_daemon.evaluation.truth import TrackRows, read_truth
from camera_daemon.files import refuse_overwriting, replacing
from camera_daemon.sources.opening import open_source
from camera_daemon.types import InputError
from camera_daemon.vision.appearance import DESCRIPTORS
from camera_daemon.vision.descriptors.descriptor import Descriptor

MOST_SAMPLES = 10_000
BARS = " ▁▂▃▄▅▆▇█"


def _matrix_lines(descriptor: Descriptor, rows: Array, samples: TrackRows) -> Iterator[str]:
    names = [
        f"id {person} frame {frame}"
        for person, frame in zip(samples.ids, samples.frames, strict=True)
    ]
    yield ",".join(["sample", *names]) + "\n"
    for name, row in zip(names, rows, strict=True):
        [distances] = descriptor.distances(row[None], rows).tolist()
        yield ",".join([name, *(f"{distance:.4f}" for distance in distances)]) + "\n"


def _print(results: dict[str, dict[str, Any]]) -> None:
    print(f"{'':<18}intersection  within  between  threshold  µs a sample  µs a pair")
    for name, own in results.items():
        print(
            f"{name:<18}{own['intersection']:12.3f}{own['median_within']:8.3f}"
            f"{own['median_between']:9.3f}{own['threshold']:11.3f}"
            f"{own['us_per_sample']:13.1f}{own['us_per_pair']:11.1f}"
        )
    for name, own in results.items():
        print(f"\n{name}, from {own['edges'][0]:.3f} to {own['edges'][-1]:.3f}")
        highest = max(*own["within"], *own["between"])
        for kind in ("within", "between"):
            bars = "".join(BARS[round(8 * share / highest)] for share in own[kind])
            print(f"  {kind:<8}|{bars}|")


def run(arguments: argparse.Namespace) -> None:
    names = list(dict.fromkeys(arguments.descriptor or DESCRIPTORS))
    if arguments.samples > MOST_SAMPLES:
        raise InputError(f"--samples: the limit is {MOST_SAMPLES:,}")
    if arguments.matrix and len(names) > 1:
        raise InputError("--matrix: name one descriptor, with --descriptor")
    descriptors = [DESCRIPTORS[name].make() for name in names]
    truth, source, results = read_truth(arguments.truth), open_source(arguments.video), {}
    with ExitStack() as stack:
        if arguments.matrix:
            refuse_overwriting(arguments.matrix, [arguments.video, arguments.truth])
            matrix = stack.enter_context(stack.enter_context(replacing(arguments.matrix)).open("w"))
        frames, progress = stack.enter_context(closing(source.frames())), progress_bar()
        first = next(frames)
        samples = sample_rows(truth, first.size, arguments.samples)
        all_frames = stack.enter_context(progress).track(
            itertools.chain([first], frames), samples.frames[-1], description="describing"
        )
        described = describe_all(
            [one.describe for one in descriptors], pictures(all_frames, samples)
        )
        partners = sample_partners(samples.ids)
        for index in progress.track(range(len(names)), description="comparing"):
            (rows, seconds), start = described[index], time.thread_time()
            within, between = pair_distances(descriptors[index], rows, partners)
            pairs = len(within) + len(between)
            results[names[index]] = {
                "samples": len(rows),
                "pairs": pairs,
                "us_per_sample": 1e6 * seconds / len(rows),
                "us_per_pair": 1e6 * (time.thread_time() - start) / pairs,
            } | separation(within, between)._asdict()
        if arguments.matrix:
            lines = _matrix_lines(descriptors[0], described[0][0], samples)
            matrix.writelines(progress.track(lines, len(samples.ids) + 1, description="writing"))
    if arguments.json:
        print(json.dumps(results))
    else:
        _print(results)
