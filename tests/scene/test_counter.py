import cv2
import numpy as np
import pytest
from scripted import BLUE, FLOOR, GREEN, RED, Floorshow

from camera_daemon.config import load_config
from camera_daemon.messages import CrowdingEvent, EntryEvent, ExitEvent, LineEvent
from camera_daemon.outcome import Join, Outcome, Sighting, Start
from camera_daemon.scene.boundaries import Masks
from camera_daemon.settings import Mask

DOOR = 'lines=[{name = "door", start = [0.5, 0.4], end = [0.5, 0.8]}]'  # x 500, y 200 to 400
TILL = 'zones=[{name = "till", points = [[0.4, 0.4], [0.8, 0.4], [0.8, 1], [0.4, 1]], queue = true, crowded_at = 3, calm_at = 1}]'  # noqa: E501


def crossings(show):
    return [event.direction for event in show.finish().of(LineEvent)]


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ([(300, 300), (700, 300)], ["in"]),
        ([(700, 300), (300, 300)], ["out"]),
        ([(300, 300), (600, 300), (300, 300)], ["in", "out"]),
        ([(300, 300), (495, 300), (300, 300)], []),
        ([(300, 440), (700, 440)], []),  # past the end
        ([(300, 440), (600, 440), (600, 300), (300, 300)], ["out"]),  # round it
        ([(481, 300), (600, 300)], ["in"]),  # across before it was confirmed
    ],
)
def test_a_walk_counts_as_it_crosses(places, expected):
    assert crossings(Floorshow(DOOR).walk(*places)) == expected


def test_a_line_that_ends_on_the_border_goes_on_and_a_polyline_counts_once_at_its_corner():
    lines = 'lines=[{name = "a", start = [0.6, 0.2], via = [[0.5, 0.6]], end = [0.5, 1]}]'
    for y in (150, 300, 400, 530):
        assert crossings(Floorshow(lines).walk((300, y), (800, y))) == ["in"]


@pytest.mark.parametrize(("onwards", "expected"), [((700, 300), ["in"]), ((300, 300), [])])
@pytest.mark.parametrize("seed", range(5))
def test_swaying_on_the_line_adds_nothing_even_when_the_id_changes(onwards, expected, seed):
    show, random = (
        Floorshow(DOOR).walk((300, 300), (490, 300)).walk((490, 300), (500, 300), speed=8),
        np.random.default_rng(seed),
    )
    for _ in range(12):
        for _ in range(47):
            show.step((500 + 6 * np.sin(2 * show.time) + random.normal(0, 1), 300, RED))
        show.events += show.counter.update(show.time, show.tracker.finish("lost"))
        show.wait(0.3)
    assert show.of(LineEvent) == []
    assert len(show.ids) >= 12
    assert crossings(show.walk((500, 300), onwards)) == expected


@pytest.mark.parametrize("look", [RED, BLUE], ids=["recognised", "not recognised"])
@pytest.mark.parametrize("hidden_s", [1, 3])
def test_someone_who_is_hidden_while_crossing_counts_once(look, hidden_s):
    show = Floorshow(DOOR).walk((300, 300), (470, 300)).wait(hidden_s)
    assert crossings(show.walk((470 + 70 * hidden_s, 300), (900, 300), look=look)) == ["in"]


@pytest.mark.parametrize("joined_after_s", [0.5, 3])
def test_a_join_never_counts_twice(joined_after_s):
    show = Floorshow(DOOR)
    for step in range(80):
        time, x = step / 10, 0.3 + step / 200
        is_joined = step >= 38 + 10 * joined_after_s
        track, box = 1 if step < 36 or is_joined else 2, (x - 0.02, 0.4, x + 0.02, 0.6)
        outcome = Outcome([Sighting(track, box, (0.05, 0), True, True)] * (step not in (36, 37)))
        outcome.started = [Start(track, time, box)] * (step in (0, 38))
        outcome.joins = [Join(1, 2)] * (step == 38 + 10 * joined_after_s)
        show.events += show.counter.update(time, outcome)
    assert crossings(show) == ["in"]


def test_a_stray_detection_on_each_side_counts_nothing():
    show = Floorshow(DOOR)
    for x in (480, 520) * 5:
        show.step((x, 300, RED))
        show.wait(0.5)
    assert crossings(show) == []


def test_a_dummy_is_published_at_once_but_counts_only_when_it_walks_off():
    show = Floorshow(TILL).wait(0.3, (600, 300, RED))
    assert show.ids == {1}
    assert show.wait(60, (600, 300, RED)).events == []
    [left] = show.walk((600, 300), (900, 300)).finish().of(ExitEvent)
    assert left.dwell_s == pytest.approx(63.3, abs=0.4)


