"""When a network is too large to be treated, or told, unit by unit."""

from engine.model.network import Network

# Layers of weights beyond either size make more than a page of equations.
_MOST_UNITS = 100
_MOST_CONNECTIONS = 1_000


def is_large(network: Network) -> bool:
    """A network that was typed unit by unit never is, since its units are there already."""
    return bool(network.stack) and (
        network.size > _MOST_UNITS or network.connections > _MOST_CONNECTIONS
    )
