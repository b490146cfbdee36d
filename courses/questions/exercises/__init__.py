"""Hand calculations, each stating its rule, with the engine's answer."""

from courses.questions.exercises.data import Data
from courses.questions.exercises.learning import Hebb, Novikoff, PlusMinus, Sanger, ZeroOne
from courses.questions.exercises.passes import Backpropagation, ForwardPass

__all__ = ["EXERCISES", "Data"]

EXERCISES: dict[str, type[Data]] = {
    "hebb": Hebb,
    "sanger": Sanger,
    "perceptron-zero-one": ZeroOne,
    "perceptron-plus-minus": PlusMinus,
    "forward-pass": ForwardPass,
    "novikoff": Novikoff,
    "backpropagation": Backpropagation,
}
