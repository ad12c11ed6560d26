import pytest

from pirmatrix import Op
from pirmatrix._cases.case_files import CaseTable, read_cases
from pirmatrix._data.errors import UsageError

OP = Op("op", lambda rng, rows=1, axis=0: {}, lambda paddle: None)
CLEAN = 'dtypes = ["float32"]\n\n[cases.tall]\nrows = 9\n'


def read(tmp_path, content):
    path = tmp_path / "op.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_cases(path, OP)


@pytest.mark.parametrize(
    "content",
    [CLEAN, "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), f"\n\n{CLEAN}\n\n", CLEAN.replace("float32", "Float32")],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == (CaseTable("tall", {"rows": 9}, ("float32",)),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("rows", "row"), r"op.toml:4: .* no parameter 'row'. Did you mean rows\?"),
        (CLEAN.replace("float32", "flaot32"), r"op.toml:1: unknown dtype 'flaot32'. Did you mean float32\?"),
        (CLEAN.replace("cases.", "case."), "op.toml:3: unknown key 'case'"),
        (CLEAN + "axis = \n", "op.toml:5: not valid TOML"),
        (CLEAN + "[cases.tall]\n", "op.toml:5: not valid TOML"),
        ("schema = 3\n" + CLEAN, "op.toml:1: schema 3 is unknown"),
        (CLEAN + "grad = true\n", "op.toml:5: grad must be a list"),
        (CLEAN.encode("utf-16"), "op.toml:1: not UTF-8"),
        ("", "op.toml:1: expected one"),
        (CLEAN + "axis = " + "[" * 20 + "]" * 20, "op.toml:5: axis is nested deeper"),
        pytest.param(CLEAN + "axis = " + "[" * 100_000, "nested deeper", id="very deep"),
        pytest.param("#" * 2**21, "larger than the limit of 1 MiB", id="very large"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_the_cause(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(("schema", "parameters", "grad"), [(1, {"grad": ["x"]}, None), (2, {}, ("x",))])
def test_grad_stays_a_parameter_of_inputs_in_format_1(tmp_path, schema, parameters, grad):
    path = tmp_path / "op.toml"
    path.write_text(f'schema = {schema}\n[cases.one]\ngrad = ["x"]\n')
    (case,) = read_cases(path, Op("op", lambda rng, **options: {}, lambda paddle: None))
    assert (case.parameters, case.grad) == (parameters, grad)
