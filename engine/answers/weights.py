"""One layer's arrays as an answer gives them, and what their names say that they are."""

import re
from dataclasses import dataclass

from engine.answers.arrays import Array
from engine.answers.functions import Function
from engine.model.activations import Activation

_WORD = re.compile(r"[θΘ]|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]{1,9}")
_ROLES = {
    **dict.fromkeys(("w", "weight", "weights", "kernel", "coef", "coefs"), "weights"),
    **dict.fromkeys(("b", "bias", "biases", "intercept", "intercepts"), "bias"),
    **dict.fromkeys(("t", "θ", "theta", "threshold", "thresholds"), "threshold"),
    **dict.fromkeys(("f", "act", "activation"), "activation"),
}
_SHORTHAND = re.compile(r"([WwBb])([hoxy]{1,2}|in|out)")  # Wh, bo, Wxh, Wout
_MEMBER = re.compile(r"(.*)\.(weight|bias)")  # of a PyTorch module, whatever that is called

RENAME = "Name the arrays W1, b1, W2, b2 and so on."
WHOLE_MODEL = (
    "Hand in the model itself from a notebook, or save it with "
    'torch.onnx.export(model, (example,), "answer.onnx", external_data=False) '
    'or model.save("answer.keras")'
)

Key = tuple[tuple[int, int | str], ...]  # sorts 2 before 10


@dataclass(frozen=True)
class Normalisation:
    name: str
    statistics: tuple[Array, Array]  # the mean and the variance
    learned: tuple[Array | None, Array | None]  # the scale and the shift
    placed: bool  # the names show that it comes before the activation
    after: bool = False  # it is read as coming after the activation


@dataclass
class Weights:
    name: str
    matrix: Array
    offset: Array | None = None
    threshold: bool = False  # the offset is a threshold, not a bias
    activation: Function | None = None
    key: Key = ()
    slopes: Array | None = None  # of a PReLU
    normalisation: Normalisation | None = None
    recurrent: Array | None = None
    possible: tuple[Activation, ...] = ()  # all that its framework could have given it


def role(name: str) -> tuple[str | None, Key]:
    """What an array is, and which layer it is for: `fc1.bias` is the bias of `fc1`."""
    if member := _MEMBER.fullmatch(name):
        return _ROLES[member[2]], key_of(member[1])
    short = _SHORTHAND.fullmatch(name)
    words = [word.lower() for word in (short.groups() if short else _WORD.findall(name[:200]))]
    # In `b_weight` and `w_t`, the longer and then the earlier word tells the role.
    telling = max((word for word in words if word in _ROLES), key=len, default=None)
    if telling:
        words.remove(telling)
    return _ROLES[telling] if telling else None, key_of(" ".join(words))


def key_of(name: str) -> Key:
    words = (word.lower() for word in _WORD.findall(name[:200]))
    return tuple((0, int(word)) if word.isdigit() else (1, word) for word in words)


def family(key: Key) -> Key:
    """What names that are numbered alike have in common."""
    return tuple(part if part[0] else (0, 0) for part in key)
