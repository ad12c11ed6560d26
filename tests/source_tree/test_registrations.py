"""Reading kernel registrations from C++ and CMake."""

import pytest

from pirmatrix._source_tree.tree import read_tree

FILE = "phi/kernels/gpu/a_kernel.cu"


@pytest.fixture
def read(checkout):
    return lambda text, others=None: read_tree(checkout({FILE: text} | (others or {})))


def found(tree, *fields):
    return [tuple(getattr(it, field) for field in fields) for every in tree.kernels.values() for it in every]


def test_a_registration_has_its_place_device_and_dtypes(read):
    tree = read("""\
        /* PD_REGISTER_KERNEL(in_comment, GPU, ALL_LAYOUT, K, float) {}
         */
        // PD_REGISTER_KERNEL(in_comment, GPU, ALL_LAYOUT, K, float) {}
        auto text = R"DOC(a " PD_REGISTER_KERNEL(in_text, GPU, ALL_LAYOUT, K, float)
        )DOC"; char quote = '"'; auto glob = "/*";
        using half = phi::dtype::float16;
        PD_REGISTER_KERNEL(
            rotate, GPUDNN, ALL_LAYOUT, phi::K,  // the usual ones
            float, half, phi::bfloat16, ::phi::dtype::complex<double>, int64_t, phi::float8_e4m3fn) {}
    """)
    dtypes = ["bfloat16", "complex128", "float16", "float32", "float8_e4m3fn", "int64"]
    assert found(tree, "kernel", "kind", "device", "dtypes", "file", "line", "conditions") == [
        ("rotate", "phi", "gpu", dtypes, f"paddle/{FILE}", 7, [])
    ]
    assert tree.source.unread == []


def test_each_branch_keeps_its_conditions(read):
    tree = read("""\
        #ifdef PADDLE_WITH_HIP
        PD_REGISTER_KERNEL(rotate, GPU, ALL_LAYOUT, K, float, int, bool) {}
        #elif CUDA_VERSION >= 11000 && \\
            !defined(_WIN32)  // new enough
        PD_REGISTER_KERNEL(rotate, GPU, ALL_LAYOUT, K, float, double) {}
        #else
        # if 0
        PD_REGISTER_KERNEL(never, GPU, ALL_LAYOUT, K, float) {}
        # endif
        PD_REGISTER_KERNEL(rotate, GPU, ALL_LAYOUT, K, float) {}
        #endif
        PD_REGISTER_KERNEL(after, GPU, ALL_LAYOUT, K, float) {}
    """)
    new = "CUDA_VERSION >= 11000 && !defined(_WIN32)"
    assert found(tree, "kernel", "line", "conditions") == [
        ("rotate", 2, ["defined(PADDLE_WITH_HIP)"]),
        ("rotate", 5, ["!defined(PADDLE_WITH_HIP)", new]),
        ("rotate", 10, ["!defined(PADDLE_WITH_HIP)", f"!({new})"]),
        ("after", 12, []),
    ]
    assert {it.name: it.line for it in tree.operators()}["rotate"] == 5


def test_a_dtype_may_have_a_condition_of_its_own(read):
    tree = read("""\
        #ifdef WIDE
        #define MORE double, int
        #else
        #define MORE int
        #endif
        PD_REGISTER_KERNEL(listed, GPU, ALL_LAYOUT, K, float, MORE) {}
        PD_REGISTER_KERNEL(inside, GPU, ALL_LAYOUT, K,
        #if CUDA_VERSION >= 11000
            phi::bfloat16,
        #endif
            float) {}
    """)
    assert found(tree, "kernel", "dtypes", "conditions") == [
        ("listed", ["float32", "float64", "int32"], ["defined(WIDE)"]),
        ("listed", ["float32", "int32"], ["!defined(WIDE)"]),
        ("inside", ["float32"], []),
        ("inside", ["bfloat16", "float32"], ["CUDA_VERSION >= 11000"]),
    ]


def test_wrapping_macros_are_followed(read):
    headers = {
        "phi/kernels/both.h": '#include "paddle/phi/kernels/one.h"\n#define BOTH(n) ONE(n, float) ONE(n##_grad, int)',
        "phi/kernels/one.h": "#define ONE(n, ...) \\\n  PD_REGISTER_KERNEL(n, GPU, ALL_LAYOUT, K, __VA_ARGS__) {}\n"
        "#define EACH(m) m(first) m(second)",
        "phi/kernels/not_included.h": "#define ONE(n, t) PD_REGISTER_KERNEL(n, XPU, ALL_LAYOUT, K, t) {}",
    }
    tree = read(
        """\
        #include "paddle/phi/kernels/both.h"
        BOTH(rotate)
        #ifdef PADDLE_WITH_HIP
        #define LOCAL(n) ONE(n, bool)
        #else
        #define LOCAL(n) ONE(n, double)
        #endif
        #ifndef PADDLE_WITH_HIP
        EACH(LOCAL)
        #endif
        #undef LOCAL
        #define LOCAL(n) ONE(n, int8_t)
        LOCAL(third)
        """,
        headers,
    )
    assert found(tree, "kernel", "device", "dtypes", "line") == [
        ("rotate", "gpu", ["float32"], 2),
        ("rotate_grad", "gpu", ["int32"], 2),
        ("first", "gpu", ["float64"], 9),
        ("second", "gpu", ["float64"], 9),
        ("third", "gpu", ["int8"], 13),
    ]
    assert tree.source.unread == []