def test_twenty_minutes_of_standing_keep_one_id_and_their_dwell():
    show = Floorshow(TILL, rate=5).walk((260, 300), (610, 300)).wait(1200, (610, 300, RED))
    [left] = show.walk((610, 300), (260, 300)).wait(10).of(ExitEvent)
    assert (show.ids, len(show.of(EntryEvent))) == ({1}, 1)
    assert left.dwell_s == pytest.approx(1206, abs=0.5)
    assert show.counter.zones_now()["till"].occupancy == 0


def test_someone_who_vanishes_inside_leaves_when_last_seen():
    [left] = Floorshow(TILL).walk((260, 300), (610, 300)).wait(10).of(ExitEvent)
    assert left.dwell_s == pytest.approx(3, abs=0.3)


def test_a_zone_on_the_border_holds_feet_that_are_out_of_view():
    show = Floorshow(TILL).walk((260, 520), (610, 520))
    assert show.counter.zones_now()["till"].occupancy == 1


def test_crowding_has_hysteresis_and_the_queue_a_wait():
    show = Floorshow(TILL)

    def shuffle(count, seconds):
        for _ in range(10 * seconds):
            x = 600 + 60 * np.sin(show.time / 2)
            show.step(*[(x, 260, RED), (x + 90, 370, BLUE), (x - 90, 480, GREEN)][:count])

    for count, crowded in ((2, []), (3, [True]), (2, [True]), (1, [True, False])):
        shuffle(count, 15)
        assert [event.crowded for event in show.of(CrowdingEvent)] == crowded
    assert show.counter.zones_now()["till"].wait_s == pytest.approx(60, abs=1)  # it has stalled
    shuffle(3, 15)
    assert [event.crowded for event in show.finish().of(CrowdingEvent)[2:]] == [True, False]


def test_people_keep_their_side_and_their_dwell_when_shapes_are_added():
    show = Floorshow(DOOR, TILL).walk((260, 300), (502, 300))
    more = load_config(
        None, [DOOR.replace("[{", '[{name = "far", start = [0.7, 0], end = [0.7, 1]}, {'), TILL]
    )
    show.counter.reshape(more.lines, more.zones, 2)
    show.walk((502, 300), (900, 300)).finish()
    assert [event.line for event in show.of(LineEvent)] == ["door", "far"]
    assert [event.dwell_s for event in show.of(ExitEvent)] == [pytest.approx(400 / 70, abs=0.3)]


def test_ids_survive_a_second_behind_someone_else():
    kept = 0
    for seed in range(60):
        random, show, ids = np.random.default_rng(seed), Floorshow(), []
        speed, other, slope = random.uniform(40, 90), random.uniform(-40, 20), random.uniform(-8, 8)
        for time in np.arange(-3, 3, 0.1):
            behind = (
                500 + speed * time + random.normal(0, 2),
                300 + slope * time + random.normal(0, 2),
                RED + random.normal(0, 0.15, 4) @ (RED, BLUE, GREEN, FLOOR),
            )
            front = (
                500 + other * time + random.normal(0, 2),
                325,
                BLUE + random.normal(0, 0.15, 4) @ (RED, BLUE, GREEN, FLOOR),
            )
            sightings = show.step(*[front, behind][: 1 if abs(time) < 0.5 else 2]).sightings
            ids.append([sighting.id for sighting in sorted(sightings, key=lambda own: own.box[0])])
        kept += len(ids[10]) == 2 and ids[10] == ids[-1][::-1]
    assert kept >= 57


@pytest.mark.parametrize("seed", range(20))
def test_inside_is_what_opencv_calls_inside(seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 9, endpoint=False)[:: random.choice([-1, 1])]
    points = (
        0.5 + random.uniform(0.1, 0.45, (9, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    ).round(1 + seed % 3)
    points = points[(points != np.roll(points, 1, 0)).any(1)]
    feet = random.uniform(0, 1, (300, 2)).round(2)
    depths = np.array(
        [cv2.pointPolygonTest(points.astype(np.float32), foot, True) for foot in feet]
    )
    inside = Masks([Mask("a", tuple(map(tuple, points)))]).cover(
        np.tile(feet, 2) - (0.1, 0.3, -0.1, 0)
    )
    assert ((inside == (depths > 0)) | (abs(depths) < 1e-5)).all()
