"""Spreading a run's jobs over pytest-xdist's workers, here called nodes. Each node has a runner of `_execution`.

scheduler -> crew (starts the nodes, through a link to each far machine) -> session (xdist's controller) -> node
"""
