import pytest

from camera_daemon.evaluation.truth import read_truth
from camera_daemon.types import InputError

CLEAN = "1,7,10.5,20,30,60,1,1,1\n2,7,12.5,20,30,60,1,1,1\n"
CAVIAR = """<?xml version="1.0"?><dataset>
<frame number="0"><objectlist>
<object id="7"><box h="60" w="30" xc="25.5" yc="50"/></object></objectlist>
<grouplist><group id="0"><box h="9" w="9" xc="9" yc="9"/></group></grouplist></frame>
<frame number="1"><objectlist>
<object id="7"><box h="60" w="30" xc="27.5" yc="50"/></object></objectlist></frame>
</dataset>"""
TOWN_CENTRE = (
    "7,0,1,1,0,0,5,5,10.5,20,40.5,80\n7,1,0,1,0,0,5,5,12.5,20,42.5,80\n8,1,1,0,0,0,5,5,0,0,0,0\n"
)


def read(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return read_truth(folder / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("gt.txt", CLEAN),
        ("gt.txt", "\ufeff" + CLEAN.replace("\n", "\r\n\r\n,,,\r\n")),
        ("gt.txt", CLEAN.replace(",", ";").replace(".", ",")),
        ("gt.txt", CLEAN.replace(",", "\t")),
        ("gt.txt", CLEAN.replace(",", "  ")),
        ("gt.txt", CLEAN.replace(",", ", ").replace("\n", ",\n")),
        ("gt.txt", "Hall camera\n2026-01-05 export\nframe,id,left,top,width,height\n" + CLEAN),
        ("gt.txt", CLEAN.replace("10.5", '"10.5"').replace("2,7", '"2",7')),
        ("gt.txt", "".join(reversed(CLEAN.splitlines(keepends=True)))),
        ("gt.txt", CLEAN.replace(",1,1,1", ",1,4.2,-3.1,0")),
        ("gt.txt", CLEAN + "2,8,0,0,9,9,0,3,1\n"),
        ("caviar.xml", CAVIAR),
        ("TOWN.TOP", TOWN_CENTRE),
    ],
)
def test_every_form_gives_the_same_truth(name, text, tmp_path):
    truth = read(tmp_path, name, text)
    assert (truth.frames.tolist(), truth.ids.tolist()) == ([1, 2], [7, 7])
    assert truth.boxes.tolist() == [[10.5, 20, 40.5, 80], [12.5, 20, 42.5, 80]]
    assert truth.considered.all()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("gt.txt", "", "no person"),
        ("gt.txt", "some words\n", "no rows"),
        ("gt.txt", CLEAN + "3,7,1\n", "line 3: 3 values"),
        ("gt.txt", CLEAN.replace("12.5", "nan"), "line 2: .*not a number"),
        ("gt.txt", CLEAN.replace("12.5", ""), "line 2: .*missing"),
        ("gt.txt", "l" + CLEAN[1:], "line 1: .*not a number"),
        ("gt.txt", "0" + CLEAN[1:], "count from 1"),
        ("gt.txt", CLEAN.replace("30", "-30"), "negative"),
        ("gt.txt", CLEAN + CLEAN, "id 7 appears twice in frame 1"),
        ("gt.txt", TOWN_CENTRE.replace(",0,1,1", ",2,1,1"), r"\.top"),
        ("gt.top", CLEAN, "12 are expected"),
        ("gt.xml", CAVIAR[:-5], "not valid XML"),
        ("gt.xml", CAVIAR.replace("xc", "x"), "'xc'"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(name, text, cause, tmp_path):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(tmp_path, name, text)
