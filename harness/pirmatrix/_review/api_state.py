"""What one side of a change has of an API, and what differs between the two."""

from collections.abc import Iterable, Iterator

from .._data.source import Place
from .._source_tree.tree import Tree, devices, main_registration
from .model import ApiState, OperatorState
from .python_module import Definition
from .python_package import Key, Package
from .reach import Side


def state_of(api: Key, side: Side) -> ApiState:
    own = side.package.definition(api)
    operators = {name: _operator(name, side.tree) for name in operators_of(api, side)}
    return ApiState(
        Place(own.file, own.line) if own else None, _has_pir_branch(api, side.package, frozenset()), operators
    )


def operators_of(api: Key, side: Side) -> list[str]:
    """By their names in phi. Those that only a legacy program gets count where there are no others."""
    code = _main_code(api, side.package)
    names = [name for it in code for name in it.operators] or [name for it in code for name in it.legacy_operators]
    known = side.tree.pir
    return sorted({it if it in known else side.tree.kernel_of(it) for it in names} if code else [api[1].rstrip("_")])


def operators_behind(names: Iterable[str], side: Side) -> list[str] | None:
    """Of the first of these APIs that the source has. One with none of its own has those of the APIs that it calls."""
    keys = {name: key for key, name in side.package.public.items()}
    found = [keys[name] for name in names if name in keys][:1]
    for key in found:
        found += [] if operators_of(key, side) else [it for it in side.package.apis_used(key) if it not in found]
    return sorted({name for key in found for name in operators_of(key, side)}) if found else None


def _main_code(api: Key, package: Package) -> list[Definition]:
    """If its own file calls an operator, helpers from elsewhere only prepare the arguments."""
    code = [it for key in package.own_code(api) if (it := package.definition(key))]
    near = [it for it in code if it.file == code[0].file]
    return near if any(it.operators for it in near) else code


def _has_pir_branch(api: Key, package: Package, callers: frozenset[Key]) -> bool | None:
    """One with no operator of its own has it if the APIs that it calls do."""
    code = _main_code(api, package)
    if any(it.leaves_out_pir for it in code):
        return False
    if not code or any(it.operators and it.asks_for_pir for it in code):
        return True
    if any(it.operators for it in code):
        return any(it.asks_for_pir for it in code) or None
    if any(it.legacy_operators for it in code):
        return any(it.asks_for_pir for it in code)
    used = [it for it in package.apis_used(api) if it not in callers] if len(callers) < 3 else []
    answers = {_has_pir_branch(it, package, callers | {api}) for it in used}
    return True if answers == {True} else None


def _operator(name: str, tree: Tree) -> OperatorState:
    entry = tree.entry(name)
    kernels = dict.fromkeys([*(entry.kernel_names if entry else ()), tree.kernel_of(name)])
    own = [it for kernel in kernels for it in tree.kernels.get(kernel, ())]
    gradient = (entry and entry.backward) or f"{name}_grad"
    main, backward = main_registration(own, None), tree.kernels.get(tree.kernel_of(gradient), [])
    return OperatorState(
        main.kind if main else "none",
        devices(own),
        Place(main.file, main.line) if main else None,
        tree.pir.get(name),
        tree.pir.get(gradient) if entry is None or entry.backward else None,
        list(devices(backward)),
    )


def abilities(state: ApiState | None) -> list[str]:
    """In words, so that what only one side has is what was gained or removed."""
    found = ["the API", *["a PIR branch"] * bool(state.pir_branch)] if state else []
    for name, it in state.operators.items() if state else ():
        found += [f"a phi kernel for {name}"] * (it.kernel == "phi") + [f"{name} in PIR"] * bool(it.pir)
        found += [f"a PIR backward for {name}"] * bool(it.backward)
        found += [f"{name} on {device} in {dtype}" for device, dtypes in it.devices.items() for dtype in dtypes]
        found += [f"a gradient kernel for {name} on {device}" for device in it.backward_devices]
    return found


def blockers(state: ApiState) -> Iterator[str]:
    if state.pir_branch is False:
        yield "its Python function has no PIR branch"
    for name, it in state.operators.items():
        if it.kernel == "fluid":
            yield f"{name} has only a fluid kernel"
        if it.pir is None:
            yield f"PIR has no operator {name}"
        elif it.backward_devices and it.backward is None:
            yield f"{name} has a gradient kernel, and PIR has no backward for it"


def unknowns(state: ApiState, tree: Tree) -> Iterator[str]:
    if state.pir_branch is None:
        yield "whether it runs under PIR, since its own code does not say"
    for name, it in state.operators.items():
        yield from (f"what {place.file}:{place.line} registers for {name}" for place in tree.unread_of(name))
        if it.kernel == "none":
            yield f"which kernel {name} runs, since none has its name"
