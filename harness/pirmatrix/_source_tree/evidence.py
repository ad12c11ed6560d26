"""Adding to a run's results what the source has of each kernel that the build lacks. No status changes."""

from collections import defaultdict

from msgspec.structs import replace

from .._data.results import Kernel, Results
from .._data.source import ALL_DTYPES, Answer, SourceKernel
from .tree import Tree, devices, main_registration


def with_source(results: Results, tree: Tree) -> Results:
    found: dict[str, dict[tuple[str, str], SourceKernel]] = defaultdict(dict)
    for cell in results.cells:
        for kernel, dtype in cell.missing_kernels(results.device):
            if (kernel.name, dtype) not in found[cell.op]:
                it = _look_up(tree, kernel, dtype, results.device)
                # Of a cell's further stand-ins, all that is known is that the build has no CPU kernel.
                if kernel is not cell.kernel and results.build.accelerator != "cpu":
                    it = replace(it, left_out=False)
                found[cell.op][kernel.name, dtype] = it
    ops = [replace(op, source=list(found[op.name].values())) for op in results.ops]
    return replace(results, source=tree.source, ops=ops)


def _look_up(tree: Tree, built: Kernel, dtype: str, device: str) -> SourceKernel:
    name = tree.kernel_of(built.name)
    every = tree.kernels.get(name, [])
    fitting = [it for it in every if not dtype or not {dtype, ALL_DTYPES}.isdisjoint(it.dtypes)]
    device = device if device in ("cpu", "gpu", "xpu", "ipu") else "custom"
    migrated = [it for it in fitting if it.kind == "phi" and it.device in (device, "gpu")]
    main = main_registration(migrated or fitting or every, device)
    unread = tree.unread_of(name)
    answer: Answer = "none" if main is None else main.kind if fitting else "other-dtypes"
    if unread and answer != "phi":
        answer = "unread"  # what could not be read may be the phi kernel
    in_build = built.devices.get(main.device, []) if main else []
    return SourceKernel(
        built.name,
        answer,
        dtype,
        registration=main,
        left_out=answer == "phi" and (dtype not in in_build if dtype else not in_build),
        devices=devices(every),
        backward=list(devices(tree.kernels.get(f"{name}_grad", []))),
        pir=tree.pir.get(built.name) or tree.pir.get(name),
        unread=unread,
    )
