"""Reads ground truth and results: MOTChallenge rows, Town Centre `.top` and CAVIAR XML."""

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from xml.etree import ElementTree

import numpy as np

from camera_daemon.arrays import Array, Boxes
from camera_daemon.files import read_text
from camera_daemon.types import InputError

MOST_BYTES = 512 << 20
LARGEST_NUMBER = 2**53
PERSON, DISTRACTORS = 1, (2, 7, 8, 12)  # MOT17's classes: riders, sitters, dummies, reflections
Row = tuple[float, ...]
"""Frame from 1, id, left, top, right, bottom, considered, visible share."""


@dataclass(frozen=True)
class TrackRows:
    """Sorted by frame. Boxes are in the file's own pixels."""

    frames: Array
    ids: Array
    boxes: Boxes
    considered: Array
    visible: Array

    @classmethod
    def of(cls, rows: list[Row] | Array) -> Self:
        table = np.array(rows, float).reshape(-1, 8)
        table = table[np.argsort(table[:, 0], kind="stable")]
        return cls(
            table[:, 0].astype(int),
            table[:, 1].astype(int),
            table[:, 2:6],
            table[:, 6] != 0,
            table[:, 7],
        )

    def at(self, frame: int) -> slice:
        return slice(*self.frames.searchsorted([frame, frame + 1]))


def _number(text: str) -> float:
    value = float(text)
    if not abs(value) < LARGEST_NUMBER:
        raise ValueError
    return value


def _is_heading(cells: list[str]) -> bool:
    numbers = [bool(re.fullmatch(r"\s*[-+]?[\d.,]+\s*", cell)) for cell in cells]
    return not all(numbers) and sum(numbers) < 4


def _numeric_rows(path: Path, least_columns: int) -> list[tuple[int, list[float]]]:
    """With their line numbers. Lines of words above the first row are a title or a header."""
    rows: list[tuple[int, list[float]]] = []
    words = 0
    for number, line in enumerate(read_text(path, MOST_BYTES).splitlines(), 1):
        if not line.strip(' \t,;|"') or line.lstrip().startswith("#"):
            continue
        separator = next((mark for mark in ";\t|," if mark in line), " ")
        try:
            cells = next(
                csv.reader(
                    [line.strip().rstrip(separator)], delimiter=separator, skipinitialspace=True
                )
            )
            if not rows and _is_heading(cells):
                words += 1
                continue
            values = [_number(cell.replace(",", ".")) for cell in cells]
        except (ValueError, csv.Error):
            raise InputError(f"{path}: line {number}: a value is missing or not a number") from None
        columns = len(rows[0][1]) if rows else max(len(values), least_columns)
        if len(values) != columns:
            raise InputError(
                f"{path}: line {number}: {len(values)} values, where {columns} are expected"
            )
        rows.append((number, values))
    if words and not rows:
        raise InputError(f"{path}: holds no rows of numbers")
    return rows


def _motchallenge(path: Path, is_truth: bool) -> list[Row]:
    rows: list[Row] = []
    for number, (frame, track, left, top, width, height, *rest) in _numeric_rows(path, 6):
        if len(rest) > 4:
            raise InputError(
                f"{path}: more than MOTChallenge's 10 columns; Town Centre truth must end in .top"
            )
        if frame < 1 or frame % 1 or track % 1:
            raise InputError(
                f"{path}: line {number}: frame and id must be whole, and frames count from 1"
            )
        if min(width, height) < 0:
            raise InputError(f"{path}: line {number}: the box has a negative size")
        considered, kind, visible = True, PERSON, 1.0
        if is_truth and rest:
            considered = rest[0] != 0
            if len(rest) in (2, 3) and rest[1] != -1:  # ten columns end in a position instead
                kind, visible = int(rest[1]), rest[2] if len(rest) == 3 else 1.0
        if kind == PERSON or kind in DISTRACTORS:
            rows.append(
                (
                    frame,
                    track,
                    left,
                    top,
                    left + width,
                    top + height,
                    considered and kind == PERSON,
                    visible,
                )
            )
    return rows


def _town_centre(path: Path) -> list[Row]:
    rows: list[Row] = []
    for number, (track, frame, _, body_valid, *corners) in _numeric_rows(path, 12):
        left, top, right, bottom = corners[4:8]
        if body_valid and (frame < 0 or right < left or bottom < top):
            raise InputError(f"{path}: line {number}: the frame or the body's size is negative")
        if body_valid:
            rows.append((frame + 1, track, left, top, right, bottom, 1, 1))
    return rows


def _caviar(path: Path) -> list[Row]:
    rows: list[Row] = []
    try:
        frames = ElementTree.fromstring(read_text(path, MOST_BYTES).lstrip()).findall("frame")
        for frame in frames:
            for person in frame.iterfind("objectlist/object[box]"):
                x, y, width, height = (
                    _number(person.findall("box")[0].attrib[key]) for key in ("xc", "yc", "w", "h")
                )
                corners = x - width / 2, y - height / 2, x + width / 2, y + height / 2
                rows.append(
                    (int(frame.attrib["number"]) + 1, int(person.attrib["id"]), *corners, 1, 1)
                )
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid XML: {error}") from None
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{path}: a CAVIAR attribute is missing or not a number: {error}"
        ) from None
    return rows


def _unique(path: Path, rows: list[Row]) -> TrackRows:
    seen = set()
    for frame, track, *_ in rows:
        if (frame, track) in seen:
            raise InputError(
                f"{path}: id {math.trunc(track)} appears twice in frame {math.trunc(frame)}"
            )
        seen.add((frame, track))
    return TrackRows.of(rows)


def read_truth(path: Path) -> TrackRows:
    """The format follows the name's ending: `.top`, `.xml`, or else MOTChallenge."""
    reader = {".top": _town_centre, ".xml": _caviar}.get(path.suffix.lower())
    truth = _unique(path, reader(path) if reader else _motchallenge(path, is_truth=True))
    if not truth.considered.any():
        raise InputError(f"{path}: holds no person to score")
    return truth


def read_result(path: Path) -> TrackRows:
    return _unique(path, _motchallenge(path, is_truth=False))
