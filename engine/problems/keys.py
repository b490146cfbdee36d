"""Names and numbers under a key of a problem file, which takes the blame for any fault."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from flint import fmpq

from engine.language import expressions, tokens
from engine.language.text import excerpt, plain
from engine.model import limits
from engine.model.errors import ProblemError, Rejected


@contextmanager
def blaming(key: str) -> Iterator[None]:
    try:
        yield
    except ProblemError:
        raise
    except (ValueError, Rejected) as error:
        raise ProblemError(key, str(error)) from None
    except OSError as error:
        raise ProblemError(key, f"Cannot read {error.filename}: {error.strerror}.") from None


def names(
    key: str, given: int | list[str], stem: str, taken: Sequence[str] = ()
) -> tuple[str, ...]:
    names = [f"{stem}{i + 1}" for i in range(given)] if isinstance(given, int) else given
    seen = {*taken, *tokens.RESERVED}
    for name in names:
        if not name.isidentifier() or len(name) > limits.NAME_LENGTH or plain(name) != name:
            raise ProblemError(key, f"`{excerpt(name)}` is not a name such as x1 or flash.")
        if name in seen:
            raise ProblemError(key, f"The name `{name}` is already in use.")
        seen.add(name)
    return tuple(names)


def number(key: str, text: str, least: fmpq | None = None, most: fmpq | None = None) -> fmpq:
    with blaming(key):
        value = expressions.constant(text)
    if least is not None and value < least:
        raise ProblemError(key, f"It must be at least {least}.")
    if most is not None and value > most:
        raise ProblemError(key, f"It must be at most {most}.")
    return value
