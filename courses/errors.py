"""Refusals that rules raise. Pages show the message; the API answers with the status."""


class Refused(Exception):
    status = 400

    def __init__(self, message: str, *, field: str = "", **more: object) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.more = more  # further keys of the API's reply


class Conflict(Refused):
    status = 409


class TooFast(Refused):
    status = 429
