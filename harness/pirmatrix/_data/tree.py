"""Nested lists, tuples and dicts, addressed by paths such as `out[1][0]`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from .dtypes import Array

OUT = "out"
TENSOR = "tensor"  # in an outline


def leaves(tree: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(tree, list | tuple | dict):
        for key, child in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from leaves(child, f"{path}[{key!r}]")
    else:
        yield path, tree


def map_leaves(function: Callable[[str, Any], Any], tree: Any, path: str) -> Any:
    if isinstance(tree, dict):
        return {key: map_leaves(function, child, f"{path}[{key!r}]") for key, child in tree.items()}
    if isinstance(tree, list | tuple):
        children = [map_leaves(function, child, f"{path}[{index}]") for index, child in enumerate(tree)]
        if hasattr(tree, "_fields"):
            return type(tree)(*children)
        return children if isinstance(tree, list) else tuple(children)
    return function(path, tree)


def outline(tree: Any, label: Callable[[Any], str]) -> str:
    """The nesting as text. Lists and tuples read alike, since Paddle uses them interchangeably."""
    if isinstance(tree, dict):
        return "{" + ", ".join(f"{key!r}: {outline(tree[key], label)}" for key in sorted(tree, key=repr)) + "}"
    if isinstance(tree, list | tuple):
        return "[" + ", ".join(outline(child, label) for child in tree) + "]"
    return label(tree)


def is_literal(leaf: Any) -> bool:
    """Whether an outline can show all there is of it."""
    return leaf is None or isinstance(leaf, str | bytes | range | slice)


def arrays(arguments: Mapping[str, Any]) -> dict[str, Array]:
    """Every array among an op's arguments, by path."""
    found = (leaf for name, value in arguments.items() for leaf in leaves(value, name))
    return {path: leaf for path, leaf in found if isinstance(leaf, np.ndarray)}


def substitute(arguments: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments in new containers, with `values` at their paths."""
    return {name: map_leaves(values.get, value, name) for name, value in arguments.items()}
