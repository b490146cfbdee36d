"""Hand in a network to netproof, from a notebook or a terminal. It needs nothing installed.

    problem = Problem("https://netproof.example.edu/courses/nn/problems/digits/")
    x, y = problem.data()
    problem.submit(model)  # PyTorch, Keras, scikit-learn, a file's path, or equations

This one file is what the service offers for download, so it imports nothing of netproof's.
"""

from __future__ import annotations

import argparse
import copy
import csv
import getpass
import html
import http.client
import importlib
import importlib.util
import io
import json
import math
import os
import random
import re
import secrets
import struct
import sys
import tempfile
import time
import urllib.error
import urllib.request
from array import array
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

__all__ = ["NetproofError", "Problem", "Verdict"]

TOKEN_VARIABLE = "NETPROOF_TOKEN"
RETRY_PAUSES = (1, 2, 4, 8)
SAMPLE_SCALES = (1, 16, 4, 2, 1)  # one sample input at each, so that clipping shows too
MOST_SAMPLE_NUMBERS = 1_000  # they are stored with the answer, so a wide model sends only two rows
_ADDRESS = re.compile(r"(https?://[^/]+)(?:/api/v1)?/(courses/[\w-]+/problems/[\w-]+)/?([?#].*)?")
_tokens: dict[str, str] = {}  # by service, so that a notebook asks once


class NetproofError(Exception):
    """Something could not be done, and the message says why."""


