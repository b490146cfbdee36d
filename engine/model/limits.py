"""How large an answer or a problem may be. Each is far above what coursework needs."""

ANSWER_BYTES = 16_000_000  # a million weights, and an optimiser's two moments for each
TEXT_BYTES = 2_000_000
ONNX_BYTES = 1_000_000  # beside its weights: parsed, empty messages take 100 times their size
UNPACKED_BYTES = 20_000_000
PARTS = 2_000  # arrays in a file, members of an archive, nodes of an ONNX graph
UNITS = 20_000
CONNECTIONS = 100_000  # of a network that is typed, or that is no plain chain of layers
WEIGHTS = 1_000_000  # of layers in a file
LAYER_UNITS = 200_000  # counting each position of a convolution or pooling
PRODUCTS = 30_000_000  # the multiplications that one input costs
WINDOW_PLACES = 4_000_000  # in all the windows of one layer
BUILT_CONNECTIONS = 300_000  # of layers that a method needs as single units
NAME_LENGTH = 64
NESTING = 50
DELAY = 64

DIGITS = 1_000  # in a number's numerator or denominator
EXPONENT = 400  # enough for any 64-bit float
GROWN_DIGITS = 10_000  # in a unit's sum, after every layer before it has multiplied it

# The steps that reading may take, which bounds the arithmetic written into weights.
READING_STEPS = 600_000

INPUTS = 4_096
PROBLEM_BYTES = 5_000_000
EXPRESSION_SIZE = 200_000

POINTS = 70_000
DATA_NUMBERS = POINTS * 784  # among the inputs of one file of points
DATA_BYTES = 450_000_000  # which holds that many numbers of 64 bits, with their labels


def bits(digits: int) -> int:
    return digits * 3322 // 1000 + 1
