"""The page of real runs of every kind of case, merged into one report."""

import json
import shlex
import subprocess
import sys

import pytest

from support import RELEASE, SPECIMENS, pirmatrix, run, write

LISTED = 'paddle.tanh(Tensor([2, 3],"float64"), )'
TYPED = 'paddle.sum(Tensor([2, 3],"float64"), axis=1, )'
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(RELEASE.startswith("2."), reason="2.6 saves no model that PIR mode runs"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    subprocess.run([sys.executable, SPECIMENS / "_export.py", "words"], cwd=folder, check=True, capture_output=True)
    write(folder / "my calls.txt", f"{LISTED}\nos.system('true')\n{LISTED}\n")
    shipped = ["swiglu", "--dtype=float64"]
    own = ["--calls=my calls.txt", f"--call={TYPED}", f"--ops={SPECIMENS / 'models.py'}"]
    own += ["--model=words", "--input=ids=2,5", "paddle.tanh", "paddle.sum", "one_percent_off", "words"]
    for name, arguments in {"shipped.json": shipped, "own.json": own}.items():
        run(folder, *arguments, "--modes=pir", "--seed=3", "-n1", out=name)
    return folder


@pytest.fixture
def merged(page, folder):
    page.open(folder / "shipped.json", folder / "own.json")
    return page


def cells_in(*paths):
    return [cell for path in paths for cell in json.loads(path.read_text())["cells"]]


@pytest.mark.parametrize("op", ["swiglu", "paddle.tanh", "paddle.sum", "one_percent_off", "words"])
def test_every_command_that_is_shown_runs(merged, folder, op):
    merged.open_op(op)
    merged.find("#cases tbody:last-child button").click()  # for paddle.tanh, the line that is given again
    cell = [it for it in cells_in(folder / "shipped.json", folder / "own.json") if it["op"] == op][-1]
    repeat, explain = (shlex.split(text)[1:] for text in merged.texts(".command code"))

    assert pirmatrix(*repeat, "-n1", cwd=folder).returncode == 0
    assert cells_in(folder / "cell.json") == [cell]
    explained = pirmatrix(*explain, cwd=folder)
    assert explained.returncode == 0, explained.stderr
    assert f"{op}[{cell['case']}-{cell['dtype']}-pir]: {cell['outcome']}" in explained.stdout


def test_notes_on_refused_lines_and_references_survive_the_merge(merged):
    (facts,) = merged.texts(".facts")
    assert "calls from my calls.txt, with no reference" in facts
    assert "1 line refused" in facts
    merged.find(".refused summary").click()
    assert merged.find(".refused p").text.startswith("my calls.txt:2: ")


def test_the_error_of_a_model_is_plotted_against_depth(merged):
    merged.open_op("one_percent_off")
    assert "It starts in layer blocks.2.act, operator scale." in merged.find("#cell").text
    points = merged.each(
        ".depth circle", "[node.textContent.split(':')[0], node.getBBox().x + 4, node.getBBox().y + 4]"
    )
    ((start, _), (_, limit)) = merged.each(
        ".depth line.first-difference, .depth .limit", "[node.getBBox().x, node.getBBox().y]"
    )[::-1]
    names = [name for name, _, _ in sorted(points, key=lambda point: point[1])]
    first = names.index("blocks.2.act")
    assert names[0] == "blocks.0.fc"
    assert [name for name, _, y in points if y < limit] == names[first:]
    assert points[first][1] == pytest.approx(start, abs=0.5)
    assert merged.texts(".depth text.first-difference") == ["blocks.2.act"]