class Problem:
    """One problem, named by the address of its page.

    The token is `token`, or else the variable NETPROOF_TOKEN, or else it is asked for.
    """

    def __init__(self, address: str, token: str | None = None) -> None:
        found = _ADDRESS.fullmatch(address.strip())
        if not found:
            raise NetproofError(
                "Give the address of the problem's page, which ends /courses/…/problems/…/."
            )
        self._site, self._path = found[1], f"{found[2]}/"
        token = token or os.environ.get(TOKEN_VARIABLE) or _tokens.get(self._site)
        self._token = (
            token or getpass.getpass(f"Your token, from {self._site}/account/: ")
        ).strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise NetproofError(f"That is not a token. Create one at {self._site}/account/.")
        self._posed = json.loads(self._call(self._path))
        _tokens[self._site] = self._token
        self.title: str = self._posed["title"]
        self.inputs: list[str] = self._posed["inputs"]
        self.outputs: list[str] = self._posed["outputs"]

    def __repr__(self) -> str:
        return f"<Problem {self.title}>"

    def data(self) -> tuple[Any, Any]:
        """The shown points `x`, a row each, and their labels `y`: arrays, or lists without NumPy.

        `y` has one number a point if the problem has one output. Class numbers are integers.
        """
        if self._posed["kind"] != "points":
            raise NetproofError("This problem has a target to match, and no points to download.")
        if importlib.util.find_spec("numpy"):
            arrays = io.BytesIO(self._call(f"{self._path}points.npz"))
            with importlib.import_module("numpy").load(arrays) as points:
                return points["x"], points["y"]
        _, *lines = csv.reader(self._call(f"{self._path}points.csv").decode().splitlines())
        rows, width = [[json.loads(cell) for cell in line] for line in lines], len(self.inputs)
        labels = [row[width] if len(self.outputs) == 1 else row[width:] for row in rows]
        return [row[:width] for row in rows], labels

    def submit(
        self,
        model: Any,
        *,
        activations: str = "",
        shape: Sequence[int] | None = None,
        wait: float = 600,
        show: bool = True,
    ) -> Verdict:
        """Hand in, wait up to `wait` seconds for the verdict, show it and return it.

        `activations` is for a file of weights that names none, as in "tanh, linear". `shape` is
        that of one input to a PyTorch model, if it is not flat, a square image or a line.
        Handing in the same answer twice running spends one attempt.
        """
        packed = _pack(model, self._posed, shape)
        fields = {"unless_repeated": "true", "activations": activations}
        if packed.filename:
            fields["must_state"] = "true"
        if packed.samples:
            fields["samples"] = json.dumps(packed.samples)
        body, kind = _multipart(fields, packed.filename, packed.content)
        headers = {"Content-Type": kind, "Idempotency-Key": secrets.token_hex(16)}
        receipt = json.loads(self._call(f"{self._path}submissions/?detail=report", body, headers))
        verdict = self._follow(receipt, time.monotonic() + wait)
        if show:
            verdict.show()
        return verdict

    def _follow(self, receipt: dict[str, Any], deadline: float) -> Verdict:
        path, pause, picture = f"submissions/{receipt['id']}/", 0.2, ""
        page = f"{self._site}/{self._path.split('/problems/')[0]}/{path}"
        try:
            while receipt["status"] in ("queued", "running") and time.monotonic() < deadline:
                time.sleep(pause)
                receipt = json.loads(self._call(f"{path}?detail=report"))
                pause = min(max(pause * 1.4, 0.015 * (receipt["place_in_queue"] or 0)), 5)
            if receipt["result"] and receipt["result"]["units"]:
                picture = self._call(f"{path}picture/").decode()
        except NetproofError as error:
            print(f"The answer is stored, at {page}. {error}", file=sys.stderr)
        return Verdict(receipt, page, picture)

    def _call(
        self, path: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> bytes:
        """Tried again while the service is away; a hand-in's key makes that safe."""
        request = urllib.request.Request(f"{self._site}/api/v1/{path}", body, headers or {})
        request.add_unredirected_header("Authorization", f"Token {self._token}")
        for pause in (*RETRY_PAUSES, 0):
            try:
                with urllib.request.urlopen(request, timeout=120) as reply:
                    return bytes(reply.read())
            except urllib.error.HTTPError as error:
                fault = self._detail(error)
                if error.code < 500:
                    raise NetproofError(fault) from None
            except (OSError, http.client.HTTPException) as error:
                fault = f"{self._site} cannot be reached: {getattr(error, 'reason', error)}."
            time.sleep(pause)
        raise NetproofError(fault + " Hand in again: it cannot count twice." * bool(body))

    def _detail(self, error: urllib.error.HTTPError) -> str:
        if error.code == 401:
            _tokens.pop(self._site, None)
            return f"This token is unknown or revoked. Create one at {self._site}/account/."
        if error.headers.get_content_type() == "application/json":
            return str(json.load(error)["detail"])
        return f"{self._site} answered {error.code} {error.reason}."


def _multipart(fields: dict[str, str], filename: str, content: bytes) -> tuple[bytes, str]:
    boundary = secrets.token_hex(16)
    name = re.sub(r'["\\\r\n]', "_", filename)
    parts = [(f'name="{key}"', value.encode()) for key, value in fields.items()]
    parts.append((f'name="file"; filename="{name}"' if name else 'name="text"', content))
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + data + b"\r\n"
        for head, data in parts
    )
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"


