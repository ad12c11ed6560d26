"""Small source trees."""

import pytest

from support import write

OPS = """\
    # a comment
    - op : rotate
      args : (Tensor x, Tensor[] tables, int[] axes = {1, 2}, Scalar(double) base = 2.0)
      output : Tensor(out), Tensor[](parts){tables.size()}
      infer_meta :
        func : UnchangedInferMeta
      kernel :
        func : rotate
        param : [x, tables, base]
      optional : tables
      backward : rotate_grad
"""


@pytest.fixture
def checkout(tmp_path):
    """Writes files, by their paths under `paddle/`, into a tree that defines one operator."""

    def make(files, name="Paddle", ops="phi/ops/yaml/ops.yaml"):
        for path, text in ({ops: OPS} | files).items():
            write(tmp_path / name / "paddle" / path, text)
        return tmp_path / name

    return make
