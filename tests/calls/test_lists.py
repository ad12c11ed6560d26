"""Reading call lists: the format, what is refused, and that nothing is evaluated."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pirmatrix._cases.call_syntax import BadCall, DtypeSpec, StatedTensor, TensorSpec, parse
from pirmatrix._cases.calls.caller import case_of_line
from pirmatrix._cases.calls.lists import MAX_LINE, jobs_in
from pirmatrix._cases.calls.policy import admit

ABS = 'paddle.abs(Tensor([2, 3],"float32"), )'


def read(folder, data):
    path = folder / "calls.txt"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    refused = []
    return list(jobs_in([str(path)], refused.append)), refused


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('Tensor([2, 3],"float32")', TensorSpec((2, 3), "float32")),
        ('Tensor(paddle.Size([]),"int64")', TensorSpec((), "int64")),
        ("list[1,-2,]", [1, -2]),
        ("tuple(1,)", (1,)),
        ("tuple(slice(0,2,None),Ellipsis,None,)", (slice(0, 2), ..., None)),
        ("Dtype(float16)", DtypeSpec("float16")),
        ("VarType(float16)", DtypeSpec("float16")),
        ("type(numpy.float32)", DtypeSpec("float32", is_numpy=True)),
        ("complex(1,-2.5)", 1 - 2.5j),
        ("(1+2j)", 1 + 2j),
        ("1e-3 - 2.5j", 1e-3 - 2.5j),
        ("-1j", -1j),
        ("type(int)", int),
        ("type(float)", float),
        ("Dtype(float8_e5m2)", DtypeSpec("float8_e5m2")),
        ('Tensor([2, 1],"int8", values=list[list[1,],list[-2.0,],])', StatedTensor((2, 1), "int8", (1, -2))),
        ('Tensor([2],"complex64", values=[1+2j, -inf])', StatedTensor((2,), "complex64", (1 + 2j, -math.inf))),
        ('Tensor([],"bool", values=True)', StatedTensor((), "bool", (True,))),
        ("-math.inf", -math.inf),
        ("1e-05", 1e-5),
        ('"a, b)"', "a, b)"),
    ],
)
def test_values(text, value):
    call = parse(f"paddle.f({text}, key={text}, )")
    assert (call.positional, call.keywords) == ((value,), {"key": value})


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ('paddle.abs(__import__("os").system("true"), )', "not part of the format"),
        ("paddle.abs(1 + 1, )", "expected ',' or ')'"),
        (f"{ABS}; {ABS}", "the end of the line"),
        (ABS[:-3], "the line ends"),
        ('os.remove("x", )', "not among the public tensor APIs"),
        ('paddle.os.remove("x", )', "not among the public tensor APIs"),
        ('paddle.save(Tensor([1],"float32"), "x", )', "not among the public tensor APIs"),
        ('paddle.vision.ops.read_file("x", )', "not among the public tensor APIs"),
        ('paddle.hub.list("x", )', "not among the public tensor APIs"),
        ("paddle.distributed.spawn(None, )", "not among the public tensor APIs"),
        ('paddle._C_ops.abs(Tensor([1],"float32"), )', "not among the public tensor APIs"),
        ('paddle.Tensor.__class__(Tensor([1],"float32"), )', "not among the public tensor APIs"),
        ('paddle.set_default_dtype("float64", )', "not among the public tensor APIs"),
        ('paddle.Tensor.split("a b", )', "must be a tensor"),
        ('paddle.abs(Tensor([2],"flaot32"), )', "float32"),
        ('paddle.abs(Tensor([3],"float32", values=list[1,2,]), )', "takes 3 values, not 2"),
        ('paddle.abs(Tensor([2, 1],"float32", values=[[1,2]]), )', "nested in the shape [2, 1]"),
        *(
            (f'paddle.abs(Tensor([],"{dtype}", values={value}), )', f"{dtype} cannot hold the value")
            for dtype, values in {
                "int64": ("1.5", "nan", "inf", 2**63),
                "uint8": (-1,),
                "bool": (2,),
                "float16": (1e6, 1e-12, "1j", "None", '"1"'),
                "float8_e4m3fn": ("inf", 1000),
            }.items()
            for value in values
        ),
        ('paddle.sparse.abs(Tensor([1],"float32", values=[1]), )', "a sparse tensor"),
        ('[Pass] paddle.save(Tensor([1],"float32"), "x", )', "not among the public tensor APIs"),
        ('paddle.abs(Tensor([-2],"float32"), )', "whole numbers"),
        ('paddle.abs(Tensor([100000, 100000],"float32"), )', "more elements than the limit"),
        ("paddle.zeros(list[100000,100000,], )", "more elements than the limit"),
        ("paddle.arange(0, 1e12, )", "more elements than the limit"),
        (f"paddle.abs({'list[' * 5000}{']' * 5000}, )", "nested deeper than the limit"),
        (f"paddle.abs({'1,' * MAX_LINE})", "longer than the limit"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_line_is_refused_by_number_and_the_rest_is_kept(tmp_path, line, why):
    jobs, (refusal,) = read(tmp_path, f"{ABS}\n\n{line}\n{ABS}\n")
    assert [job.op for job in jobs] == ["paddle.abs"] * 2
    assert refusal.line == 3
    assert why in refusal.why


def test_a_tensor_api_is_not_refused_for_a_word_in_its_name():
    admit(parse("paddle.incubate.nn.functional.variable_length_memory_efficient_attention()"))
    with pytest.raises(BadCall):
        admit(parse('paddle.Tensor.pin_memory(Tensor([1],"float32"))'))


def test_a_file_as_users_save_it_gives_the_same_jobs(tmp_path):
    clean, _ = read(tmp_path, f"{ABS}\n{ABS}\n")
    saved, refused = read(tmp_path, f"\ufeff{ABS}  \r\n\r\n# again\r\n\t{ABS}")
    assert (saved, refused) == (clean, [])
    assert len({job.id for job in clean}) == 2


def test_a_case_keeps_its_name_when_the_file_is_edited(tmp_path):
    (alone,), _ = read(tmp_path, ABS)
    (_, moved), _ = read(tmp_path, f"paddle.ones(list[2,])\n{ABS.replace(' ', '')}")
    assert moved.id == alone.id


def test_names_that_baselines_hold_stay(tmp_path):
    jobs, _ = read(tmp_path, f"{ABS}\npaddle.full(list[2,], -1j, dtype=type(bool), name=Dtype(float16), )")
    assert [job.case for job in jobs] == ["c1898dd273", "59d44a4e17"]


@pytest.mark.parametrize(
    "prefix",
    [
        "[Pass] ",
        "[paddle error] ",
        "[accuracy error] backward  ",
        "2025-03-19 10:01:02.123456 test begin: ",
        "2025-06-05 10:01:02.123456 GPU 0 4242 [paddle 3.1.0] test begin: ",
    ],
)
def test_a_line_from_a_log_is_the_bare_call_and_runs_once(tmp_path, prefix):
    assert read(tmp_path, f"{prefix}{ABS} \n[Pass] {ABS}") == read(tmp_path, ABS)


def test_stated_values_are_the_inputs():
    case = case_of_line('paddle.add(Tensor([2, 1],"bfloat16", values=list[2,nan,]), Tensor([1],"bfloat16"), )', "")
    assert str(case.arrays["arg0"].astype(float).tolist()) == "[[2.0], [nan]]"
    assert (case.arrays["arg0"].dtype.name, case.form.is_ordinary) == ("bfloat16", False)
    assert case_of_line(ABS, "").form.is_ordinary


PIECES = [
    "paddle.abs",
    "Tensor",
    "list",
    "tuple",
    "slice",
    "Dtype",
    '"float32"',
    "x",
    "-1",
    "2.5",
    "2j",
    "+",
    "values",
    "None",
    *"()[],=\"'",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_text_is_a_call_or_a_refusal(pieces):
    try:
        call = parse("paddle.abs(" + "".join(pieces))
        admit(call)
    except BadCall as why:
        assert str(why)
    else:
        assert call.api == "paddle.abs"
