"""HTML and SVG in which every plain string is text, whatever it holds."""

from collections.abc import Iterable, Sequence
from html import escape


class Markup(str):
    """Already escaped."""


def tag(name: str, /, *children: str, **attributes: str | float) -> Markup:
    """`class_` is `class`, and `text_anchor` is `text-anchor`."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_value(value)}"'
        for key, value in attributes.items()
    )
    inside = "".join(child if isinstance(child, Markup) else escape(child) for child in children)
    return Markup(f"<{name}{pairs}>{inside}</{name}>")


def _value(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 2):g}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 1) -> Markup:
    """The first columns hold text, and the others figures."""

    def line(name: str, cells: Sequence[str]) -> Markup:
        left = (tag(name, cell, class_="text") for cell in cells[:texts])
        return tag("tr", *left, *(tag(name, cell) for cell in cells[texts:]))

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", line("th", headings)), body), class_="scroll")


def note(text: str) -> Markup:
    return tag("p", text, class_="note")


def card(title: str, *children: str) -> Markup:
    return tag("figure", tag("figcaption", title), *children)


def section(title: str, *children: str) -> Markup:
    return tag("section", tag("h2", title), *children)


def grid(*cards: Markup) -> Markup:
    return tag("div", *cards, class_="grid")
