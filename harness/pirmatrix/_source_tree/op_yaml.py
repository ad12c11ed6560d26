"""The operators that a tree's YAML defines, in the layout of 2.6 and in that of 3.x."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import msgspec
import yaml

from .._data.kernels import StandInSignature
from .._data.source import Place, Unread

_OLD, _NEW = "paddle/phi/api/yaml", "paddle/phi/ops/yaml"
_BOTH_IRS = [f"{folder}/{name}.yaml" for folder in (_OLD, _NEW) for name in ("ops", "fused_ops")]
_PIR = [
    *_BOTH_IRS,
    *(f"{folder}/{name}.yaml" for folder in (_OLD, _NEW) for name in ("backward", "fused_backward")),
    *(f"paddle/fluid/pir/dialect/operator/ir/{name}.yaml" for name in ("ops", "ops_backward", "update_ops")),
    *(f"{_NEW}/inconsistent/{name}.yaml" for name in ("static_ops", "static_backward", "update_ops")),
    *(f"{_NEW}/{name}.yaml" for name in ("sparse_ops", "sparse_backward")),
]
_DIALECT = "paddle/fluid/pir/dialect/"
_DYNAMIC = [
    f"{_OLD}/legacy_{name}.yaml" for name in ("ops", "backward")
]  # until late 2023 PIR was built from these too
_LEGACY = [*_BOTH_IRS, f"{_OLD}/static_ops.yaml", f"{_NEW}/legacy/static_ops.yaml"]
_LEGACY += [f"{folder}/sparse_ops.yaml" for folder in (_OLD, _NEW)]
_NOT_LEGACY = f"{_NEW}/legacy/ops_exclude.yaml"
_RENAMED = [f"{folder}/op_compat.yaml" for folder in (_OLD, _NEW)]

_ITEM = re.compile(r"^( *)- ", re.MULTILINE)
_NAME = re.compile(r"op *: *(\w+)")
_TWO_NAMES = re.compile(r"(\w+) *\( *(\w+) *\)")
_ARGUMENT = re.compile(r"(?:^\(|,) *([\w:]+(?:\(\w+\))?(?:\[\])?) +(\w+)")
_OUTPUT = re.compile(r"(?:^|,) *(Tensor(?:\[\])?) *(?:\((\w+)[^)]*\))?")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # neither builds anything but text, lists and tables


class _Kernel(msgspec.Struct):
    func: str = ""
    param: list[str] | None = None


class YamlOperator(msgspec.Struct):
    op: str = ""
    backward_op: str = ""
    args: str = ""
    output: str = ""
    optional: str = ""
    inplace: str = ""
    backward: str = ""
    infer_meta: object = None
    kernel: _Kernel = msgspec.field(default_factory=_Kernel)

    @property
    def kernel_names(self) -> list[str]:
        return re.findall(r"\w+", re.sub(r"\{[^}]*\}", "", self.kernel.func))

    def signature(self, name: str) -> StandInSignature:
        if name not in self.kernel_names:
            return StandInSignature(name, unavailable="the operator runs no kernel of this name")
        optional = re.findall(r"\w+", self.optional)
        declared = {it: "optional " * (it in optional) + type_ for type_, it in _ARGUMENT.findall(self.args)}
        parameters = {it: declared.get(it, "constant") for it in self.kernel.param or declared}
        outputs = _OUTPUT.findall(re.sub(r"\{[^}]*\}", "", self.output))
        return StandInSignature(name, parameters, {it or "out": type_ for type_, it in outputs})


@dataclass
class Definitions:
    pir: dict[str, tuple[YamlOperator, Place]] = field(default_factory=dict)
    legacy: dict[str, Place] = field(default_factory=dict)  # by phi name, those whose legacy operator is generated
    legacy_names: dict[str, str] = field(default_factory=dict)  # by phi name, where the two differ
    unread: list[Unread] = field(default_factory=list)


def read_definitions(texts: Mapping[str, str]) -> Definitions:
    found = Definitions()
    excluded = set(re.findall(r"^- *(\w+)", texts.get(_NOT_LEGACY, ""), re.MULTILINE))
    rules = (text for path, text in texts.items() if path.startswith(_DIALECT) and path.endswith("CMakeLists.txt"))
    of_pir = [*_PIR, *(_DYNAMIC if any("/legacy_ops." in it for it in rules) else ())]
    for path in filter(texts.__contains__, dict.fromkeys([*of_pir, *_LEGACY, *_RENAMED])):
        for entry, place in _entries(path, texts[path], found.unread):
            name = "sparse_" * ("/sparse_" in path) + (entry.op or entry.backward_op)
            if path in _RENAMED:
                found.legacy_names.update(_TWO_NAMES.findall(f"{entry.op}, {entry.backward}"))
            if path in of_pir:
                found.pir[name] = entry, place
            if path in _LEGACY and not (path in _BOTH_IRS and name in excluded):
                found.legacy[name] = place
    if not found.pir:
        found.unread.append(Unread(_NEW, 0, f"no op YAML is here or in {_OLD}, so PIR's operators are not known"))
    return found


def _entries(path: str, text: str, unread: list[Unread]) -> Iterator[tuple[YamlOperator, Place]]:
    """Each is parsed alone, so that one that is being edited does not hide the others."""
    first = _ITEM.search(text)
    line = 1
    for item in re.split(rf"^(?={first[1] if first else ''}- )", text, flags=re.MULTILINE):
        try:
            for entry in msgspec.convert(yaml.load(item, _LOADER) or [], list[YamlOperator]):
                if entry.op or entry.backward_op:
                    yield entry, Place(path, line)
        except (yaml.YAMLError, msgspec.ValidationError):
            name = _NAME.search(item)
            unread.append(Unread(path, line, "the entry is not valid op YAML", name[1] if name else ""))
        line += item.count("\n")
