"""Keeps the comments between tables out of tomlkit's way.

It gives them to the table above, so they would vanish with a shape, or part from their header.
"""

import re

_MARK = " #\N{PILCROW SIGN}"
_HEADER = r"[ \t]*\[\[?[ \t]*[a-z][\w. \t]*]"
_NO_CODE = re.compile(r"\s*(#.*)?")
_WITH_MARK = re.compile(rf"(?m)(?<!\n)\n*^({_HEADER}.*?)(?:{_MARK}(\d+))?$")


def _apart(comments: str) -> str:
    """Those before the last blank line."""
    before = comments.rpartition("\n\n")[0]
    return before and f"{before}\n"


class LiftedComments:
    def __init__(self, text: str) -> None:
        self._headings: list[str] = []
        kept: list[str] = []
        pending, in_list = "", False
        for line in text.removesuffix("\n").split("\n"):
            if _NO_CODE.fullmatch(line):
                pending += f"{line}\n"
            elif re.match(_HEADER, line):
                staying = "" if in_list else _apart(pending)
                if not kept and not staying:  # the top is about the whole file
                    staying = pending
                kept.append(f"{staying}{line}{_MARK}{len(self._headings)}\n")
                self._headings.append(pending.removeprefix(staying))
                pending, in_list = "", line.lstrip().startswith("[[")
            else:
                kept.append(f"{pending}{line}\n")
                pending = ""
        self._end = pending if in_list and pending.startswith("\n") else ""
        self.bare = "".join(kept) + pending.removesuffix(self._end)

    def restored(self, bare: str) -> str:
        """A table that has gone takes along only the comments that touch its header."""
        remaining = {int(number) for _, number in _WITH_MARK.findall(bare) if number}
        headings, orphans = {}, ""
        for number, heading in enumerate(self._headings):
            if number in remaining:
                headings[str(number)], orphans = orphans + heading, ""
            else:
                orphans += _apart(heading)
        text = _WITH_MARK.sub(lambda found: "\n" + headings.get(found[2], "\n") + found[1], bare)
        return text.strip("\n") + "\n" + orphans + self._end
