"""Times each interface on a usual input and on one ten times as large, for docs/timings.md.

    python -m tools.timings [--only PART...]

Needs ../shared, Chromium, mosquitto and nats-server.
"""

import argparse
import itertools

from tools.tables import table
from tools.timings import forwarder, journal, pipeline, site, stream, video
from tools.timings.growth import at_sizes, counted, sized

# Nothing is measured until its rows are read.
PARTS = {
    "video": [
        at_sizes(video.frame_size, sized((320, 240), (1024, 768))),
        at_sizes(video.frame_size, sized((1280, 720), (3840, 2160))),
        at_sizes(video.length, counted(200, "frames")),
        at_sizes(video.descriptors, counted(200, "samples")),
        at_sizes(video.stills, counted(25, "images")),
    ],
    "pipeline": [
        at_sizes(pipeline.empty_scene, sized((640, 360), (1920, 1080))),
        at_sizes(pipeline.crowd, counted(20, "people")),
        at_sizes(pipeline.counting, counted(25, "lines and zones")),
    ],
    "stream": [
        at_sizes(stream.full_hd, counted(10_000, "trajectories")),
        at_sizes(stream.subscribers, counted(10, "subscribers")),
    ],
    "site": [
        at_sizes(site.shapes, counted(25, "lines and zones")),
        at_sizes(site.floor_points, counted(25, "points")),
    ],
    "journal": [
        at_sizes(journal.minutes, counted(1, "minute")),
        at_sizes(journal.minutes, counted(144, "minutes")),
        at_sizes(journal.days, counted(37, "days")),
        at_sizes(journal.walks, counted(10_000, "trajectories")),
    ],
    "forwarder": [
        at_sizes(forwarder.sensors, counted(50, "sensors")),
        at_sizes(forwarder.backlog, counted(7, "hours")),
    ],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    rows = (row for name in parser.parse_args().only for row in itertools.chain(*PARTS[name]))
    table("Timings", ["", "Usual", "About ten times the size", "Growth"], rows)


if __name__ == "__main__":
    main()
