"""CSV files as spreadsheets save them and as people type them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from camera_daemon.files import read_text
from camera_daemon.types import InputError

MOST_BYTES = 1 << 20
SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 20
FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Row:
    place: str
    cells: Mapping[str, str]
    separator: str

    def fault(self, column: str, cause: str) -> InputError:
        return InputError(f"{self.place}: {column} {self.cells[column][:70]!r} {cause}")

    def number(self, column: str) -> float:
        text = self.cells[column].replace("\N{MINUS SIGN}", "-")
        if not re.fullmatch(r"[-+]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?", text):
            raise self.fault(column, "is not a plain number")
        if self.separator != ";" and re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            raise self.fault(column, "could be thousands or decimals; write decimals with a point")
        return float(text.replace(",", "."))

    def count(self, column: str) -> int | None:
        """None if the cell is empty."""
        if not (text := self.cells[column]):
            return None
        if not (found := re.fullmatch(r"\+?(\d{1,9})([.,]00?)?", text)):
            raise self.fault(column, "is not a whole number of people, in digits alone")
        return int(found[1])


def _key(heading: str) -> str:
    """`X (m)` is `x_m`."""
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def _split(text: str, separator: str, path: Path) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield f"{path}, line {reader.line_num}", stripped
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None


def read_sheet(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows under the heading that names `columns`, in any order and among any others."""
    text = unicodedata.normalize("NFC", read_text(path, MOST_BYTES))  # as names are in the settings
    missing = list(columns)
    for separator in SEPARATORS:
        lines = _split(text, separator, path)
        for _, (place, headings) in zip(range(MOST_TITLE_ROWS), lines, strict=False):
            keys = [_key(heading) for heading in headings]
            missing = min(missing, [column for column in columns if column not in keys], key=len)
            if not missing:
                if twice := [column for column in columns if keys.count(column) > 1]:
                    raise InputError(f"{place}: there are two columns named {twice[0]}")
                body = (line for line in lines if [_key(cell) for cell in line[1]] != keys)
                if rows := [_row(*line, keys, separator) for line in body]:
                    return rows
                raise InputError(f"{path}: has no rows under its heading")
    nearest = f"; the nearest lacks {', '.join(missing)}" if len(missing) < len(columns) else ""
    raise InputError(f"{path}: has no heading with the columns {', '.join(columns)}{nearest}")


def _row(place: str, cells: list[str], keys: list[str], separator: str) -> Row:
    named = max(number for number, key in enumerate(keys, 1) if key)
    if any(cells[len(keys) :]) or len(cells) < named:
        raise InputError(f"{place}: has {len(cells)} cells under a heading of {named}")
    return Row(place, dict(zip(keys, cells, strict=False)), separator)


def as_text_cell(text: str) -> str:
    """A spreadsheet would run a cell that looks like a formula."""
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text
