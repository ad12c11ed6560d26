"""PIR's operators, from its YAML or written by hand, and their Python bindings."""

import re
from collections.abc import Mapping

from .._data.source import Place
from .op_yaml import Definitions

GENERATORS = "paddle/fluid/pir/dialect/op_generator"
_BINDING_GENERATOR = f"{GENERATORS}/ops_api_gen.py"
_MANUAL_BINDINGS = "paddle/fluid/pybind/manual_static_op_function.h"
_OPERATOR = re.compile(r'name\(\)\s*\{\s*return\s+"pd_op\.(\w+)"')
_BINDING = re.compile(r'\{"(\w+)",\s*\(PyCFunction\)')


def operators(headers: Mapping[str, str], definitions: Definitions) -> dict[str, Place]:
    found = {}
    for path, text in headers.items():
        for match in _OPERATOR.finditer(text) if path.startswith("paddle/fluid/pir/dialect/") else ():
            found[match[1].rstrip("_")] = Place(path, text.count("\n", 0, match.start()) + 1)
    for name, (entry, place) in definitions.pir.items():
        if len(entry.kernel_names) > 1 and not name.startswith("sparse_"):  # each kernel gets an operator
            found = dict.fromkeys(entry.kernel_names, place) | found
        found[name.rstrip("_")] = place
    return found


def bindings(texts: Mapping[str, str], definitions: Definitions) -> set[str]:
    """By the rules of Paddle's generator, with the lists of exceptions that this tree's copy of it has."""
    skipped = _listed(texts.get(_BINDING_GENERATOR, ""), "NO_NEED_GEN_STATIC_ONLY_APIS")
    manual = _listed(texts.get(f"{GENERATORS}/op_gen.py", ""), "PD_MANUAL_OP_LIST")
    bound = set(_BINDING.findall(texts.get(_MANUAL_BINDINGS, "")))
    for name, (entry, _) in definitions.pir.items():
        for spelling in {name, name.rstrip("_") + "_"} if entry.inplace else {name}:
            if (entry.infer_meta or spelling in manual) and spelling not in skipped and not spelling.endswith("xpu"):
                bound.add(spelling)
    return {name.rstrip("_") for name in bound}


def _listed(python: str, variable: str) -> set[str]:
    """The tree's code is never run."""
    match = re.search(rf"^{variable} *= *[\[{{]([^\]}}]*)", re.sub("#.*", "", python), re.MULTILINE)
    return set(re.findall(r"\w+", match[1])) if match else set()
