"""The legacy static graph: a ProgramDesc on the executor that reads it directly."""

from __future__ import annotations

from ..._data.trials import Trial
from .. import compat, graphs
from . import Request, _static


def run(request: Request, trial: Trial) -> None:
    with compat.legacy_ir():
        graph = _static.build(request, trial, compat.legacy_gradients)
        if request.dry_run:
            trial.nodes = graphs.legacy_nodes(graph.main)
            trial.translated = graphs.translated_nodes(graph.main, graphs.feed_labels(graph, request, trial))
        else:
            _static.execute(graph, request, trial, "legacy")
