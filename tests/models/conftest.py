import os
import subprocess
import sys

import pytest

from support import SPECIMENS


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """A folder with models as this build saves them, and with `legacy/net` as a .pdmodel."""
    folder = tmp_path_factory.mktemp("exported")
    (folder / "legacy").mkdir()
    command = [sys.executable, SPECIMENS / "_export.py", "net"]
    others = ["words", "short_words", "saturated", "upsampling", "no_boxes", "one_zero", "recurrent", "many"]
    subprocess.run([*command, *others], cwd=folder, check=True, capture_output=True)
    environment = os.environ | {"FLAGS_enable_pir_api": "0"}
    subprocess.run(command, cwd=folder / "legacy", env=environment, check=True, capture_output=True)
    return folder
