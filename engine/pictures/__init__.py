"""Pictures of networks and of what they do, as SVG with a text alternative."""

from engine.pictures.graph import draw as diagram
from engine.pictures.svg import Picture

__all__ = ["Picture", "diagram"]
