"""The table of activations. Everything that the engine knows about one is in its row."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar, assert_never, get_args

import numpy as np
from flint import arb, arb_series, fmpq

from engine.model import elementary
from engine.model.elementary import Array
from engine.model.numbers import (
    HALF,
    ONE,
    ZERO,
    Unreadable,
    Value,
    greatest,
    least,
    magnitude,
    sign,
    truth,
)
from engine.model.shapes import Curve, Mirror, Polyline, Shape, Threshold

Activation = Literal[
    "step", "strict_step", "sign", "linear", "relu", "abs", "sigmoid", "tanh", "softplus", "sin",
    "leaky_relu", "clip", "elu", "silu", "gelu", "gelu_tanh",
]  # fmt: skip
Ball = TypeVar("Ball", arb, arb_series)


@dataclass(frozen=True)
class Row:
    """Both rules take a unit's sum and then its parameters, and `shape` the parameters alone."""

    exact: Callable[..., Value]  # a fraction where the value is one, else a certified enclosure
    floats: Callable[..., Array]  # for searching and drawing; parameters may be arrays
    shape: Callable[..., Shape]
    parameters: tuple[str, ...] = ()
    defaults: tuple[fmpq, ...] = ()  # for all of the parameters, or for none


def _row(activation: Activation) -> Row:
    match activation:
        case "step":
            return _plain(
                lambda z: truth(sign(z) >= 0), lambda z: (z >= 0).astype(float), Threshold(ZERO)
            )
        case "strict_step":
            strict = Threshold(ZERO, strict=True)
            return _plain(lambda z: truth(sign(z) > 0), lambda z: (z > 0).astype(float), strict)
        case "sign":
            return _plain(
                lambda z: ONE if sign(z) >= 0 else -ONE,
                lambda z: np.where(z >= 0, 1.0, -1.0),
                Threshold(-ONE),
            )
        case "linear":
            return _plain(lambda z: z, lambda z: z, Polyline((), (ONE,)))
        case "relu":
            ramp = Polyline((ZERO,), (ZERO, ONE))
            return _plain(lambda z: greatest(ZERO, z), lambda z: np.maximum(z, 0.0), ramp)
        case "abs":
            return _plain(magnitude, np.abs, Polyline((ZERO,), (-ONE, ONE)))
        case "leaky_relu":
            return Row(
                lambda z, slope: greatest(ZERO, z) + (slope * least(ZERO, z) if slope else ZERO),
                lambda z, slope: np.where(z >= 0, z, slope * z),
                lambda slope: Polyline((ZERO,), (slope, ONE)),
                parameters=("slope",),
                defaults=(fmpq(1, 100),),
            )
        case "clip":
            return Row(
                lambda z, low, high: least(high, greatest(low, z)),
                np.clip,
                _clip_shape,
                parameters=("low", "high"),
            )
        case "sigmoid":
            curve = Curve(
                exact=_sigmoid,
                approximate=elementary.sigmoid,
                range=(ZERO, ONE),
                slopes=(0, 0.25),
                curvature=(-0.0963, 0.0963),
                fade=(1, 1),
                inverse=_logit,
                mirror=Mirror(1, 0, -1),
            )
            return _plain(curve.exact, _float_sigmoid, curve)
        case "tanh":
            curve = Curve(
                exact=_through_zero(arb.tanh),
                approximate=lambda z: 2 * elementary.sigmoid(2 * z) - 1,
                range=(-ONE, ONE),
                slopes=(0, 1),
                curvature=(-0.77, 0.77),
                fade=(8, 2),
                inverse=lambda level: _logit((1 + level) / 2) / 2,
                mirror=Mirror(0, 0, -1),
            )
            return _plain(curve.exact, np.tanh, curve)
        case "softplus":
            curve = Curve(
                exact=_softplus,
                approximate=elementary.softplus,
                range=(ZERO, None),
                slopes=(0, 1),
                curvature=(0, 0.25),
                fade=(1, 1),
                inverse=lambda level: arb(level) + (-arb(-level).expm1()).log(),
                mirror=Mirror(0, 1, 1),
            )
            return _plain(curve.exact, lambda z: np.logaddexp(0.0, z), curve)
        case "sin":
            curve = Curve(
                exact=_through_zero(arb.sin),
                approximate=elementary.sin,
                range=(-ONE, ONE),
                slopes=(-1, 1),
                curvature=(-1, 1),
                fade=(1, 0),
                mirror=Mirror(0, 0, -1),
            )
            return _plain(curve.exact, np.sin, curve)
        case "elu":
            curve = Curve(
                exact=_elu,
                approximate=lambda z: np.where(z >= 0, z, elementary.decay(z) - 1),
                range=(-ONE, None),
                slopes=(0, 1),
                curvature=(0, 1),
                fade=(1, 1),
                inverse=lambda level: level if level >= 0 else arb(level).log1p(),
            )
            return _plain(
                curve.exact, lambda z: np.where(z >= 0, z, np.expm1(np.minimum(z, 0.0))), curve
            )
        case "silu":
            curve = Curve(
                exact=lambda z: z * _sigmoid(z),
                approximate=lambda z: z * elementary.sigmoid(z),
                range=(fmpq(-278464542761073795110, 10**21), None),
                slopes=(-0.0999, 1.0999),
                curvature=(-0.037, 0.5),
                fade=(0.9, 0.75),
                trough=_around(-1278464542761073795109),
                mirror=Mirror(0, 1, 1),
            )
            return _plain(curve.exact, lambda z: z * _float_sigmoid(z), curve)
        case "gelu":
            curve = Curve(
                exact=_through_zero(_gelu),
                approximate=_float_gelu,
                range=(fmpq(-169971207479903661694, 10**21), None),
                slopes=(-0.129, 1.129),
                curvature=(-0.108, 0.798),
                fade=(13.5, 2),
                trough=_around(-751791524693564457458),
                series=_gelu,
                mirror=Mirror(0, 1, 1),
            )
            return _plain(curve.exact, _float_gelu, curve)
        case "gelu_tanh":
            curve = Curve(
                exact=_through_zero(lambda z: z * _sigmoid(_gelu_gate(z))),
                approximate=lambda z: z * elementary.sigmoid(_float_gelu_gate(z)),
                range=(fmpq(-170040750571254050640, 10**21), None),
                slopes=(-0.1291, 1.1291),
                curvature=(-0.108, 0.798),
                fade=(13.5, 2),
                trough=_around(-752461422071016258488),
                series=lambda z: z * _series_sigmoid(_gelu_gate(z)),
                mirror=Mirror(0, 1, 1),
            )
            return _plain(curve.exact, lambda z: z * _float_sigmoid(_float_gelu_gate(z)), curve)
    assert_never(activation)


