"""The three ways in which the engine stops short of a proof or a refutation."""


class Rejected(Exception):
    """The answer is unreadable, has the wrong shape or breaks a limit."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message if line is None else f"Line {line}: {message}")
        self.line = line


class Undecided(Exception):
    """The work budget ran out, or no method here settles the claim."""


class ProblemError(ValueError):
    """The problem file is faulty at `key`."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(f"{key}: {message}" if key else message)
        self.key = key
        self.message = message
