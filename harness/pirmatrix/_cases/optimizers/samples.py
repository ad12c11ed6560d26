"""The catalogue's rows for `paddle.optimizer`."""

import functools

from ..._data.plan import Job
from ..call_syntax import OPTIMIZERS
from .lines import OptimizerLine

_BETAS = "beta1=0.7, beta2=0.9, epsilon=1e-3"
_OWN = {
    "SGD": {
        "clip_by_value": 'grad_clip=("ClipGradByValue", 0.08, -0.01)',
        "clip_by_norm": 'grad_clip=("ClipGradByNorm", 0.1)',
        "l1_decay": 'weight_decay=("L1Decay", 0.05)',
        "minimize": "minimize=True",
        "minimize_groups": 'minimize=True, parameters="groups"',
    },
    "Momentum": {"nesterov": "momentum=0.7, use_nesterov=True", "multi_tensor": "use_multi_tensor=True"},
    "Adam": {"betas": _BETAS, "amsgrad": "beta2=0.5, amsgrad=True", "multi_tensor": "use_multi_tensor=True"},
    "AdamW": {"betas": _BETAS, "amsgrad": "beta2=0.5, amsgrad=True"},
    "Adamax": {"betas": _BETAS},
    "Adagrad": {"options": "epsilon=1e-2, initial_accumulator_value=0.05"},
    "Adadelta": {"options": "epsilon=1e-3, rho=0.7"},
    "RMSProp": {"options": "rho=0.7, epsilon=1e-3, momentum=0.5", "centered": "centered=True"},
    "Lamb": {"betas": f"{_BETAS}, lamb_weight_decay=0.2", "adapts": "lamb_weight_decay=0.0, always_adapt=True"},
    "NAdam": {"betas": f"{_BETAS}, momentum_decay=0.5"},
    "RAdam": {"betas": _BETAS},
    "Rprop": {"options": "learning_rate_range=(0.02, 0.3), etas=(0.3, 1.5)"},
    "ASGD": {"batches": "batch_num=3"},
}
_SHARED = {
    "default": "",
    "decay_and_clip": 'weight_decay=0.2, grad_clip=("ClipGradByGlobalNorm", 0.3)',
    "groups": 'parameters="groups"',
    "schedule": 'learning_rate=("StepDecay", 0.1, 3, 0.5)',
}
# Lamb has a decay of its own, and Rprop has none and chooses its own rates.
_NOT_SHARED = {"Lamb": ("decay_and_clip",), "Rprop": ("decay_and_clip", "groups", "schedule")}


@functools.cache
def optimizer_jobs() -> dict[str, list[Job]]:
    """By row."""
    jobs: dict[str, list[Job]] = {}
    for name, own in _OWN.items():
        row, shared = f"{OPTIMIZERS}.{name}", {k: it for k, it in _SHARED.items() if k not in _NOT_SHARED.get(name, ())}
        for case, text in (shared | own).items():
            options = ", ".join(filter(None, ["" if "learning_rate=" in text else "learning_rate=0.1", text]))
            jobs.setdefault(row, []).append(Job(row, case, "float32", OptimizerLine(f"{row}({options})")))
    return jobs
