"""SVG with no script and no style attribute, so that it passes a strict content policy."""

from dataclasses import dataclass, field
from functools import lru_cache
from html import escape

# Okabe-Ito colours, told apart by colour-blind readers and legible on light and dark pages.
INK = "currentColor"
TARGET = "#2f8fd0"
NETWORK = "#e69f00"
WRONG = "#d55e00"
RIGHT = "#009e73"
# Past the first four these are Paul Tol's. A class also has its number or its own outline.
CLASSES = (
    TARGET, NETWORK, RIGHT, "#cc79a7", "#999933", "#aa4499", "#88ccee", "#888888", "#7766cc",
    "#ddcc77",
)  # fmt: skip


@dataclass(frozen=True)
class Picture:
    svg: str
    alternative: str
    # What `stacked` needs.
    width: float = field(default=0, compare=False, repr=False)
    height: float = field(default=0, compare=False, repr=False)
    body: str = field(default="", compare=False, repr=False)


def element(tag: str, *children: str, **attributes: object) -> str:
    """`children` are markup already; underscores in attribute names become hyphens."""
    written = "".join(map(_attribute, attributes, attributes.values()))
    return f"<{tag}{written}>{''.join(children)}</{tag}>"


def text(words: str, x: float, y: float, **attributes: object) -> str:
    return element("text", escape(words), **{"x": x, "y": y, "fill": INK, **attributes})


def picture(
    width: float, height: float, alternative: str, *children: str, zoom: float = 1
) -> Picture:
    """`zoom` enlarges it where there is room."""
    svg = element(
        "svg",
        element("title", escape(alternative)),
        *children,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:g} {height:g}",
        width=width * zoom,
        role="img",
        aria_label=alternative,
        font_family="system-ui, sans-serif",
        font_size=13,
        class_="picture",
    )
    return Picture(svg, alternative, width, height, "".join(children))


def stacked(width: float, upper: Picture, lower: Picture) -> Picture:
    """Two pictures as one. Only the upper one can be tapped, since the lower one is moved."""
    bodies, top = [], 0.0
    for part in (upper, lower):
        zoom = width / part.width
        moved = element("g", part.body, transform=f"translate(0 {top:g}) scale({zoom:g})")
        bodies.append(moved if top or zoom != 1 else part.body)
        top += part.height * zoom
    return picture(width, top, f"{upper.alternative} {lower.alternative}", *bodies)


@lru_cache(maxsize=4096)  # most recur from one picture to the next
def _short(name: str, value: str | float) -> str:
    return _written(name, value)


def _attribute(name: str, value: object) -> str:
    is_short = isinstance(value, int | float) or (isinstance(value, str) and len(value) < 40)
    return _short(name, value) if is_short else _written(name, value)


def _written(name: str, value: object) -> str:
    text = f"{round(value, 2):g}" if isinstance(value, int | float) else escape(str(value))
    return f' {name.rstrip("_").replace("_", "-")}="{text}"'
