import json

import pytest

from support import pirmatrix


@pytest.fixture
def gate(tmp_path):
    """`gate(run, baseline, *options)`. Each is a list of cells or a whole document; `None` leaves the file alone."""

    def gate(run, baseline, *options):
        for name, content in ("run.json", run), ("base.json", baseline):
            if content is not None:
                document = {"cells": content} if isinstance(content, list) else content
                (tmp_path / name).write_text(json.dumps({"schema": 1, "ops": [], **document}))
        return pirmatrix("gate", "run.json", "--baseline", "base.json", *options, cwd=tmp_path)

    return gate
