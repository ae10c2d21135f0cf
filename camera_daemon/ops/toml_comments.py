"""Keeps the comments between tables out of tomlkit's way.

It gives them to the table above, so they would vanish with it, or a new one would come between.
"""

import re

_MARK = " #\N{PILCROW SIGN}"
_HEADER = r"[ \t]*\[\[?[ \t]*[a-z][\w. \t]*]"
_NO_CODE = re.compile(r"\s*(#.*)?")
_WITH_MARK = re.compile(rf"(?m)(?<!\n)\n*^({_HEADER}.*?)(?:{_MARK}(\d+))?$")


class LiftedComments:
    def __init__(self, text: str) -> None:
        self._headings: list[str] = []
        kept: list[str] = []
        pending = ""
        for line in text.removesuffix("\n").split("\n"):
            if _NO_CODE.fullmatch(line):
                pending += f"{line}\n"
            elif re.match(_HEADER, line):
                # What touches the file's top is about the whole file.
                top = "" if kept else re.split(r"(?m)^\n", pending)[0]
                kept.append(f"{top}{line}{_MARK}{len(self._headings)}\n")
                self._headings.append(pending.removeprefix(top))
                pending = ""
            else:
                kept.append(f"{pending}{line}\n")
                pending = ""
        self._end = pending if kept and pending.startswith("\n") else ""
        self.bare = "".join(kept) + pending.removesuffix(self._end)

    def restored(self, bare: str) -> str:
        """A table that has gone takes along only the comments that touch its header."""
        remaining = {int(number) for _, number in _WITH_MARK.findall(bare) if number}
        headings, orphans = {}, ""
        for number, heading in enumerate(self._headings):
            if number in remaining:
                headings[str(number)], orphans = orphans + heading, ""
            elif apart := heading.rpartition("\n\n")[0]:
                orphans += f"{apart}\n"
        text = _WITH_MARK.sub(lambda found: "\n" + headings.get(found[2], "\n") + found[1], bare)
        return text.strip("\n") + "\n" + orphans + self._end
