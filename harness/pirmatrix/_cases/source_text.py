"""Functions that are made from text."""

import hashlib
import linecache
from collections.abc import Callable, Mapping
from typing import Any


def defined(source: str, name: str, scope: Mapping[str, Any]) -> Callable[..., Any]:
    """`to_static` and `explain` can find its source, as if it were in a file."""
    file = f"{name}_{hashlib.sha256(source.encode()).hexdigest()[:12]}.py"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    module = {**scope, "__name__": name}
    exec(compile(source, file, "exec", dont_inherit=True), module)
    function: Callable[..., Any] = module[name]
    return function
