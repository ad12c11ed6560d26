"""The report as one page that needs no network. The answer is plain HTML, and a script draws the matrix."""

import base64
import hashlib
from importlib import resources
from typing import TextIO

import jinja2
from markupsafe import Markup

from ...._data.modes import mode_title
from ...._data.results import EVIDENCE, OUTCOMES, STATUSES
from ...._data.text import counted, printable
from ...model import EVIDENCE_LEGEND, Report
from .data import page_data

SCRIPTS = ("common.js", "plot.js", "drawer.js", "matrix.js")


def write(report: Report, file: TextIO) -> None:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"counted": counted, "mode_title": mode_title}
    style, script = _asset("page.css"), "\n".join(map(_asset, SCRIPTS))
    page = environment.from_string(_asset("page.html.jinja")).render(
        report=report,
        statuses=STATUSES,
        outcomes=OUTCOMES,
        evidence=EVIDENCE,
        evidence_legend=EVIDENCE_LEGEND,
        modes=list(dict.fromkeys(mode for run in report.runs for mode in run.modes)),
        dtypes=sorted({cell.dtype for run in report.runs for cell in run.results.cells}),
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}",
        style=Markup(style),
        script=Markup(script),
        data=Markup(page_data(report).replace("<", r"\u003c")),
    )
    file.write(printable(page) + "\n")


def _asset(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
