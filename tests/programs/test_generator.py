"""Generated programs before Paddle sees them."""

import os
import subprocess
import sys

import numpy as np
import pytest

from pirmatrix._cases.programs.draft import Draft
from pirmatrix._cases.programs.generated import GeneratedProgram
from pirmatrix._cases.programs.generator import generated
from support import pirmatrix, refusal

KEYS = [f"0 program.generated[{number}-float32]" for number in range(150)]


@pytest.fixture(scope="module")
def programs():
    return [generated(key) for key in KEYS]


def test_a_program_is_the_same_in_another_process_and_needs_no_paddle():
    code = (
        "import sys; from pirmatrix._cases.programs.generated import GeneratedProgram;"
        "print([GeneratedProgram().listing(key).lines for key in sys.argv[1:]], 'paddle' in sys.modules)"
    )
    other = subprocess.check_output([sys.executable, "-c", code, *KEYS[:30]], env=os.environ | {"PYTHONHASHSEED": "7"})
    assert other.decode().strip() == f"{[GeneratedProgram().listing(key).lines for key in KEYS[:30]]} False"


def test_programs_differ_by_number_and_by_seed(programs):
    assert len({graph for graph, _ in programs}) == len(KEYS)
    assert generated("1" + KEYS[0][1:])[0] != programs[0][0]


def test_every_value_is_small_and_finite(programs):
    for graph, values in programs:
        assert 3 <= len(graph.steps) <= 7
        assert all(np.abs(values[it]).max() <= 100 for step in graph.steps for it in step.results)


def test_they_have_what_passes_act_on(programs):
    def share(has):
        return np.mean(
            [bool(has(graph, [it for step in graph.steps for it in step.operands])) for graph, _ in programs]
        )

    assert share(lambda graph, read: len(graph.outputs) > 1) > 0.5
    assert share(lambda graph, read: len(set(read)) < len(read)) > 0.5
    assert share(lambda graph, read: set(graph.outputs) & set(read)) > 0.2
    assert share(lambda graph, read: any({*it.results}.isdisjoint([*read, *graph.outputs]) for it in graph.steps)) > 0.2
    assert {"reshape", "cast", "scale", "matmul", "softmax"} <= {it.name for graph, _ in programs for it in graph.steps}


def test_no_step_cuts_a_gradient_unless_differences_are_told(programs):
    names = {step.name for graph, _ in programs for step in graph.steps}
    assert names.isdisjoint({"to_tensor", "as_tensor", "asarray", "unique", "nextafter"})


def test_no_step_does_what_saving_undoes(programs):
    steps = [step for graph, _ in programs for step in graph.steps if "dropout" in step.name]
    assert all("training=False" in step.template for step in steps)


def test_a_smaller_program_is_smaller_and_defines_what_it_reads(programs):
    def size(graph):
        return len(graph.steps), sum(bool(step.name) for step in graph.steps), len(graph.outputs)

    for graph, values in programs:
        for _, small in graph.smaller(values):
            assert size(small) < size(graph)
            known = set(small.inputs)
            for step in small.steps:
                assert known.issuperset(step.operands)
                known.update(step.results)
            assert known.issuperset(small.outputs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--generate", "1000001"], "at most 1,000,000"), (["program.generated"], "Say how many with --generate")],
)
def test_a_wrong_request_is_refused(tmp_path, arguments, message):
    assert message in " ".join(refusal(pirmatrix("run", *arguments, cwd=tmp_path)).split())


def test_a_step_that_is_mostly_rounding_errors_is_not_taken():
    draft = Draft(np.random.default_rng(0))
    value = draft.new(np.float32([4, 4, 4]))
    for name, shift in ("cancels", [3.9999, 3.9999, 3]), ("is_exact", [4, 4, 4]), ("keeps_digits", [3, 3, 3.9999]):
        draft.add(name, "", [value], lambda it, shift=shift: it - shift)
    assert [step.name for step in draft.steps] == ["is_exact", "keeps_digits"]
