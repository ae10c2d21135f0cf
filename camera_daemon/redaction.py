"""Keeps the secrets in a URL out of whatever is shown."""

import re

# Up to the last @, because people paste passwords without escaping them.
_PASSWORD = re.compile(r"(://[^:/]*:).*@")
# Some cameras take the password in the path or the query.
_PARAMETER = re.compile(r"(://.*?(?:pas|pwd|psw|token|secret|auth|key)\w*=).*", re.IGNORECASE)


def redacted(text: str) -> str:
    # Each pattern could cut through a password of the other kind, so both look at the whole text.
    password, parameter = _PASSWORD.search(text), _PARAMETER.search(text)
    if password and parameter and parameter.end(1) < password.end():
        return text[: min(password.end(1), parameter.end(1))] + "***"
    return _PASSWORD.sub(r"\1***@", text[: parameter.end(1)] + "***" if parameter else text)