def test_fluid_kernels_of_both_styles(read):
    tree = read("""\
        PD_REGISTER_STRUCT_KERNEL(layer, GPU, ALL_LAYOUT, ops::K, float, plat::float16) {}
        REGISTER_OP_CUDA_KERNEL(table_v2, ops::K<phi::GPUContext, float>, ops::K<phi::GPUContext, int64_t>);
        REGISTER_OP_KERNEL(norm, MKLDNN, phi::CPUPlace, ops::K<phi::dtype::bfloat16>);
        PD_REGISTER_BASE_KERNEL_NAME(table_v2, table);
    """)
    assert found(tree, "kernel", "kind", "device", "dtypes") == [
        ("layer", "fluid", "gpu", ["float16", "float32"]),
        ("table", "fluid", "gpu", ["float32", "int64"]),
        ("norm", "fluid", "onednn", ["bfloat16"]),
    ]


def test_every_dtype_is_what_the_tree_declares(read):
    text = "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE_EXCEPT_CUSTOM(view, ALL_LAYOUT, K) {}"
    assert found(read(text), "device", "dtypes") == [("cpu", ["all"]), ("gpu", ["all"]), ("xpu", ["all"])]
    enum = "enum class DataType { UNDEFINED = 0, BOOL, // a, b\n UINT16, PSTRING, FLOAT32, NUM_DATA_TYPES, ALL = 0 };"
    assert found(read(text, {"phi/common/data_type.h": enum}), "dtypes")[0] == (["bool", "float32"],)


def test_a_kps_kernel_is_for_the_device_that_its_branch_names(read):
    tree = read("""\
        #ifdef PADDLE_WITH_XPU_KP
        PD_REGISTER_KERNEL(rotate, KPS, ALL_LAYOUT, K, float) {}
        #else
        PD_REGISTER_KERNEL(rotate, KPS, ALL_LAYOUT, K, double) {}
        #endif
    """)
    assert found(tree, "device", "dtypes") == [("xpu", ["float32"]), ("gpu", ["float64"])]


def test_cmake_conditions_are_kept(checkout):
    files = {f"phi/kernels/{name}.cu": name.split("/")[1] for name in ("gpu/plain", "gpu/cuda", "cutlass/fast")}
    files |= {f"fluid/operators/{name}_op.cu": name for name in ("gemm", "always")}
    files = {path: f"PD_REGISTER_KERNEL({name}, GPU, ALL_LAYOUT, K, float) {{}}" for path, name in files.items()}
    files["phi/kernels/CMakeLists.txt"] = """
        file(GLOB kernel_cu "gpu/*.cu")
        if(WITH_ROCM) # no cuBLAS (yet
          list(REMOVE_ITEM kernel_cu "gpu/cuda.cu")
        elseif(WITH_CUTLASS)
          file(GLOB more "cutlass/*.cu")
        endif()
    """
    files["fluid/operators/CMakeLists.txt"] = """
        if(CUDA_VERSION GREATER_EQUAL 11.6)
          op_library(gemm_op)
          op_library(always_op DEPS more)
        else()
          op_library(always_op)
        endif()
    """
    assert dict(found(read_tree(checkout(files)), "kernel", "conditions")) == {
        "plain": [],
        "cuda": ["CMake: NOT WITH_ROCM"],
        "fast": ["CMake: NOT WITH_ROCM AND WITH_CUTLASS"],
        "gemm": ["CMake: CUDA_VERSION GREATER_EQUAL 11.6"],
        "always": [],
    }


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("PD_REGISTER_NEW_KERNEL(rotate, GPU, float) {}", "the macro PD_REGISTER_NEW_KERNEL is not known"),
        ("REGISTER_ACTIVATION(rotate)", "the macro REGISTER_ACTIVATION is not known"),
        ("PD_REGISTER_KERNEL(rotate, NPU, ALL_LAYOUT, K, float) {}", "the backend NPU is not known"),
        ("PD_REGISTER_KERNEL(rotate, GPU, ALL_LAYOUT, K, SOME_TYPES) {}", "the dtype SOME_TYPES is not known"),
        ("PD_REGISTER_KERNEL(JOIN(a, b), GPU, ALL_LAYOUT, K, float) {}", "the arguments do not fit"),
        ("PD_REGISTER_KERNEL(rotate, GPU) {}", "the arguments do not fit"),
        ("PD_REGISTER_KERNEL(rotate, GPU, ALL_LAYOUT, K, float", "not in a whole macro call"),
        ('static phi::KernelRegistrar by_hand("rotate");', "KernelRegistrar"),
        ("REGISTER_KERNEL_LOOP(rotate)", "expands without end"),
    ],
)
def test_what_cannot_be_read_is_said_and_not_guessed(read, text, why):
    loop = "#define REGISTER_KERNEL_LOOP(n) REGISTER_KERNEL_LOOP(n) REGISTER_KERNEL_LOOP(n) REGISTER_KERNEL_LOOP(n)"
    tree = read(f"{loop}\nPD_REGISTER_KERNEL(good, GPU, ALL_LAYOUT, K, float) {{}}\n{text}\n")
    (unread,) = tree.source.unread
    assert (unread.file, unread.line) == (f"paddle/{FILE}", 3)
    assert why in unread.why
    assert [name for name, dtypes in found(tree, "kernel", "dtypes") if dtypes] == ["good"]


def test_tests_and_other_registries_are_left_out(read):
    in_test = {"phi/kernels/a_test.cc": "PD_REGISTER_KERNEL(fake, CPU, ALL_LAYOUT, K, float) {}"}
    tree = read("#define REGISTER_JITKERNEL(n) int n\nREGISTER_JITKERNEL(add);", in_test)
    assert (tree.kernels, tree.source.unread) == ({}, [])
