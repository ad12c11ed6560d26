"""From what the modes did to verdicts: judges, comparison, causes and status. Nothing here calls Paddle."""