class Verdict:
    """`verdict` is proved, refuted, rejected or undecided, or None while there is none to see.

    `result` is the whole of it as a dictionary, and `picture` is SVG.
    """

    def __init__(self, receipt: dict[str, Any], page: str, picture: str) -> None:
        self.receipt, self.page, self.picture = receipt, page, picture
        self.result: dict[str, Any] | None = receipt["result"]
        self.verdict: str | None = self.result["verdict"] if self.result else None
        self._shown_in_cell = None

    def __repr__(self) -> str:
        return "\n".join([*self._lines(), f"Receipt {self.receipt['id']}: {self.page}"])

    def _repr_html_(self) -> str:
        first, *rest = map(html.escape, self._lines())
        word, _, message = first.partition(" ")
        lines = [f"<strong>{word}</strong> {message}", *rest]
        lines.append(f'<a href="{html.escape(self.page)}">Receipt {self.receipt["id"]}</a>')
        return f"<div>{''.join(f'<p>{line}</p>' for line in lines)}{self.picture}</div>"

    def show(self) -> None:
        if _shell():
            self._ipython_display_()
        else:
            print(self)

    def _ipython_display_(self) -> None:
        """Once a cell, though `submit` both shows it and returns it."""
        if self._shown_in_cell != (cell := _shell().execution_count):
            self._shown_in_cell = cell
            forms = {"text/plain": repr(self), "text/html": self._repr_html_()}
            importlib.import_module("IPython.display").display(forms, raw=True)

    def _lines(self) -> list[str]:
        if self.result is None:
            return [_WITHOUT_VERDICT.get(self.receipt["status"], _WAITING)]
        result = self.result
        lines = [f"{result['verdict'].capitalize()}. {result['message']}"]
        for part, words in _FAILURE.items():
            if values := (result["counterexample"] or {}).get(part):
                spelt = [f"{name} = {value}" for name, value in values.items()]
                lines.append(f"{words} {', '.join(spelt[:12])}{', …' * (len(spelt) > 12)}.")
        if result["slip"]:
            lines.append(f"The likely slip: {result['slip']['message']}")
        if result["verdict"] != "proved":
            lines.append(result["credit"] if self.verdict == "refuted" else "This cost no attempt.")
        return lines + result["notes"]


_FAILURE = {"input": "It fails at", "got": "The network gives", "expected": "It should give"}
_WAITING = "Received. It is still waiting to be checked, and its verdict will be on its page."
_WITHOUT_VERDICT = {
    "done": "Received. Its verdict will appear when the results are released.",
    "failed": "Received. Our check failed, which cost no attempt, and the staff have been told.",
}


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


# Packing a model. Its framework is taken from the modules that its maker has already imported.


class _Packed(NamedTuple):
    content: bytes
    filename: str = ""
    samples: dict[str, list[list[float]]] | None = None


