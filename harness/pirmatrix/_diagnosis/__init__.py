"""Pure functions from observations to verdicts: causes, cell outcomes and op statuses."""
