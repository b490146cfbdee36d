"""Learning rules, constructions and reference answers: what labs and quizzes use."""

from engine.teaching.backpropagation import descend
from engine.teaching.backpropagation import initial as initial_classifier
from engine.teaching.chain_rule import ExactLayer, forward, gradients
from engine.teaching.constructions import from_function
from engine.teaching.hebb import train as train_hebb
from engine.teaching.likeness import Sketch, near, sketch
from engine.teaching.novikoff import bound as novikoff_bound
from engine.teaching.perceptron import Example, Rule, Run, Step
from engine.teaching.perceptron import train as train_perceptron
from engine.teaching.rosenblatt import wire as wire_rosenblatt
from engine.teaching.sanger import train as train_sanger

__all__ = [
    "ExactLayer",
    "Example",
    "Rule",
    "Run",
    "Sketch",
    "Step",
    "descend",
    "forward",
    "from_function",
    "gradients",
    "initial_classifier",
    "near",
    "novikoff_bound",
    "sketch",
    "train_hebb",
    "train_perceptron",
    "train_sanger",
    "wire_rosenblatt",
]
