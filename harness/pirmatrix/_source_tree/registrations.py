"""What a tree's C++ registers: kernels, legacy operators, and the kernels' legacy names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from .._data.source import ALL_DTYPES, Place, Registration, Unread
from .headers import Headers
from .macro_calls import Call, MacroCalls

_ALL_BACKENDS = "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE"
_PHI = {"PD_REGISTER_KERNEL", "PD_REGISTER_KERNEL_FOR_ALL_DTYPE", _ALL_BACKENDS, f"{_ALL_BACKENDS}_EXCEPT_CUSTOM"}
_STRUCT = "PD_REGISTER_STRUCT_KERNEL"
# The oldest style names a legacy operator, and then a class for each dtype.
_OLDEST = {f"REGISTER_OP_{it}_KERNEL{end}": it for it in ("CPU", "CUDA", "XPU", "IPU") for end in ("", "_FUNCTOR")}
_OLDEST |= {"REGISTER_OP_CUSTOM_DEVICE_KERNEL": "CUSTOM", "REGISTER_OP_KERNEL": ""}
_OPERATORS = {"REGISTER_OPERATOR", "REGISTER_OP_WITHOUT_GRADIENT"}
_ALIAS = "PD_REGISTER_BASE_KERNEL_NAME"
_KNOWN = {*_PHI, _STRUCT, *_OLDEST, *_OPERATORS, _ALIAS}
# These define the macros above. Any other that they define is reported as unknown, rather than followed.
_REGISTRIES = ("paddle/phi/core/kernel_registry.h", "paddle/fluid/framework/op_registry.h")
_REGISTRARS = ("KernelRegistrar", "OpKernelRegistrar")  # a registration by hand is reported as unread
_REGISTER = re.compile(r"REGISTER\w*")

_DEVICES = {name: name.lower() for name in ("CPU", "GPU", "XPU", "IPU", "ONEDNN", "CUSTOM", "ALL_BACKEND")}
_DEVICES |= {"GPUDNN": "gpu", "KPS": "gpu", "CUDA": "gpu", "CUDNN": "gpu", "MKLDNN": "onednn", "KP": "xpu"}
_SAME_NAME = ("bool", "float16", "bfloat16", "complex64", "complex128", "float8_e4m3fn", "float8_e5m2", "pstring")
_DTYPES = {name: name for name in _SAME_NAME}
_DTYPES |= {f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
_DTYPES |= {"float": "float32", "double": "float64", "int": "int32", "short": "int16", "unsigned char": "uint8"}
_DTYPES |= {"signed char": "int8", "complex<float>": "complex64", "complex<double>": "complex128"}
_TYPE = re.compile(r"complex<\w+>|\w+")


@dataclass
class Registered:
    kernels: list[Registration] = field(default_factory=list)
    by_legacy_name: list[Registration] = field(default_factory=list)
    operators: dict[str, Place] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)  # legacy operator to kernel
    unread: list[Unread] = field(default_factory=list)


def read_registrations(sources: Mapping[str, str], header_texts: Mapping[str, str]) -> Registered:
    headers = Headers({path: text for path, text in header_texts.items() if path not in _REGISTRIES})
    wrappers = headers.wrappers(_KNOWN)
    found = Registered()
    for path, text in {**sources, **headers.texts}.items():
        words = _words_with_register(text)
        # A macro that only looks like a registration, such as REGISTER_JITKERNEL, is followed to nothing.
        followed = {word for word in words if "KERNEL" in word or path.startswith("paddle/phi/kernels/")}
        followed |= {name for name in (*wrappers, *_REGISTRARS) if name in text}
        if not followed and words.isdisjoint(_KNOWN):
            continue
        calls = MacroCalls(path, text, headers, _KNOWN, followed | wrappers)
        for call in calls:
            if isinstance(call, Unread):
                found.unread.append(call)
            else:
                _record(found, path, call, calls)
    return found


def _words_with_register(text: str) -> set[str]:
    """A search that starts at the literal is many times faster than one for whole words."""
    around = (text[max(match.start() - 40, 0) : match.end()] for match in _REGISTER.finditer(text))
    return {re.findall(r"\w+", piece)[-1] for piece in around}


def _record(found: Registered, path: str, call: Call, calls: MacroCalls) -> None:
    name, *rest = call.arguments or [""]
    if (
        not name.isidentifier()
        or name.isupper()
        or len(rest) < (3 if call.macro in ("PD_REGISTER_KERNEL", _STRUCT) else 1)
    ):
        found.unread.append(Unread(path, call.line, f"the arguments do not fit {call.macro}"))
        return
    if call.macro in _OPERATORS:
        found.operators.setdefault(name, Place(path, call.line))
        return
    if call.macro == _ALIAS:
        found.aliases.setdefault(name, rest[0])
        return
    backends, types = _backends_and_types(call.macro, rest)
    aliases = calls.file.type_aliases() if types and not set(map(_plain, types)) <= _DTYPES.keys() else {}
    dtypes = {text: _DTYPES.get(_plain(aliases.get(text, text))) for text in types}
    problems = [f"the dtype {text} is not known" for text, dtype in dtypes.items() if dtype is None]
    for backend in backends:
        if (device := _DEVICES.get(backend.upper())) is None:
            problems.append(f"the backend {backend} is not known")
            continue
        if backend == "KPS" and any(it.startswith("defined(PADDLE_WITH_XPU_KP)") for it in call.conditions):
            device = "xpu"  # one file serves both devices
        (found.by_legacy_name if call.macro in _OLDEST else found.kernels).append(
            Registration(
                kernel=name,
                kind="phi" if call.macro in _PHI else "fluid",
                device=device,
                dtypes=sorted(set(filter(None, dtypes.values()))) if types else [ALL_DTYPES],
                file=path,
                line=call.line,
                conditions=list(call.conditions),
                strided="STRIDED" in rest[:2],
            )
        )
    found.unread += [Unread(path, call.line, problem, name) for problem in problems]


def _backends_and_types(macro: str, rest: list[str]) -> tuple[list[str], list[str]]:
    """No types means every dtype."""
    if macro.startswith(_ALL_BACKENDS):
        return ["CPU", "GPU", "XPU", *["CUSTOM"] * (macro == _ALL_BACKENDS)], []
    if macro not in _OLDEST:
        return rest[:1], rest[3:] or ([] if macro in _PHI else ["(none)"])
    # The dtype is one of each class's template arguments, or stands before it.
    classes = _plain(", ".join(rest))
    return [_OLDEST[macro] or rest[0]], [word for word in _TYPE.findall(classes) if word in _DTYPES] or [rest[-1]]


def _plain(type_: str) -> str:
    return re.sub(r"\w*::| (?=[<>])|(?<=<) ", "", type_)
