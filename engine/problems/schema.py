"""The keys of a problem file and the type of each."""

import difflib
import tomllib
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from engine.language.text import excerpt
from engine.model import limits
from engine.model.activations import Activation
from engine.model.errors import ProblemError
from engine.model.problem import Gate
from engine.model.terms import MOST_CLASSES, MOST_TICKS, Construction, Kind


def _as_text(value: object) -> str:
    if not isinstance(value, str | int | Decimal):
        raise ValueError("Write a number, or an expression in quotes")
    return str(value)


def _as_whole(value: object) -> object:
    """A variant's placeholder leaves a whole number in quotes."""
    return int(value) if isinstance(value, str) and value.isdecimal() else value


def _beside(name: str) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not name.isprintable() or {*name} & {*"\\:<"}:
        raise ValueError("Name a file beside the problem, or in a folder below it")
    return name


Formula = Annotated[str, BeforeValidator(_as_text)]
Count = Annotated[int, BeforeValidator(_as_whole), Field(ge=1)]
FileName = Annotated[str, Field(min_length=1), AfterValidator(_beside)]
Pair = Annotated[list[Formula], Field(min_length=2, max_length=2)]
Names = Annotated[list[str], Field(min_length=1, max_length=limits.INPUTS)]
Rows = Annotated[list[list[Formula]], Field(min_length=1)]


class Table(BaseModel):
    """A TOML table that refuses unknown keys and converts no types."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class NetworkTable(Table):
    hidden: list[Activation] | None = Field(None, min_length=1)
    output: list[Activation] | None = Field(None, min_length=1)
    max_units: Count | None = None
    max_depth: Count | None = None
    min_depth: Count | None = None
    layers: list[Count] | None = Field(None, min_length=1)
    max_parameters: Count | None = None
    max_width: Count | None = None
    max_fan_in: Count | None = None
    skip: bool = True
    mcculloch_pitts: bool = False
    clocked: bool = False
    gates: list[Gate] | None = None
    frozen: str | None = None
    blanks: list[Formula] | None = None


class SolutionTable(Table):
    construction: Construction | None = None
    file: FileName | None = None
    activations: str | None = None


class Draw(Table):
    """How one value under `[variant]` is drawn."""

    integers: Pair | None = None
    choices: list[dict[str, Formula] | Formula] | None = Field(None, min_length=1)
    truth_table: Literal["any", "separable", "inseparable", "either"] | None = None


class Outline(Table):
    """The keys that are read before a variant is drawn."""

    model_config = ConfigDict(extra="ignore")

    inputs: Annotated[int, Field(ge=1, le=limits.INPUTS)] | Names
    data: FileName | None = None
    held_out: Rows | FileName | None = None
    solution: SolutionTable | str = ""
    variant: dict[str, Draw | list[str] | Formula] | None = None


class Document(Outline):
    """A whole problem file, once its variant is filled in."""

    model_config = ConfigDict(extra="forbid")

    title: str = Field(min_length=1)
    kind: Kind
    target: dict[str, Formula] | None = None
    where: Formula | None = None
    values: list[Formula] | None = None
    domain: dict[str, Pair] | None = None
    margin: Formula | None = None
    tolerance: Formula | None = None
    cutoff: Formula | None = None
    state: dict[str, Formula] | None = None
    outputs: Annotated[int, Field(ge=1, le=limits.INPUTS)] | Names | None = None
    points: Rows | None = None
    accuracy: Formula | None = None
    mean_squared_error: Formula | None = None
    classes: Annotated[Count, Field(ge=2, le=MOST_CLASSES)] | None = None
    ticks: Annotated[Count, Field(le=MOST_TICKS)] | None = None
    claim: Formula | None = None
    network: NetworkTable = NetworkTable()
    partial_credit: Formula | None = None
    statement: str = ""
    starter: str = ""
    hints: list[str] | None = None


T = TypeVar("T", bound=Table)
_KEYS = sorted(
    {key for table in (Document, NetworkTable, SolutionTable, Draw) for key in table.model_fields}
)


def load(text: str) -> dict[str, Any]:
    if len(text) > limits.PROBLEM_BYTES:
        raise ProblemError("", f"A problem file may have at most {limits.PROBLEM_BYTES:,} bytes.")
    try:
        return tomllib.loads(text.lstrip("\ufeff"), parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        hint = " Put LaTeX in '''single quotes'''." if "\\" in str(error) else ""
        raise ProblemError("", f"This is not valid TOML: {error}.{hint}") from None


def validate(table: type[T], raw: dict[str, Any]) -> T:
    try:
        return table.model_validate(raw)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and each branch of a union complains.
        fault = max(
            error.errors(),
            key=lambda e: (e["type"] == "extra_forbidden", not e["type"].endswith("_type")),
        )
    path = _path(raw, fault["loc"])
    if fault["type"] == "missing":
        raise ProblemError(str(fault["loc"][-1]), "This key is required.")
    if fault["type"] == "extra_forbidden":
        raise ProblemError(".".join(path), misplaced(path[-1]))
    # pydantic's "Input" would be taken for one of the network's.
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "It should")
    raise ProblemError(".".join(path), message.replace("valid dictionary", "table") + ".")


def _path(value: object, location: tuple[int | str, ...]) -> list[str]:
    """The keys in a location, which also names list positions and the branches of unions."""
    path = []
    for part in location:
        if isinstance(value, dict) and part in value:
            path.append(excerpt(str(part), limits.NAME_LENGTH))
            value = value[part]
    return path


def misplaced(key: str) -> str:
    """What to do about a key that does not belong where it stands."""
    if key in Document.model_fields:
        return "This key belongs at the top of the file, above the first [table]."
    if key in NetworkTable.model_fields:
        return "This key belongs under [network]."
    if key in SolutionTable.model_fields:
        return "This key belongs in `solution = { … }`."
    close = difflib.get_close_matches(key, _KEYS, n=1)
    return "There is no such key." + (f" Did you mean {close[0]}?" if close else "")
