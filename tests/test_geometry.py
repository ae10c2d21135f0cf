import itertools
import math
import random
from collections import Counter

import pytest

from camera_daemon.config import load_config
from camera_daemon.geometry import check_geometry
from camera_daemon.settings import Config, Line, Zone
from camera_daemon.types import InputError

DOOR = '{name = "door", start = [0.5, 0], end = [0.5, 1]}'
SQUARE = "points = [[0, 0], [1, 0], [1, 1], [0, 1]]"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('lines=[{name="a", start=[0.2,0.2], end=[0.2,0.2]}]', "line 'a' has no length"),
        ('lines=[{name="a", start=[0,0], via=[[0,0]], end=[1,1]}]', "'a' has the same point twice"),
        ('lines=[{name="a", start=[0,0], via=[[0.9,0.3]], end=[0.3,0.1]}]', "'a' doubles back"),
        ('lines=[{name="a", start=[0,0], end=[640,480]}]', r"line 'a' end\[0\]: .*<= 1"),
        ("lines=[{start=[0,0], end=[1,1]}]", r"entry 1 of \[\[lines]]: .*`name`"),
        (f"lines=[{DOOR}, {DOOR}]", "two lines are named 'door'"),
        ('zones=[{name="z", points=[[0,0],[1,1],[1,0],[0,1]]}]', "zone 'z' crosses itself"),
        ('masks=[{name="m", points=[[0,0],[0.1,0.3],[0.3,0.9]]}]', "mask 'm' has no area"),
        ('zones=[{name="z", points=[[0,0],[1,1]]}]', "zone 'z' points: .*>= 3"),
        (f'zones=[{{name="z", {SQUARE}, crowded_at=3, calm_at=3}}]', "'z' needs a crowded_at"),
        ('rooms=[{name="shop", lines=["dor"]}]', "room 'shop' has the line 'dor'"),
        ('rooms=[{name="shop", lines=["door", "door"]}]', "room 'shop' has a line twice"),
    ],
)
def test_bad_geometry_is_refused_by_name(setting, cause):
    with pytest.raises(InputError, match=cause):
        load_config(None, [f"lines=[{DOOR}]", setting])


def is_simple(points, closed):
    """Visits every place where two edges of a 4x4 grid could meet, and no place twice."""
    unit = math.lcm(*range(1, 19))
    shares = {unit * part // whole for whole in range(1, 19) for part in range(whole)}
    edges = itertools.pairwise([*points, points[0]] if closed else points)
    walk = [
        (unit * x + share * (to_x - x), unit * y + share * (to_y - y))
        for (x, y), (to_x, to_y) in edges
        for share in shares
    ] + [(unit * x, unit * y) for x, y in points[-1:] if not closed]
    return len(set(walk)) == len(walk)


@pytest.mark.parametrize("closed", [False, True])
def test_exactly_the_shapes_that_never_touch_themselves_are_accepted(closed):
    chance, verdicts = random.Random(5), Counter()
    for _ in range(400):
        grid = [(chance.randrange(4), chance.randrange(4)) for _ in range(chance.randint(3, 6))]
        points = tuple((x / 4, y / 4) for x, y in grid)
        config = Config(lines=(Line("a", points[0], points[-1], points[1:-1]),))
        if closed:
            config = Config(zones=(Zone("a", points),))
            grid = grid[:-1] if grid[0] == grid[-1] else grid
        try:
            check_geometry(config)
            accepted = True
        except InputError:
            accepted = False
        assert accepted == is_simple(grid, closed), grid
        verdicts[accepted] += 1
    assert min(verdicts[True], verdicts[False]) > 80
