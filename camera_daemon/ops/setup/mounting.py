"""Names what is wrong with the camera's place, from the people that it sees."""

from collections import deque
from collections.abc import Iterator
from statistics import covariance, fmean, median, median_high, variance

from msgspec.structs import replace

from camera_daemon.ops.doctor import Finding, findings_of_daemon
from camera_daemon.requests import Look, Status
from camera_daemon.types import Box

LEAST_BOXES, MOST_BOXES = 15, 400
RATE_SECONDS = 5  # the second in which the daemon reloads has fewer frames
HEIGHT_MARGIN = 1.15
STEEPEST_DEGREES = 50  # from here on, simulated walkers begin to be missed
WIDEST, LEAST_GROWTH = 0.42, 0.1
"""At that tilt: a box's width over its height, and the share by which it grows down the frame."""
EDGE = 0.01
MOST_CUT_OFF = 0.5


class Mounting:
    def __init__(self) -> None:
        self._boxes: deque[Box] = deque(maxlen=MOST_BOXES)
        self._rates: deque[float] = deque(maxlen=RATE_SECONDS)
        self._last_seen_ns = self._last_health_ns = 0

    def observe(self, look: Look) -> None:
        if look.health.time_ns != self._last_health_ns:
            self._last_health_ns = look.health.time_ns
            self._rates.append(look.health.frame_rate)
        if look.health.condition != "ok":  # someone may be turning the camera
            self._boxes.clear()
        elif look.frame and look.frame.time_ns != self._last_seen_ns:
            self._last_seen_ns = look.frame.time_ns
            self._boxes.extend(track.box for track in look.frame.tracks if track.seen)

    def findings(self, look: Look, status: Status, tilt: float | None) -> Iterator[Finding]:
        steady = replace(status, health=replace(look.health, frame_rate=median_high(self._rates)))
        for finding in findings_of_daemon(steady):
            if (finding.check, finding.verdict) != ("camera", "ok"):
                yield finding
        if look.health.calibration == "suspect":
            fix = "put the floor points back on their marks, and save"
            yield Finding("floor", "warning", "the view has changed since it was measured", fix)
        yield from self._of_people(look, tilt)

    def _of_people(self, look: Look, tilt: float | None) -> Iterator[Finding]:
        """`tilt` is known once the floor is."""
        boxes = list(self._boxes)
        whole = [box for box in boxes if min(box) > EDGE and max(box) < 1 - EDGE]
        if tilt is not None:
            yield _angle(tilt >= STEEPEST_DEGREES, f"about {tilt:.0f}\N{DEGREE SIGN} down")
        if len(boxes) < LEAST_BOXES or not look.working_size:
            fix = "walk through the view; with no box, you are too small or seen too steeply"
            yield Finding("people", "warning", "too few seen yet", fix)
            return
        width, height = look.working_size
        yield _size(height * median(box[3] - box[1] for box in boxes), look.smallest_height)
        if fmean(box[3] > 1 - EDGE for box in boxes) > MOST_CUT_OFF:
            fix = "tilt the camera down, or move it back"
            yield Finding("feet", "warning", "most people's feet are out of view", fix)
        if tilt is None and len(whole) >= LEAST_BOXES:
            is_steep = _looks_steep(whole, width / height)
            yield _angle(is_steep, f"people are seen from {'above' if is_steep else 'the side'}")


def _looks_steep(boxes: list[Box], aspect: float) -> bool:
    """From above people look stout, and no taller as they come nearer. Either alone may be luck."""
    rows, heights = [box[3] for box in boxes], [box[3] - box[1] for box in boxes]
    is_stout = aspect * median((box[2] - box[0]) / (box[3] - box[1]) for box in boxes) >= WIDEST
    return is_stout and covariance(rows, heights) < LEAST_GROWTH * fmean(heights) * variance(rows)


def _size(pixels: float, smallest: float) -> Finding:
    found, wanted = f"{pixels:.0f} px tall", HEIGHT_MARGIN * smallest
    if pixels >= wanted:
        return Finding("people", "ok", found)
    fix = "zoom in, move the camera closer, or raise its resolution and picture.most_pixels"
    return Finding("people", "warning", f"too small: {found}, and {wanted:.0f} are needed", fix)


def _angle(is_steep: bool, found: str) -> Finding:
    if is_steep:
        fix = "mount it lower or further away, to look 20 to 45 degrees down"
        return Finding("view", "warning", f"too steep: {found}", fix)
    return Finding("view", "ok", found)
