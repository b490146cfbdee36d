"""Sines and cosines rewritten so that those of one frequency cancel, however far they run."""

from collections import defaultdict

from engine.lowering.algebra import Algebra
from engine.lowering.programs import Atom, Form, combine, constant
from engine.model.numbers import HALF, ONE, ZERO


def product(a: Form, b: Form, algebra: Algebra) -> Form | None:
    """The product of two different waves as the sum of two others, if that is what they are."""
    if a.constant or b.constant or len(a.terms) != 1 or len(b.terms) != 1:
        return None
    [(first, weight)], [(second, other)] = a.terms.items(), b.terms.items()
    if first is second or not (_is_wave(first) and _is_wave(second)):
        return None
    if first.primitive == "cos":
        first, second = second, first
    [u], [v] = first.arguments, second.arguments
    if first.primitive != second.primitive:
        total = algebra.apply("sin", u - v) + algebra.apply("sin", u + v)
    else:
        way = 1 if first.primitive == "cos" else -1
        total = algebra.apply("cos", u - v) + algebra.apply("cos", u + v) * way
    return total * (weight * other * HALF)


def merged(form: Form, algebra: Algebra) -> Form:
    """Terms that differ only in phase become A sin(z) + B cos(z), for constants A and B."""
    groups: defaultdict[tuple, list[Atom]] = defaultdict(list)
    for atom in form.terms:
        if _is_wave(atom):
            groups[Form(ZERO, atom.arguments[0].terms).key()].append(atom)
    rest, parts = dict(form.terms), []
    for atoms in groups.values():
        if len(atoms) > 1:
            z = Form(ZERO, atoms[0].arguments[0].terms)
            shares = [(rest.pop(atom), _amplitudes(atom, algebra)) for atom in atoms]
            for wave in ("sin", "cos"):
                amplitude = combine((weight, each[wave]) for weight, each in shares)
                parts.append((ONE, algebra.product(amplitude, algebra.apply(wave, z))))
    return Form(form.constant, rest) + combine(parts) if parts else form


def _is_wave(atom: Atom) -> bool:
    return atom.primitive in ("sin", "cos") and bool(atom.arguments[0].terms)


def _amplitudes(wave: Atom, algebra: Algebra) -> dict[str, Form]:
    phase = constant(wave.arguments[0].constant)
    sine, cosine = algebra.apply("sin", phase), algebra.apply("cos", phase)
    if wave.primitive == "sin":
        return {"sin": cosine, "cos": sine}
    return {"sin": -sine, "cos": cosine}
