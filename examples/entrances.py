"""Adds up the people who enter and leave a building, over all its doors' cameras.

    python examples/entrances.py tcp://127.0.0.1:5556 tcp://127.0.0.1:5557

It begins with the oldest count in each journal, so a restart gives the same sums. All lines
count, so each must point its `in` into the building. Days are those of this computer's time zone.
"""

import argparse
import signal
import sys
from collections import Counter
from datetime import date

import zmq

from camera_daemon.client import Cursor, Gap, Link
from camera_daemon.messages import CountMessage

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("endpoints", nargs="+")
given = parser.parse_args()
signal.signal(signal.SIGINT, signal.SIG_DFL)  # there is nothing to save at Ctrl-C

links = [Link(endpoint, ["count"], Cursor(), keys=None) for endpoint in given.endpoints]
inward: Counter[date] = Counter()
outward: Counter[date] = Counter()
while True:
    changed = set()
    for link in links:
        while count := link.take():
            if isinstance(count, Gap):
                print(f"{link.endpoint}: some counts are gone ({count.reason})", file=sys.stderr)
            elif isinstance(count, CountMessage):
                changed.add(day := date.fromtimestamp(count.start_ns / 1e9))
                inward[day] += sum(line.inward for line in count.lines.values())
                outward[day] += sum(line.outward for line in count.lines.values())
    for day in sorted(changed):
        print(f"{day}: {inward[day]} in, {outward[day]} out", flush=True)
    zmq.select([socket for link in links for socket in link.sockets], [], [], 0.5)
