"""`camera-daemon track`."""

import argparse
import itertools
import json
from contextlib import ExitStack, closing

from camera_daemon.cli.parsing import config_from, progress_bar
from camera_daemon.evaluation.rows import finished_rows, row
from camera_daemon.evaluation.timing import Stopwatch
from camera_daemon.files import refuse_overwriting, replacing
from camera_daemon.messages import Event, LineEvent
from camera_daemon.pipeline import Pipeline
from camera_daemon.settings import Config
from camera_daemon.sources.opening import open_source


def _line_counts(config: Config, events: list[Event]) -> dict[str, dict[str, int]]:
    counts = {line.name: {"in": 0, "out": 0} for line in config.lines}
    for event in events:
        if isinstance(event, LineEvent):
            counts[event.line][event.direction] += 1
    return counts


def run(arguments: argparse.Namespace) -> None:
    config, stopwatch = config_from(arguments), Stopwatch()
    source = open_source(arguments.video, config.video)
    pipeline = Pipeline(config, stopwatch.stage_done)
    inputs = [arguments.video, arguments.config, config.detector.model]
    refuse_overwriting(arguments.out, inputs)
    with ExitStack() as stack:
        out = stack.enter_context(stack.enter_context(replacing(arguments.out)).open("w"))
        renderer = None
        if arguments.render:
            from camera_daemon.evaluation.render import rendering  # OpenCV is slow to import

            refuse_overwriting(arguments.render, [*inputs, arguments.out])
            renderer = stack.enter_context(rendering(arguments.render, source.rate))
        counts_file = None
        if arguments.counts:
            refuse_overwriting(arguments.counts, [*inputs, arguments.out, arguments.render])
            counts_file = stack.enter_context(replacing(arguments.counts))
        frames = itertools.islice(stack.enter_context(closing(source.frames())), arguments.frames)
        total = min(filter(None, (arguments.frames, source.frame_count)), default=None)
        shown = stack.enter_context(progress_bar()).track(frames, total, description="tracking")
        times, sizes, trajectories, events = [], [], [], []
        for number, frame in enumerate(shown, 1):
            stopwatch.start_frame(frame.time)
            outcome = pipeline.step(frame)
            events += outcome.events
            if renderer:
                renderer.draw(frame, outcome)
            if arguments.finished:
                times.append(frame.time)
                sizes.append(frame.size)
                trajectories += outcome.finished
            else:
                out.writelines(
                    row(number, track.id, track.box, frame.size) for track in outcome.sightings
                )
        last = pipeline.finish("source_ended")
        if arguments.finished:
            out.writelines(finished_rows(trajectories + last.finished, times, sizes))
        if counts_file:
            counts_file.write_text(json.dumps(_line_counts(config, events + last.events)) + "\n")
    if arguments.timing:
        print(json.dumps(stopwatch.report()))
