"""Every cause: what it means, and what a contributor can do about it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cause:
    meaning: str
    next_step: str
    blocks: bool = False  # whether, in a PIR cell, it makes the op `blocked`
    unchecked: str = ""  # if a pass with this cause does not count as checked: what the gate says when one gains it
    # Such a pass keeps its op from being `migrated`, whatever the other cases show. Unless:
    is_complete: bool = False  # all that the case has was checked, and it only proves too little by itself
    comes_at_edges: bool = False  # the case is a derived case, whose inputs were chosen to lead to this
    is_by_design: bool = False  # this mode is not meant to take the call, whatever another build did


MEMORY_DAMAGE = "memory-damage"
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
    "load-refused": Cause(
        "This loader does not take the saved model's format",
        "Use a loader that takes it, or save the model again with this release.",
        blocks=True,
        is_by_design=True,
    ),
    "unsuited-mode": Cause("This mode cannot express the case", "Nothing.", is_by_design=True),
    "control-flow": Cause(
        "The code needs a tensor's values or has a PyLayer, so only to_static can make its graph",
        "Run it in to_static mode.",
        is_by_design=True,
    ),
    "conversion-refused": Cause(
        "Under PIR, to_static refuses on purpose to convert this code",
        "Write it as the finding says.",
        blocks=True,
    ),
    "flat-output": Cause(
        "The model's outputs are empty, all but constant, or the same for other inputs, so they say little",
        "Give inputs on which its outputs vary. For a saved model, use --inputs.",
        unchecked="its outputs are now all but constant",
        comes_at_edges=True,
    ),
    "not-decomposed": Cause(
        "No operator of the call has a decomposition, so this is the same as PIR mode",
        "Nothing.",
        unchecked="nothing is decomposed any more",
        is_complete=True,
    ),
    "out-of-memory": Cause(
        "The card ran out of memory, also with no other case of pirmatrix's on it",
        "Free the card, or use a smaller case.",
    ),
    "unsupported-card": Cause(
        "This build has no machine code for this card",
        "Install a wheel that was built for the card's compute capability.",
    ),
    "rejected": Cause(
        "No mode accepts the call with these inputs, and no judge says that it is valid",
        "Check the call, or write an op with inputs that suit it and a reference.",
    ),
    "random": Cause(
        "An output depends on the seed and the modes may draw differently, so its values were not compared",
        "Write a random op, whose reference checks each draw.",
        unchecked="its values are no longer compared",
    ),
    "uninitialised": Cause(
        "The API leaves its result unset, so its values were not compared",
        "Nothing.",
        unchecked="its values are no longer compared",
        comes_at_edges=True,
    ),
    "self-compared": Cause(
        "There is no reference, so this mode judges the others and nothing judges it",
        "Give the op a reference.",
        unchecked="it is now compared with itself",
    ),
    "no-elements": Cause(
        "The result has no elements, so only its form was compared",
        "Add a case whose result is not empty.",
        unchecked="its result is now empty",
        is_complete=True,
    ),
    "only-nan": Cause(
        "An expected output or gradient is NaN in every element",
        "Use inputs from the function's domain.",
        unchecked="only NaN is now compared",
        comes_at_edges=True,
    ),
    "ill-conditioned": Cause(
        "The values pass only because rounding the inputs moves them as much",
        "Use a finer dtype, or inputs to which the result is less sensitive.",
        unchecked="it now passes only with slack for rounding",
        comes_at_edges=True,
    ),
    "unjudged-gradient": Cause(
        "No judge had a value for a gradient that this mode gives",
        "Give the op a reference.",
        unchecked="a gradient is no longer compared",
    ),
    "not-compared": Cause(
        "The recording holds results of this cell, and they were not compared",
        "Run the case as it was recorded, or record it again.",
        unchecked="it was not compared with the recording",
    ),
    "opaque-result": Cause(
        "The result holds an object that pirmatrix cannot compare",
        "Return tensors, arrays, numbers or strings, in lists, tuples or dicts.",
        unchecked="a part of its result is no longer compared",
    ),
    "forward-only": Cause(
        "The gradients of a call with float8 tensors are not tried",
        "Write an op that differentiates it.",
        unchecked="its gradients are no longer checked",
    ),
    "no-second-derivative": Cause(
        "An operator's gradient has no gradient of its own",
        "Give the gradient op a backward in the op YAML, or a composite rule.",
        unchecked="its second derivative is gone",
        comes_at_edges=True,
    ),
    "not-a-tensor-api": Cause("In this build the listed name is no tensor function", "Remove the line."),
    "too-large": Cause("The listed call's result is past the limit of size", "Use smaller tensors."),
    "no-legacy-op": Cause("This build has no such legacy operator", "Nothing, for PIR.", is_by_design=True),
    "legacy-retired": Cause(
        "This release has retired the function's legacy support", "Nothing, for PIR.", is_by_design=True
    ),
    "no-api": Cause("This release has no such API", "Use a later release."),
    "no-option": Cause("This release's API lacks an option that the case uses", "Use a later release."),
    "decomposed": Cause(
        "Paddle ran other operators in place of the fused one",
        "Run on a device for which Paddle picks the fused kernel.",
        unchecked="other operators now run in place of the fused one",
        is_complete=True,
    ),
    "partial-backward": Cause(
        "The backward raises only when an input is frozen or an output is unused",
        "Make the gradient operator accept absent gradients.",
    ),
    "op-bug": Cause("The op's own code raises, or a name in the call is misspelt", "Correct the op or the line."),
    "internal-error": Cause("pirmatrix failed while it judged the cell", "Report it, with the finding's detail."),
    "wrong-executor": Cause(
        "The call did not run in the mode that the cell names", "Keep call() from switching modes."
    ),
    "nothing-to-compare": Cause("There is no reference, and no other mode gave a result", "Give the op a reference."),
    "flaky": Cause(
        "The fault did not repeat in another process",
        "Look for uninitialised memory or a race, here or in the op that ran before.",
    ),
    MEMORY_DAMAGE: Cause(
        "Paddle broke the heap or used memory that is not its own, so the result can change from run to run",
        "Run the script under valgrind or AddressSanitizer.",
    ),
    "dry-run": Cause("The programs were built and inspected, and no kernel ran", "Run on the device."),
    "untranslatable": Cause(
        "The legacy program does not translate to PIR, so the two graphs were not compared",
        "Map the legacy operator in op_compat.yaml, or give it a transcriber in op_translator.cc.",
    ),
    "interrupted": Cause("The run ended before this cell", "Run again."),
    "missing-shard": Cause("Some of the op's cells are in other shards", "Give `report` or `gate` every shard."),
    "other-form": Cause(
        "Its own cases pass, but its function is not migrated, or another form of it is wrong",
        "See the rows of the function, its method, its operators and its in-place form.",
    ),
    "mode-left-out": Cause("A mode that counts toward a model's status was not run", "Leave out --modes."),
    "pir-not-run": Cause("PIR was not among the modes", "Add pir to --modes."),
}


def is_by_design(cause: str) -> bool:
    return cause in CAUSES and CAUSES[cause].is_by_design


def blocks_pir(cause: str) -> bool:
    return cause in CAUSES and CAUSES[cause].blocks
