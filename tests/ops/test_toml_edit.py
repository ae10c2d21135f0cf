import random
import re
import tomllib

import pytest

from camera_daemon.config import flattened
from camera_daemon.ops.toml_edit import edited

TABLES = """\
# The front door.
sensor = "a"  # as on its label

# Inside the mat.
[[lines]]
name = "door"
start = [0.5, 0]  # the hinge
end = [0.5, 1]

# Apart, about nothing.

# Seldom used.
[[lines]]
name = "side"
start = [0.1, 0]
end = [0.1, 1]

# Tuned on site.
[tracker]
flow = false  # the floor shines

[[masks]]
name = "old"
points = [[0, 0], [1, 0], [0, 1]]

# The end.
"""
LAYOUTS = [
    "",
    "# Only a comment.",
    TABLES,
    "[tracker]\n# Apart = 1\n\n[[masks]]\nname = 'a'\npoints = [[0, 0], [1, 0], [0, 1]]",
    "# Dotted.\ntracker.flow = false\nsensor = 'a'\ntracker.rejoin = false\n# The end.\n",
    'tracker = {flow = false} # Inline.\nlines = [{name = "door", start = [0, 0], end = [1, 1]}]',
    "[floor]\naspect = 1\n\n[scene]\n[[floor.points]]\nimage = [0, 0]\nmetres = [0, 0]\n",
    '[[lines]]\nname = "door"\nstart = [0, 0]\nend = [1, 1]\n\n# Between.\n[tracker]\nflow = true\n'
    '[[lines]]\nname = "b"\nstart = [0, 0]\nend = [1, 0]\n',
]


def line(name, x=0.5):
    return {"name": name, "start": [x, 0], "end": [x, 1]}


CHOICES = {
    "sensor": ["b"],
    "source": ['C:\\a "b" #c\N{PILCROW SIGN}0'],
    "tracker.flow": [True, False],
    "tracker.keep_lost_s": [2.5],
    "network.budget": [99.0],
    "floor.aspect": [1.5],
    "floor.points": [[], [{"image": [0.5, 1], "metres": [-2, 3]}] * 2],
    "lines": [[], [line("door", 0.3)], [line("[new] # ä"), line("door") | {"via": [[0, 0.5]]}]],
    "masks": [[{"name": "m", "points": [[0, 0], [1, 0], [1, 1]]}]],
}


@pytest.mark.parametrize("original", LAYOUTS, ids=range(len(LAYOUTS)))
def test_any_series_of_edits_gives_the_values_of_a_plain_dictionary(original):
    chance = random.Random(len(original))
    for _ in range(25):
        text, expected = original, dict(flattened(tomllib.loads(original)))
        for _ in range(4):
            keys = chance.sample(sorted(CHOICES), chance.randint(1, 4))
            changes = {key: chance.choice([None, *CHOICES[key]]) for key in keys}
            text = edited(text, changes, "file")
            expected = {k: value for k, value in (expected | changes).items() if value is not None}
            assert dict(flattened(tomllib.loads(text))) == expected
        lasting = re.findall(r"# (?:The front|Only|Dotted|The end|Inline|Tuned|Apart).*", original)
        assert [comment for comment in lasting if comment not in text] == [], text


def test_an_edit_touches_only_its_own_line():
    changes = {"tracker.flow": True, "lines": [line("door"), line("side", 0.2)]}
    assert edited(TABLES, changes, "file") == TABLES.replace("false", "true").replace("0.1", "0.2")


def test_comments_stay_with_their_table_when_its_neighbours_come_and_go():
    text = edited(TABLES, {"lines": [line("front"), line("new", 0.7)]}, "file")
    side = '# Seldom used.\n[[lines]]\nname = "side"\nstart = [0.1, 0]\nend = [0.1, 1]'
    new = '[[lines]]\nname = "new"\nstart = [0.7, 0]\nend = [0.7, 1]'
    assert text == TABLES.replace('"door"', '"front"').replace(side, "").replace(
        "# Apart, about nothing.\n\n\n", f"{new}\n\n# Apart, about nothing.\n"
    )
