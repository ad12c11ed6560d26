"""PIR: a program built in the new IR, on the PIR executor."""

from __future__ import annotations

from ..._data.trials import Trial
from .. import compat, graphs
from . import Request, _static


def run(request: Request, trial: Trial) -> None:
    with compat.pir():
        graph = _static.build(request, trial, compat.pir_gradients)
        if request.dry_run:
            trial.nodes = graphs.pir_nodes(graph.main, graphs.feed_labels(graph, request, trial))
        else:
            _static.execute(graph, request, trial, "pir")