def _plain(exact: Callable[[Value], Value], floats: Callable[[Array], Array], shape: Shape) -> Row:
    """The row of an activation that has no parameters."""
    return Row(exact, floats, lambda: shape)


def _clip_shape(low: fmpq, high: fmpq) -> Polyline:
    if not low < high:
        raise Unreadable("In clip(z, low, high), low must be less than high.")
    return Polyline((low, high), (ZERO, ONE, ZERO), low)


def _around(digits: int) -> tuple[fmpq, fmpq]:
    """An interval that holds the number which has these digits, to 21 decimal places."""
    return fmpq(digits - 1, 10**21), fmpq(digits + 1, 10**21)


def _through_zero(function: Callable[[arb], Value]) -> Callable[[Value], Value]:
    return lambda z: ZERO if z == 0 else function(arb(z))


def _sigmoid(z: Value) -> Value:
    if z == 0:
        return HALF
    small = arb(-magnitude(z)).exp()
    if z > 0:
        return 1 / (1 + small)
    return small / (1 + small) if z < 0 else (1 + arb(z / 2).tanh()) / 2


def _logit(level: fmpq) -> Value:
    return ZERO if level == HALF else arb(level / (1 - level)).log()


def _softplus(z: Value) -> Value:
    return greatest(z, ZERO) + arb(-magnitude(z)).exp().log1p()


def _elu(z: Value) -> Value:
    return z if z >= 0 else greatest(z, ZERO) + arb(least(z, ZERO)).expm1()


def _series_sigmoid(z: arb_series) -> arb_series:
    negative = z[0].mid() < 0
    small = (z if negative else -z).exp()
    if not small[0] > -1:  # too wide a ball, by which flint would refuse to divide
        return z * arb("nan")
    return (small if negative else 1) / (1 + small)


def _gelu(z: Ball) -> Ball:
    return z * (z * -arb(HALF).sqrt()).erfc() / 2


def _gelu_gate(z: Ball) -> Ball:
    """PyTorch's (1 + tanh(u)) / 2 is the sigmoid of this, which is 2u."""
    return (z + z * z * z * arb(fmpq(44715, 10**6))) * (8 / arb.pi()).sqrt()


def _float_gelu_gate(z: Array) -> Array:
    held = np.clip(z, -20.0, 20.0)
    return math.sqrt(8 / math.pi) * (held + 0.044715 * held * held * held)


def _float_sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


def _float_gelu(z: Array) -> Array:
    return np.maximum(z, 0.0) - np.minimum(np.abs(z), 10.0) * elementary.normal_tail(z)


TABLE: dict[Activation, Row] = {name: _row(name) for name in get_args(Activation)}
_SHAPES = {name: row.shape() for name, row in TABLE.items() if not row.parameters}
CURVES: dict[str, Curve] = {name: each for name, each in _SHAPES.items() if isinstance(each, Curve)}
THRESHOLDS: frozenset[str] = frozenset(
    name for name, each in _SHAPES.items() if isinstance(each, Threshold)
)
SMOOTH = frozenset(CURVES)


def activate(activation: Activation, total: Value, parameters: Sequence[fmpq] = ()) -> Value:
    """The exact output. Raises Unsure if `total` is too wide an enclosure to settle a threshold."""
    row = TABLE[activation]
    return row.exact(total, *(parameters or row.defaults))


def shape(activation: Activation, parameters: Sequence[fmpq] = ()) -> Shape:
    row = TABLE[activation]
    return row.shape(*(parameters or row.defaults))


def checked(activation: Activation, given: Sequence[fmpq]) -> tuple[fmpq, ...]:
    """The parameters for a unit to keep, with defaults filled in. Raises Unreadable."""
    row = TABLE[activation]
    parameters = tuple(given) or row.defaults
    if len(parameters) != len(row.parameters):
        raise Unreadable(
            f"Write {activation}({', '.join(('z', *row.parameters))}), where z is a sum."
        )
    row.shape(*parameters)
    return parameters
