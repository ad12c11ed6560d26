"""`pirmatrix kernels --source`."""

import json

import pytest

from support import pirmatrix, refusal, write

KERNELS = {
    "phi/kernels/cpu/rotate_kernel.cc": "PD_REGISTER_KERNEL(rotate, CPU, ALL_LAYOUT, K, float) {}",
    "phi/kernels/legacy/gpu/rotate_kernel.cu": """\
        #ifndef PADDLE_WITH_HIP
        PD_REGISTER_KERNEL(rotate, GPU, ALL_LAYOUT, K, phi::float16) {}
        PD_REGISTER_KERNEL(rotate_grad, GPU, ALL_LAYOUT, K, phi::float16) {}
        #endif
    """,
    "fluid/operators/layer_op.cu": """\
        REGISTER_OPERATOR(layer, ops::LayerOp);
        PD_REGISTER_STRUCT_KERNEL(layer, GPU, ALL_LAYOUT, K, float) {}
    """,
    "phi/kernels/xpu/layer_kernel.cc": "PD_REGISTER_KERNEL(layer, XPU, ALL_LAYOUT, K, float) {}",
}
ENTRY = "- op : {}\n  infer_meta : {{func : F}}\n"


def listing(root, *arguments, **options):
    process = pirmatrix("kernels", "--source", root, "--json", *arguments, **options)
    assert process.returncode == 0, process.stderr
    return {row["name"]: row for row in json.loads(process.stdout)}


@pytest.mark.parametrize(
    ("folder", "pir_only", "legacy_only"),
    [
        ("phi/api/yaml", "fluid/pir/dialect/operator/ir/ops.yaml", "phi/api/yaml/static_ops.yaml"),
        ("phi/ops/yaml", "phi/ops/yaml/inconsistent/static_ops.yaml", "phi/ops/yaml/legacy/static_ops.yaml"),
    ],
)
def test_both_layouts_are_read_without_paddle(checkout, tmp_path, folder, pir_only, legacy_only):
    files = {
        f"{folder}/op_compat.yaml": "- op : rotate (rotate_v2)\n",
        pir_only: ENTRY.format("new") + ENTRY.format("unbound"),
        legacy_only: ENTRY.format("old"),
        "fluid/pir/dialect/op_generator/ops_api_gen.py": "NO_NEED_GEN_STATIC_ONLY_APIS = ['unbound']",
        "fluid/pir/dialect/operator/ir/manual_op.h": '\nstatic const char *name() { return "pd_op.layer"; }',
    }
    write(tmp_path / "broken/paddle/__init__.py", "raise ImportError")
    rows = listing(checkout(KERNELS | files, ops=f"{folder}/ops.yaml"), env={"PYTHONPATH": str(tmp_path / "broken")})
    assert {name: (row["kernel"], row["pir"], row["status"]) for name, row in rows.items()} == {
        "rotate": ("phi", "api", "registered"),
        "layer": ("fluid", "op", "fluid-kernel"),
        "new": ("none", "api", "no-kernel"),
        "old": ("none", "none", "no-pir-op"),
    }
    expected = {
        "legacy_names": ["rotate_v2"],
        "devices": {"cpu": ["float32"], "gpu": ["float16"]},
        "backward": ["gpu"],
        "file": "paddle/phi/kernels/legacy/gpu/rotate_kernel.cu",
        "line": 2,
        "conditions": ["!defined(PADDLE_WITH_HIP)"],
        "pir_definition": {"file": f"paddle/{folder}/ops.yaml", "line": 2},
    }
    assert {key: rows["rotate"][key] for key in expected} == expected
    assert (rows["new"]["file"], rows["new"]["line"]) == (f"paddle/{pir_only}", 1)


def test_the_device_chooses_the_rows_and_the_registration(checkout):
    root = checkout(KERNELS)
    assert {name: row["file"] for name, row in listing(root, "--device", "cpu").items()} == {
        "rotate": "paddle/phi/kernels/cpu/rotate_kernel.cc"
    }
    assert listing(root, "--device", "xpu")["layer"]["kernel"] == "phi"


def test_a_name_shows_each_registration_and_the_signature(checkout):
    root = checkout(KERNELS)
    text = pirmatrix("kernels", "--source", root, "rotate").stdout
    assert "paddle/phi/kernels/legacy/gpu/rotate_kernel.cu:3  if !defined(PADDLE_WITH_HIP)" in text
    assert "and returns: out, parts (a list)" in text
    (signature,) = listing(root, "rotate")["rotate"]["signatures"]
    assert signature["parameters"] == {"x": "Tensor", "tables": "optional Tensor[]", "base": "Scalar(double)"}
    assert "signatures" not in listing(root, "rot*")["rotate"]


def test_a_broken_entry_is_named_and_hides_no_other(checkout):
    entries = ENTRY.format("before") + "- op : edited\n  args : [a\n" + ENTRY.format("after")
    process = pirmatrix("kernels", "--source", checkout({"phi/ops/yaml/fused_ops.yaml": entries}), "--json")
    assert [row["name"] for row in json.loads(process.stdout)] == ["after", "before", "rotate"]
    assert "could not read paddle/phi/ops/yaml/fused_ops.yaml:3" in process.stderr


@pytest.mark.parametrize("command", ["kernels", "run"])
def test_a_wrong_folder_is_one_message(tmp_path, command):
    write(tmp_path / "headers/paddle/phi/kernels/add.h", "#pragma once")
    for folder, said in {
        "missing": "No such file",
        "headers/paddle/phi/kernels/add.h": "Not a directory",
        "headers/paddle": "is not Paddle's source: it has no folder paddle/phi",
        "headers": "is not Paddle's source: it registers no kernel",
    }.items():
        (line,) = refusal(pirmatrix(command, "--source", folder, cwd=tmp_path)).splitlines()
        assert said in line
