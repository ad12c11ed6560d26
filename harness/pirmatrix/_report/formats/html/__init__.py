"""The report as one page that needs no network. The answer is plain HTML, and a script draws the matrix."""

import base64
import hashlib
from importlib import resources
from typing import TextIO
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from ...._data.modes import mode_title
from ...._data.results import EVIDENCE, OUTCOMES
from ...._data.text import counted, printable
from ... import coverage
from ...blockers import by_sentence
from ...changes import DIRECTIONS, count_changes
from ...faults import wording
from ...model import EVIDENCE_LEGEND, Report, Run
from .data import cell_key, op_namespaces, page_data
from .meanings import STATUS_MEANINGS

SCRIPTS = ("common.js", "search.js", "plot.js", "cell.js", "drawer.js", "matrix.js", "address.js")


def write(report: Report, file: TextIO) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "mode_title": mode_title, "number": "{:,}".format}
    environment.globals |= {
        "address": _address,
        "count_changes": count_changes,
        "ops_with": _ops_with,
        "wording": wording,
        "cell_key": cell_key,
        "coverage": coverage,
        "statuses": STATUS_MEANINGS,
        "by_sentence": by_sentence,
    }
    style, script = _asset("page.css"), "\n".join(map(_asset, SCRIPTS))
    page = environment.get_template("page.html.jinja").render(
        report=report,
        directions=DIRECTIONS,
        outcomes=OUTCOMES,
        evidence=EVIDENCE,
        evidence_legend=EVIDENCE_LEGEND,
        namespaces=sorted({name for names in op_namespaces(report).values() for name in names}),
        dtypes=sorted({cell.dtype for run in report.runs for cell in run.results.cells}),
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}",
        style=Markup(style),
        script=Markup(script),
        data=Markup(page_data(report).replace("<", r"\u003c")),
    )
    file.write(printable(page) + "\n")


def _address(**view: object) -> str:
    """A link to a view, as `address.js` reads it."""
    return "#" + urlencode({name: value for name, value in view.items() if value})


def _ops_with(run: Run, direction: str) -> int:
    return sum(any(it.direction == direction for it in changes) for changes in run.changes.values())


def _asset(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
