"""A built wheel and a git URL both work away from the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from support import ROOT, write

pytestmark = pytest.mark.slow

PIP = ["-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in "harness", "ops", "cases":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in ["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "source"]:
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, *PIP, "wheel", *OFFLINE, "-w", folder, source], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_installs_only_names_of_its_own(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {
        "pirmatrix",
        "pirmatrix_ops",
        "pirmatrix_cases",
    }
    package = ROOT / "harness" / "pirmatrix"
    files = {f"pirmatrix/{p.relative_to(package)}" for p in package.rglob("*.*") if p.suffix != ".pyc"}
    assert files <= set(names)


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_runs_from_a_folder_with_ops_of_its_own(tmp_path, source, wheel, kind):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    # It borrows Paddle and the libraries. A path that a .pth file adds is not searched for more .pth files, so
    # the editable install of this checkout stays out of reach.
    write(next(venv.glob("lib/*/site-packages")) / "borrowed.pth", sysconfig.get_path("purelib"))
    requirement = wheel if kind == "wheel" else f"git+file://{source}"
    subprocess.run([venv / "bin/python", *PIP, "install", *OFFLINE, "--ignore-installed", requirement], check=True)
    for name in "conftest.py", "ops/__init__.py":
        write(tmp_path / "work" / name, "raise SystemExit('imported')")

    subprocess.run([venv / "bin/pirmatrix", "run", "softmax_mask_fuse"], cwd=tmp_path / "work", check=True)
    assert json.loads((tmp_path / "work/results.json").read_text())["ops"][0]["status"] == "migrated"
    where = subprocess.check_output(
        [venv / "bin/python", "-c", "import pirmatrix; print(pirmatrix.__file__)"], text=True
    )
    assert where.startswith(str(venv))
