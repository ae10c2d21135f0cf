"""One row of the table: a measurement at two sizes."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

Size = TypeVar("Size")


class Figure(NamedTuple):
    what: str
    value: float
    unit: str = "s"


def at_sizes(
    measure: Callable[[Size, Path], Iterator[Figure]], sizes: dict[str, Size]
) -> Iterator[list[str]]:
    """`measure` gets each of the two sizes, and an empty folder."""
    runs = []
    for size in sizes.values():
        with tempfile.TemporaryDirectory() as folder:
            runs.append(list(measure(size, Path(folder))))
    for usual, large in zip(*runs, strict=True):
        cells = [
            f"{float(f'{figure.value:.3g}'):g} {figure.unit} ({name})"
            for figure, name in zip((usual, large), sizes, strict=True)
        ]
        yield [usual.what, *cells, f"{large.value / usual.value:.1f}x"]


def counted(usual: int, things: str) -> dict[str, int]:
    return {f"{usual:,} {things}": usual, f"{10 * usual:,}": 10 * usual}


def sized(*sizes: tuple[int, int]) -> dict[str, tuple[int, int]]:
    return {f"{width}x{height}": (width, height) for width, height in sizes}
