"""Runs the built-in cases in PyTorch, and judges them by pirmatrix's tolerances. reports/ has the figures."""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch

from pirmatrix._cases.cases import make_case
from pirmatrix._cases.op_cases import OpCase
from pirmatrix._cases.op_files import FoundOp, find_ops
from pirmatrix._data import dtypes
from pirmatrix._data.plan import Job
from pirmatrix._judging.tolerance import Deviation, deviation

from .counterparts import COUNTERPARTS, INEXPRESSIBLE
from .counterparts.running import Run, run

DTYPES = ("bfloat16", "float16", "float32")


@dataclass(frozen=True)
class Comparison:
    """One output or gradient, with one seed."""

    name: str
    ratio: float  # the largest error over its tolerance, before any slack
    verdict: str  # "passes", "needs slack" or "fails"


def compare(job: Job, done: Run) -> Iterator[Comparison]:
    def look(second_look: bool) -> dict[str, Deviation]:
        return {
            str(subject): deviation(done.arrays[subject], target, dtypes.coarsest([done.case.precision, target.dtype]))
            for subject, target in done.targets(second_look).items()
        }

    first = look(second_look=False)
    last = look(second_look=True) if any(it.wrong for it in first.values()) else first
    for subject, found in last.items():
        verdict = "fails" if found.wrong else "needs slack" if found.needs_slack else "passes"
        # The second look may also take noise for zero, which is no slack.
        yield Comparison(f"{job.id} {subject}", (first[subject] if found.needs_slack else found).ratio, verdict)


def measure(ops: dict[str, FoundOp], dtype: str, device: str, seeds: int, every_case: bool) -> None:
    comparisons: list[Comparison] = []
    cases, left_out = 0, {}
    for name, found in ops.items():
        for table in (it for it in found.cases if every_case or dtype in it.dtypes):
            job = Job(name, table.name, dtype, OpCase(name, replace(table, dtypes=(dtype,))))
            if reason := INEXPRESSIBLE.get((name, table.name)):
                left_out[job.id] = reason
            elif name == "spherical_harmonics" and dtype != "float32":
                left_out[job.id] = "PyTorch has no FFT of these sizes in half precision"
            else:
                cases += 1
                for seed in range(seeds):
                    comparisons += compare(job, run(COUNTERPARTS[name], make_case(job, seed, {name: found.op}), device))
    print(f"\n{dtype}: {cases} cases, {len(comparisons):,} comparisons")
    report(comparisons)
    for name, reason in left_out.items():
        print(f"  left out: {name}: {reason}", flush=True)


def report(comparisons: list[Comparison]) -> None:
    for verdict in ("passes", "needs slack", "fails"):
        group = sorted((it for it in comparisons if it.verdict == verdict), key=lambda it: it.ratio)
        print(f"  {verdict}: {len(group):,}")
        counts, worst = Counter(it.name for it in group), {it.name: it.ratio for it in group}
        for name in sorted(worst, key=worst.__getitem__, reverse=True)[: 1 if verdict == "passes" else None]:
            print(f"    {worst[name]:8.3g} times the tolerance at worst, {counts[name]:3} seeds  {name}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.torch_accuracy", description=__doc__)
    parser.add_argument("--device", default="cpu", help="A PyTorch device, such as cuda. Default: cpu.")
    parser.add_argument("--seeds", type=int, default=20, help="Default: 20.")
    parser.add_argument("--dtype", action="append", choices=DTYPES, help="Repeatable. Default: all.")
    parser.add_argument("--only", action="append", choices=COUNTERPARTS, metavar="OP", help="Repeatable. Default: all.")
    parser.add_argument("--every-case", action="store_true", help="Also in the dtypes that a case does not list.")
    options = parser.parse_args()

    os.environ["NVIDIA_TF32_OVERRIDE"] = "0"  # as in a worker, and before CUDA starts
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    hardware = torch.cuda.get_device_name(options.device) if options.device.startswith("cuda") else options.device
    print(f"PyTorch {torch.__version__} on {hardware}, {options.seeds} seeds")
    ops = {name: found for name, found in find_ops().items() if name in (options.only or COUNTERPARTS)}
    for dtype in options.dtype or DTYPES:
        measure(ops, dtype, options.device, options.seeds, options.every_case)


if __name__ == "__main__":
    main()
