"""What a registration for every dtype comes to, which changes between releases."""

import re
from collections.abc import Mapping

from .._data.source import ALL_DTYPES
from . import cpp

_DATA_TYPES = "paddle/phi/common/data_type.h"
_ENUM = re.compile(r"enum class [\w ]*DataType\b[^{;]*\{([^}]*?)NUM_DATA_TYPES")
_NEVER_REGISTERED = {"undefined", "uint16", "uint32", "uint64"}


def read_data_types(texts: Mapping[str, str]) -> list[str]:
    enum = _ENUM.search(cpp.parse(texts.get(_DATA_TYPES, "")).code)
    return sorted(set(re.findall(r"(?:^|,)\s*(\w+)", enum[1].lower())) - _NEVER_REGISTERED) if enum else []


def spelled_out(kernel: str, dtypes: list[str], data_types: list[str]) -> list[str]:
    if dtypes != [ALL_DTYPES] or not data_types:
        return dtypes
    return [name for name in data_types if name != "pstring" or kernel.startswith("strings_")]
