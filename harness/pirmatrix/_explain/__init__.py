"""From one cell to its cause: its graphs, the executor pass that matters, and a script that shows the fault."""
