"""Every cause: what it means, and what a contributor can do about it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Cause:
    meaning: str
    next_step: str
    blocks: bool = False  # whether, in a PIR cell, it makes the op `blocked`


CAUSES = {
    "no-kernel": Cause(
        "This build has no kernel for this device and dtype",
        "Run on a build and device that have the kernel, or register one with PD_REGISTER_KERNEL.",
        blocks=True,
    ),
    "cpu-fallback": Cause(
        "Paddle uses a CPU kernel in place of one on the device",
        "Register the kernel for the device and dtype.",
        blocks=True,
    ),
    "fluid-kernel": Cause(
        "PIR cannot run the call, and its only kernel is an old-style one",
        "Rewrite the kernel as a phi function under paddle/phi/kernels, with an InferMeta.",
        blocks=True,
    ),
    "no-pir-op": Cause(
        "PIR has no such operator",
        "Define the op in paddle/phi/ops/yaml, and map its legacy name in op_compat.yaml.",
        blocks=True,
    ),
    "no-pir-api": Cause(
        "The Python function has no PIR branch",
        "Make the function call _C_ops under in_dynamic_or_pir_mode(), and accept a pir.Value.",
        blocks=True,
    ),
    "no-pir-grad": Cause(
        "PIR has no backward for the operator",
        "Give the op a backward in the op YAML, so that its VJP is generated.",
        blocks=True,
    ),
    "unimplemented": Cause(
        "A kernel is registered, and refuses the call as unimplemented",
        "Run on another device, or implement the option in this device's kernel.",
        blocks=True,
    ),
    "dtype-rejected": Cause(
        "The Python function refuses this dtype",
        "If the kernel has the dtype, add it to the function's dtype check.",
        blocks=True,
    ),
    "cpu-instruction": Cause(
        "The kernel needs AVX-512, which this processor lacks",
        "Run on a processor with AVX-512.",
        blocks=True,
    ),
    "dynamic-only": Cause("The API is for dynamic mode only, by design", "Nothing, for PIR.", blocks=True),
    "rejected": Cause(
        "No mode accepts the listed call with the inputs made for it",
        "Check the call, or write an op whose inputs() suits it.",
    ),
    "random": Cause(
        "An output depends on the seed and the modes drew differently, so its values were not compared",
        "Write a random op, whose reference checks each draw.",
    ),
    "uninitialised": Cause("The API leaves its result unset, so its values were not compared", "Nothing."),
    "forward-only": Cause(
        "A sparse call's gradients are not tried, as PIR cannot differentiate the making of its operands",
        "Write an op that differentiates it.",
    ),
    "not-a-tensor-api": Cause("In this build the listed name is no tensor function", "Remove the line."),
    "too-large": Cause("The listed call's result is past the limit of size", "Use smaller tensors."),
    "no-legacy-op": Cause("This build has no such legacy operator", "Nothing, for PIR."),
    "legacy-retired": Cause("This release has retired the function's legacy support", "Nothing, for PIR."),
    "no-api": Cause("This release has no such API", "Use a later release."),
    "no-option": Cause("This release's API lacks an option that the case uses", "Use a later release."),
    "decomposed": Cause(
        "Paddle ran other operators in place of the fused one",
        "Run on a device for which Paddle picks the fused kernel.",
    ),
    "partial-backward": Cause(
        "The backward raises only when an input is frozen or an output is unused",
        "Make the gradient operator accept absent gradients.",
    ),
    "op-bug": Cause("The op's own inputs(), call() or reference() is broken", "Mend the op's file."),
    "wrong-executor": Cause(
        "The call did not run in the mode that the cell names", "Keep call() from switching modes."
    ),
    "nothing-to-compare": Cause("There is no reference, and no other mode gave a result", "Give the op a reference."),
    "flaky": Cause(
        "The fault did not repeat in a fresh process",
        "Look for uninitialised memory or a race, here or in the op that ran before.",
    ),
    "dry-run": Cause("The programs were built and inspected, and no kernel ran", "Run on the device."),
    "untranslatable": Cause(
        "The legacy program does not translate to PIR, so the two graphs were not compared",
        "Map the legacy operator in op_compat.yaml, or give it a transcriber in op_translator.cc.",
    ),
    "interrupted": Cause("The run ended before this cell", "Run again."),
    "missing-shard": Cause("Some of the op's cells are in other shards", "Give `report` or `gate` every shard."),
    "pir-not-run": Cause("PIR was not among the modes", "Add pir to --modes."),
}


# What a pass with one of these did not check.
UNCHECKED = {
    "decomposed": "other operators now run in place of the fused one",
    "forward-only": "its gradients are no longer checked",
    "random": "its values are no longer compared",
    "uninitialised": "its values are no longer compared",
}


def blocks_pir(cause: str) -> bool:
    return cause in CAUSES and CAUSES[cause].blocks
