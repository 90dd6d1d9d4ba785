"""Where the panels go, as plain data.

A tree is a list of rows. A row is a panel's ID or a list of cells. A cell is an ID or a list
stacked in a column, and so on: the direction alternates at each level of nesting.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, field_validator
from typing_extensions import TypeAliasType

from linearlens.engine.data import Dataset
from linearlens.gui.panels import PANELS

Node = TypeAliasType("Node", "str | list[Node]")
Side: TypeAlias = Literal["left", "right", "above", "below", "swap"]
Size: TypeAlias = tuple[int, int]


class Layout(BaseModel):
    """A tree of panels. `shares` holds the proportions of each split, under `key_of(node)`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    tree: list[Node] = Field(min_length=1)
    shares: dict[str, list[float]] = {}

    @field_validator("tree")
    @classmethod
    def _names_each_panel_once(cls, tree: list[Node]) -> list[Node]:
        check_panels(tree)
        return tree

    @property
    def panels(self) -> list[str]:
        return list(leaves(self.tree))

    def without(self, panel: str) -> "Layout":
        """The layout without a panel, unless that is its only one."""
        tree = pruned(self.tree, panel)
        return Layout(tree=tree, shares=self.shares) if tree else self

    def moved(self, panel: str, side: Side, target: str) -> "Layout":
        """The layout with `panel` put beside `target`, or swapped with it. `panel` may be new."""
        if panel == target:
            return self
        if side == "swap":
            tree = _renamed(self.tree, {panel: target, target: panel})
        else:
            tree = _inserted(pruned(self.tree, panel), panel, side, target, vertical=True)
        return Layout(tree=tree, shares=self.shares)


def check_panels(tree: list[Node]) -> None:
    names = list(leaves(tree))
    for name in names:
        if name not in PANELS:
            raise ValueError(f"there is no panel {name!r}; the panels are {', '.join(PANELS)}")
        if names.count(name) > 1:
            raise ValueError(f"the panel {name!r} is there twice")
    if not names or pruned(tree, "") != tree:
        raise ValueError("a list of panels is empty")


def leaves(node: Node) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    else:
        for child in node:
            yield from leaves(child)


def key_of(node: Node) -> str:
    """A node as text, such as "(scores (hinge curve))"."""
    return node if isinstance(node, str) else f"({' '.join(map(key_of, node))})"


def pruned(nodes: list[Node], panel: str) -> list[Node]:
    """The nodes without a panel, and without any list that is then empty."""
    children = (node if isinstance(node, str) else pruned(node, panel) for node in nodes)
    return [child for child in children if child and child != panel]


def least_size(node: Node, size_of: Callable[[str], Size], gap: int, vertical: bool = True) -> Size:
    """The smallest size that holds a node's panels, given each panel's own from `size_of`."""
    if isinstance(node, str):
        return size_of(node)
    widths, heights = zip(*(least_size(n, size_of, gap, not vertical) for n in node), strict=True)
    gaps = gap * (len(node) - 1)
    return (max(widths), sum(heights) + gaps) if vertical else (sum(widths) + gaps, max(heights))


def fitted(
    tree: list[Node], space: Size, size_of: Callable[[str], Size], gap: int, keep: str | None
) -> list[Node]:
    """The tree without the panels that do not fit.

    `keep`, or else the first panel, always stays. The others are added in order, each if it fits.
    """

    def excess(nodes: list[Node]) -> int:
        needed = least_size(nodes, size_of, gap)
        return sum(max(0, need - have) for need, have in zip(needed, space, strict=True))

    others = sorted(leaves(tree), key=lambda name: name != keep)[1:]
    left_out = list(others)
    for name in others:
        fewer = [other for other in left_out if other != name]
        if not excess(reduce(pruned, fewer, tree)):
            left_out = fewer
    return reduce(pruned, left_out, tree)


def _renamed(nodes: list[Node], names: dict[str, str]) -> list[Node]:
    return [names.get(n, n) if isinstance(n, str) else _renamed(n, names) for n in nodes]


def _inserted(nodes: list[Node], panel: str, side: Side, target: str, vertical: bool) -> list[Node]:
    result: list[Node] = []
    for node in nodes:
        if node == target:
            pair: list[Node] = [panel, target] if side in ("left", "above") else [target, panel]
            result += pair if (side in ("above", "below")) == vertical else [pair]
        elif isinstance(node, str):
            result.append(node)
        else:
            result.append(_inserted(node, panel, side, target, not vertical))
    return result


_TOP: Node = ["curve", "landscape"]
_MIDDLE: Node = ["scores", "hinge"]
_FOUR: Node = [_TOP, _MIDDLE]
_STANDARD: Node = [_FOUR, "templates"]
_WORKED: list[Node] = [["scores", ["hinge", "curve"]]]

STANDARD = Layout(
    tree=[_STANDARD],
    shares={
        key_of(_STANDARD): [82, 18],
        key_of(_FOUR): [52, 48],
        key_of(_TOP): [1, 1],
        key_of(_MIDDLE): [63, 37],
    },
)
WORKED = Layout(tree=_WORKED, shares={key_of(_WORKED[0]): [8, 5]})
STEPPING = Layout(tree=[["step", ["landscape", "hinge"]], "templates"])
_RACING: Node = ["landscape", ["curve", "runs"]]
RACING = Layout(tree=[_RACING], shares={key_of(_RACING): [1, 1], key_of(_RACING[1]): [3, 2]})
PICTURE = Layout(tree=["evidence", "templates"])
WHITEBOARD = Layout(tree=["whiteboard"])
PLANAR = Layout(tree=[["plane", ["curve", "landscape"]]])
BY_HAND = Layout(tree=[["matrices", ["hinge", "curve"]]])


def layout_for(data: Dataset) -> Layout | None:
    """The layout that this kind of data needs, or None to keep the user's layout."""
    if data.raw:
        return WORKED if data.builtin == "worked-svm" else BY_HAND
    return PLANAR if data.shape == (2,) else None
