"""Pictures of networks and of what they do, as SVG with a text alternative.

The labs draw their own pictures from the parts that are named here.
"""

import logging
from collections.abc import Callable

from engine.evaluate import exact
from engine.model.errors import ProblemError, Undecided
from engine.model.network import Network
from engine.model.sizes import is_large
from engine.pictures import graph, stack
from engine.pictures.board import Board
from engine.pictures.chart import Chart
from engine.pictures.labels import WIDTH, cross, legend
from engine.pictures.labels import number as short_number
from engine.pictures.svg import INK, NETWORK, RIGHT, TARGET, WRONG, Picture, element, picture, text

__all__ = [
    "INK",
    "NETWORK",
    "RIGHT",
    "TARGET",
    "WIDTH",
    "WRONG",
    "Board",
    "Chart",
    "Picture",
    "cross",
    "diagram",
    "element",
    "guarded",
    "legend",
    "picture",
    "short_number",
    "text",
]

logger = logging.getLogger(__name__)

_MOST_CONNECTIONS = 3_000  # of a typed network that is still drawn as units


def diagram(
    network: Network, trace: exact.Trace | None = None, inputs: exact.Point | None = None
) -> Picture:
    """`trace` lights up the units that fire, and `inputs` shows the input at which they do."""
    if is_large(network) or network.connections > _MOST_CONNECTIONS:
        return guarded(lambda: stack.draw(network))
    return guarded(lambda: graph.draw(network, trace, inputs))


def guarded(draw: Callable[[], Picture]) -> Picture:
    """A picture only illustrates a verdict, so one that cannot be drawn becomes a line of text."""
    try:
        return draw()
    except (Undecided, ProblemError):
        words = "There is no picture: it would take too much work."
    except Exception:
        logger.exception("A picture could not be drawn.")
        words = "There is no picture: it could not be drawn."
    return picture(WIDTH, 40, words, text(words, 8, 24))