def _pack(model: Any, posed: dict[str, Any], shape: Sequence[int] | None) -> _Packed:
    if isinstance(model, str) and re.search("[={\n]", model) and not os.path.isfile(model):
        return _Packed(model.encode())
    if isinstance(model, (str, os.PathLike)):
        try:
            return _Packed(Path(model).read_bytes(), Path(model).name)
        except OSError as error:
            raise NetproofError(f"{model} cannot be read: {error.strerror}.") from None
    makers = {each.__module__.partition(".")[0] for each in type(model).__mro__}
    chance = random.Random(0)
    rows = [
        [scale * chance.randrange(-16, 65) / 64 for _ in posed["inputs"]]
        for scale in SAMPLE_SCALES[: max(2, MOST_SAMPLE_NUMBERS // len(posed["inputs"]))]
    ]
    if makers & {"keras", "tf_keras"}:  # first, since a Keras model may also be a PyTorch module
        return _from_keras(model, rows, posed["kind"] == "sequence")
    if "torch" in makers and hasattr(model, "state_dict"):
        if posed["kind"] != "sequence":
            return _from_pytorch(model, rows, shape)
        sys.modules["torch"].save(model.state_dict(), saved := io.BytesIO())
        return _Packed(saved.getvalue(), "model.pt")
    if "sklearn" in makers:
        return _from_scikit_learn(model, rows, posed)
    raise NetproofError(
        f"A {type(model).__name__} cannot be handed in. Give the PyTorch, Keras or scikit-learn "
        "model itself, a file's path, or equations."
    )


def _samples(rows: list[list[float]], outputs: Any) -> dict[str, list[list[float]]]:
    flat = outputs.reshape(len(rows), -1).tolist()
    if not all(math.isfinite(value) for row in flat for value in row):
        raise NetproofError("The model gives NaN or infinity. Its training may have diverged.")
    return {"inputs": rows, "outputs": flat}


def _from_layers(layers: list[dict[str, Any]], samples: dict[str, list[list[float]]]) -> _Packed:
    """A safetensors file whose metadata lists the layers, with each array replaced by its name."""
    header: dict[str, Any] = {}
    data = bytearray()

    def stored(name: str, value: Any) -> Any:
        if not hasattr(value, "shape"):
            return value
        code, dtype = ("f", "F32") if str(value.dtype).endswith("float32") else ("d", "F64")
        start, numbers = len(data), array(code, value.reshape(-1).tolist())
        if sys.byteorder == "big":
            numbers.byteswap()
        data.extend(numbers.tobytes())
        header[name] = {"dtype": dtype, "shape": [*value.shape], "data_offsets": [start, len(data)]}
        return name

    listed = [
        {key: stored(f"{at}.{key}", value) for key, value in layer.items() if value is not None}
        for at, layer in enumerate(layers)
    ]
    head = json.dumps({"__metadata__": {"layers": json.dumps(listed)}, **header}).encode()
    head += b" " * (-len(head) % 8)
    return _Packed(struct.pack("<Q", len(head)) + head + data, "model.safetensors", samples)


def _activation(name: str, **more: Any) -> dict[str, Any]:
    return {"type": "activation", "activation": name, **more}


def _from_keras(model: Any, rows: list[list[float]], is_recurrent: bool) -> _Packed:
    """Its own file, which names its activations. A copy is saved, without the optimizer's state."""
    if not getattr(model, "built", False) or not getattr(model, "inputs", None):
        raise NetproofError("Hand in a Sequential or functional Keras model that has been built.")
    bare = type(model).from_config(model.get_config())
    bare.set_weights(model.get_weights())
    with tempfile.TemporaryDirectory() as folder:
        bare.save(path := Path(folder) / "model.keras")
        content = path.read_bytes()
    if is_recurrent:
        return _Packed(content, path.name)
    shape = model.inputs[0].shape[1:]
    if None in shape or math.prod(shape) != len(rows[0]):
        raise NetproofError(f"The model reads {shape}, and the problem has {len(rows[0])} inputs.")
    batch = sys.modules["numpy"].array(rows, "float32").reshape(-1, *shape)
    return _Packed(content, path.name, _samples(rows, model.predict(batch, verbose=0)))


def _from_scikit_learn(model: Any, rows: list[list[float]], posed: dict[str, Any]) -> _Packed:
    """A classifier of two classes gives its probability to a cutoff, and otherwise its class."""
    model = getattr(model, "best_estimator_", model)
    *scalers, last = [step for _, step in getattr(model, "steps", [("", model)])]
    layers = [_scaling(each) for each in scalers if each not in (None, "passthrough")]
    if hasattr(last, "coefs_"):
        hidden = {"identity": "linear", "logistic": "sigmoid"}.get(last.activation, last.activation)
        pairs = [(weights.T, bias) for weights, bias in zip(last.coefs_, last.intercepts_)]  # noqa: B905
    elif hasattr(last, "coef_"):
        hidden, weights = "linear", last.coef_.reshape(-1, last.coef_.shape[-1])
        pairs = [(weights, last.intercept_ + 0 * weights[:, 0])]
    else:
        raise NetproofError(f"This {type(last).__name__} is not a fitted MLP or linear model.")
    if getattr(model, "n_features_in_", len(rows[0])) != len(rows[0]):
        raise NetproofError(f"The model was not fitted on this problem's {len(rows[0])} inputs.")
    layers += [{"type": "dense", "weights": w, "bias": b, "activation": hidden} for w, b in pairs]
    classes = [*getattr(last, "classes_", ())]
    if classes not in ([*range(len(classes))], [-1, 1]):
        raise NetproofError("The model's classes must be the problem's labels: 0, 1 and so on.")
    if not classes:
        output, outputs = "linear", model.predict(rows)
    elif len(classes) > 2 and getattr(last, "out_activation_", "") == "softmax":
        output, outputs = "softmax", model.predict_proba(rows)
    elif len(classes) > 2 and hasattr(model, "decision_function"):
        output, outputs = "linear", model.decision_function(rows)
    elif posed["classes"]:  # one sum decides between two, and the problem wants a score for each
        layers[-1]["activation"] = "strict_step"
        picked = model.predict(rows)[:, None] == sys.modules["numpy"].array(classes)
        return _from_layers([*layers, {"type": "both_classes"}], _samples(rows, picked * 1.0))
    elif posed["cutoff"] is not None and hasattr(model, "predict_proba") and classes[0] == 0:
        output, outputs = "sigmoid", model.predict_proba(rows)[:, -len(pairs[-1][1]) :]
    else:
        output, outputs = "sign" if classes[0] else "strict_step", model.predict(rows)
    layers[-1]["activation"] = output
    return _from_layers(layers, _samples(rows, outputs.astype(float)))


def _scaling(scaler: Any) -> dict[str, Any]:
    name = type(scaler).__name__
    if name == "MinMaxScaler" and not scaler.clip:
        return {"type": "scale", "scale": scaler.scale_, "shift": scaler.min_}
    if name not in ("StandardScaler", "RobustScaler", "MaxAbsScaler"):
        raise NetproofError(f"A pipeline's {name} is not a layer. It may only scale the inputs.")
    scale = 1.0 if scaler.scale_ is None else 1 / scaler.scale_
    centre = scaler.mean_ if getattr(scaler, "with_mean", 0) else getattr(scaler, "center_", None)
    return {"type": "scale", "scale": scale, "shift": None if centre is None else -centre * scale}


def _from_pytorch(model: Any, rows: list[list[float]], shape: Sequence[int] | None) -> _Packed:
    """Runs a copy on the samples, and notes each operation that the inputs pass through."""
    torch = sys.modules["torch"]
    model = copy.deepcopy(getattr(model, "_orig_mod", model)).cpu().eval()
    is_double = any(each.dtype == torch.float64 for each in model.parameters())
    dtype = torch.float64 if is_double else torch.float32
    model.to(dtype)
    width, faults = len(rows[0]), []
    channels = next(
        (each.in_channels for each in model.modules() if hasattr(each, "in_channels")), 1
    )
    side = math.isqrt(width // channels)
    usual = [(width,), (channels, side, side), (channels, width // channels), (side, side)]
    for each in [shape] if shape else usual:
        try:
            batch = torch.tensor(rows, dtype=dtype).reshape(len(rows), *each)
            trace = _Trace(batch)
            with torch.no_grad(), trace.mode(torch):
                outputs = model(batch)
        except (RuntimeError, ValueError, IndexError) as error:
            faults.append(error)
            continue
        if outputs is not trace.latest:
            raise NetproofError("The model must return one tensor: its last layer's outputs.")
        return _from_layers(trace.layers, _samples(rows, outputs.double()))
    raise NetproofError(
        f"The model does not run on this problem's {width} inputs. If it reads another shape, "
        f"say so, as in submit(model, shape=(1, 8, 8)). PyTorch said: {faults[0]}"
    )


class _Trace:
    """The layers of a PyTorch model. Each reads the one before, unless it names an earlier one."""

    def __init__(self, batch: Any) -> None:
        self.layers: list[dict[str, Any]] = []
        if batch.dim() != 2:
            self.layers.append({"type": "reshape", "shape": [*batch.shape[1:]]})
        self._made: dict[int, tuple[Any, int]] = {}  # each tensor, and the layers up to it
        self._note(batch)

    def _note(self, tensor: Any) -> None:
        self.latest = tensor
        self._made[id(tensor)] = tensor, len(self.layers)

    def _earlier(self, kind: str, tensor: Any) -> dict[str, Any]:
        return {"type": kind, "after": self._made[id(tensor)][1]}

    def mode(self, torch: Any) -> Any:
        """A context in which PyTorch reports each of its operations to this."""
        methods = {"__torch_function__": lambda _, *call, **named: self(*call, **named)}
        return type("Mode", (torch.overrides.TorchFunctionMode,), methods)()

    def __call__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        result = function(*args, **kwargs)
        given = [*args, *kwargs.values()]
        given += [part for each in given if isinstance(each, (list, tuple)) for part in each]
        read = [each for each in given if id(each) in self._made]
        parts = result if isinstance(result, (list, tuple)) else [result]
        if not read or not any(hasattr(part, "shape") for part in parts):
            return result
        name = function.__name__.strip("_")
        if read[0] is not self.latest:
            self.layers.append(self._earlier("earlier", read[0]))
            self.latest = read[0]
        if len(read) > 1:
            if name not in ("add", "iadd") or kwargs or read[0].shape != read[1].shape:
                _not_a_layer(f"`{name}` joins two signals, and only their plain sum is read")
            self.layers.append(self._earlier("add", read[1]))
            self._note(result)
            return result
        if args and args[0] is not self.latest:  # as in torch.add(bias, x)
            name, args = f"r{name}", (args[1], args[0], *args[2:])
        if name in _RESHAPES and result.shape[:1] == self.latest.shape[:1]:
            shape = [*result.shape[1:]] or [1]
            if result.shape != self.latest.shape:
                self.layers.append({"type": "reshape", "shape": shape})
        elif name in _OPERATIONS and args and result.shape[:1] == self.latest.shape[:1]:
            try:
                self.layers += _OPERATIONS[name](*args, **kwargs)
            except TypeError:
                _not_a_layer(f"`{name}` is given arguments that are not read here")
        else:
            _not_a_layer(f"`{name}` is not a layer that is read here")
        self._note(result)
        return result


def _not_a_layer(cause: str) -> NoReturn:
    raise NetproofError(
        f"Not handed in: in this model {cause}. "
        'Save it with torch.onnx.export(model, (example,), "model.onnx", external_data=False), '
        'and then submit("model.onnx").'
    )


# Each of these takes the arguments of the PyTorch function that it stands for.
Layers = list[dict[str, Any]]


def _plain(name: str) -> Callable[..., Layers]:
    return lambda x, inplace=False: [_activation(name)]


def _scale(scale: Any = None, shift: Any = None, *, of: Any) -> Layers:
    def unbatched(value: Any) -> Any:
        return value[0] if hasattr(value, "dim") and value.dim() == of.dim() else value

    return [{"type": "scale", "scale": unbatched(scale), "shift": unbatched(shift)}]


def _dense(x: Any, weight: Any, bias: Any = None) -> Layers:
    if math.prod(x.shape[1:]) != weight.shape[-1]:
        _not_a_layer("a linear layer is applied to each row of an image")
    layers = [{"type": "dense", "weights": weight.reshape(-1, weight.shape[-1]), "bias": bias}]
    return layers if x.dim() == 2 else [{"type": "flatten"}, *layers]


def _convolution(
    x: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Layers:
    window = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    return [{"type": "convolution", "weights": weight, "bias": bias, **window}]


def _max_pool(
    x: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Layers:
    window = {"size": kernel_size, "stride": stride or None, "padding": padding, "ceil": ceil_mode}
    return [{"type": "max_pool", "dilation": dilation, **window}]


def _average_pool(
    x: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: Any = None,
) -> Layers:
    window = {"size": kernel_size, "stride": stride or None, "padding": padding, "ceil": ceil_mode}
    return [{"type": "average_pool", "count_padding": count_include_pad, **window}]


def _adaptive(kind: str) -> Callable[..., Layers]:
    def pool(x: Any, output_size: Any, return_indices: bool = False) -> Layers:
        sides = x.shape[2:]
        wanted = [output_size] * len(sides) if isinstance(output_size, int) else output_size
        steps = [divmod(side, wanted[at] or side) for at, side in enumerate(sides)]
        if any(rest for _, rest in steps):
            _not_a_layer("adaptive pooling has windows of unequal size")
        return [{"type": kind, "size": [size for size, _ in steps]}]

    return pool


def _mean(x: Any, dim: Any, keepdim: bool = False) -> Layers:
    axes = sorted(axis % x.dim() for axis in ([dim] if isinstance(dim, int) else dim))
    if axes != [*range(2, x.dim())]:
        _not_a_layer("a mean is not over each whole channel")
    shape = [x.shape[1], *[1] * (len(axes) * keepdim)]
    return [{"type": "average_pool", "size": "all"}, {"type": "reshape", "shape": shape}]


def _batch_norm(
    x: Any,
    running_mean: Any,
    running_var: Any,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Layers:
    if training:
        _not_a_layer("batch normalisation keeps no running statistics")
    statistics = {"mean": running_mean, "variance": running_var, "epsilon": eps}
    return [{"type": "batch_norm", "scale": weight, "shift": bias, **statistics}]


def _dropout(x: Any, p: float = 0.5, training: bool = True, inplace: bool = False) -> Layers:
    if training and p:
        _not_a_layer("dropout stays on in eval(), for want of training=self.training")
    return []


def _clamp(x: Any, min: Any = None, max: Any = None) -> Layers:
    if min == 0 and max is None:
        return [_activation("relu")]
    return [_activation(f"clip({float(min)!r}, {float(max)!r})")]


def _softmax(name: str) -> Callable[..., Layers]:
    def layers(x: Any, dim: Any = None, _stacklevel: int = 3, dtype: Any = None) -> Layers:
        if dim == 0:
            _not_a_layer("a softmax runs across the batch")
        return [_activation(name)]

    return layers


def _usual(name: str) -> Callable[..., Layers]:
    """An activation that is read only with PyTorch's default for its first number."""

    def layers(x: Any, *numbers: Any, **named: Any) -> Layers:
        first = numbers[:1] or [named[key] for key in ("alpha", "beta") if key in named]
        if first and first[0] != 1:
            _not_a_layer(f"`{name}` has a constant other than 1")
        return [_activation(name)]

    return layers


def _permute(x: Any, *order: Any, dims: Any = None) -> Layers:
    axes = dims or (order if isinstance(order[0], int) else order[0])
    return [{"type": "transpose", "order": [axis % x.dim() - 1 for axis in axes[1:]]}]


def _transpose(x: Any, dim0: int, dim1: int) -> Layers:
    order = [*range(x.dim())]
    order[dim0], order[dim1] = order[dim1], order[dim0]
    return _permute(x, order)


def _exceeds(name: str) -> Callable[..., Layers]:
    return lambda x, other: [*(_scale(shift=-other, of=x) if other else []), _activation(name)]


def _where(x: Any, yes: Any, no: Any) -> Layers:
    return _scale(yes - no, no, of=x)


def _pad(x: Any, pad: Sequence[int], mode: str = "constant", value: Any = None) -> Layers:
    pairs = [[*pad[at : at + 2]] or [0, 0] for at in range(0, 2 * x.dim() - 2, 2)]
    mode = {"replicate": "edge", "circular": "wrap"}.get(mode, mode)
    return [{"type": "pad", "padding": pairs[::-1], "mode": mode, "value": value}]


_RESHAPES = {
    *("view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze", "contiguous"),
    *("clone", "detach", "float", "double", "to", "type_as", "cpu"),
}
_OPERATIONS: dict[str, Callable[..., Layers]] = {
    **{name: _plain(name) for name in ("relu", "tanh", "sigmoid", "silu", "sin", "abs")},
    **{name: _usual(name) for name in ("elu", "softplus")},
    **{name: _softmax(name) for name in ("softmax", "log_softmax")},
    **dict.fromkeys(("conv1d", "conv2d"), _convolution),
    **dict.fromkeys(("max_pool1d", "max_pool2d"), _max_pool),
    **dict.fromkeys(("avg_pool1d", "avg_pool2d"), _average_pool),
    **dict.fromkeys(("adaptive_max_pool1d", "adaptive_max_pool2d"), _adaptive("max_pool")),
    **dict.fromkeys(("adaptive_avg_pool1d", "adaptive_avg_pool2d"), _adaptive("average_pool")),
    **dict.fromkeys(("dropout", "dropout1d", "dropout2d"), _dropout),
    **dict.fromkeys(("clamp", "clip"), _clamp),
    **dict.fromkeys(("add", "radd"), lambda x, other: _scale(shift=other, of=x)),
    **dict.fromkeys(("mul", "rmul"), lambda x, other: _scale(other, of=x)),
    **dict.fromkeys(("div", "truediv"), lambda x, other: _scale(1 / other, of=x)),
    **dict.fromkeys(("matmul", "mm"), lambda x, other: _dense(x, other.t())),
    "sub": lambda x, other: _scale(shift=-other, of=x),
    "rsub": lambda x, other: _scale(-1, other, of=x),
    "neg": lambda x: _scale(-1, of=x),
    "gt": _exceeds("strict_step"),
    "ge": _exceeds("step"),
    "lt": lambda x, other: [*_scale(-1, other, of=x), _activation("strict_step")],
    "le": lambda x, other: [*_scale(-1, other, of=x), _activation("step")],
    "where": _where,
    "pad": _pad,
    "linear": _dense,
    "mean": _mean,
    "batch_norm": _batch_norm,
    "permute": _permute,
    "transpose": _transpose,
    "relu6": lambda x, inplace=False: _clamp(x, 0, 6),
    "hardtanh": lambda x, min_val=-1, max_val=1, inplace=False: _clamp(x, min_val, max_val),
    "leaky_relu": lambda x, negative_slope=0.01, inplace=False: [
        _activation(f"leaky_relu({negative_slope!r})")
    ],
    "prelu": lambda x, weight: [
        _activation("prelu", slopes=weight.reshape(-1, *[1] * (x.dim() - 2)))
    ],
    "gelu": lambda x, approximate="none": [
        _activation("gelu" if approximate == "none" else "gelu_tanh")
    ],
}


# The command. Python exits with 1 on a crash and argparse with 2, which would pass for verdicts.
EXITS = {"proved": 0, "refuted": 1, "rejected": 2, "undecided": 3, None: 5}
MISUSE, NOT_HANDED_IN = 64, 69


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(MISUSE, f"{self.prog}: {message}\n")


def main(argv: Sequence[str]) -> int:
    parser = _Parser(
        prog="netproof submit",
        description=f"Hand in a file. The token is in {TOKEN_VARIABLE}, or else it is asked for.",
        epilog="Exits with 0 if proved, 1 if refuted, 2 if rejected, 3 if undecided, 5 if it is "
        "stored with no verdict to see yet, 64 if misused and 69 if it was not handed in.",
        allow_abbrev=False,
    )
    parser.add_argument("problem", metavar="PROBLEM", help="the address of the problem's page")
    parser.add_argument("answer", metavar="ANSWER", type=Path, help="the answer's file")
    parser.add_argument("--activations", default="", help='one for each layer: "tanh, linear"')
    parser.add_argument("--json", action="store_true", help="print the receipt as JSON")
    parser.add_argument("--picture", type=Path, metavar="FILE", help="write an SVG picture")
    parser.add_argument("--wait", type=float, default=600, metavar="SECONDS", help="600 by default")
    options = parser.parse_args(argv)
    try:
        problem = Problem(options.problem)
        verdict = problem.submit(
            options.answer, activations=options.activations, wait=options.wait, show=False
        )
    except (NetproofError, EOFError) as error:
        print(str(error) or f"Set {TOKEN_VARIABLE} to your token.", file=sys.stderr)
        return NOT_HANDED_IN
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe has no × or …
    print(json.dumps(verdict.receipt, indent=2) if options.json else verdict)
    if options.picture and verdict.picture:
        try:
            options.picture.write_text(verdict.picture, encoding="utf-8")
        except OSError as error:
            print(f"The picture was not written: {error.strerror}.", file=sys.stderr)
    return EXITS[verdict.verdict]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
