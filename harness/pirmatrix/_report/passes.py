"""Which of the Predictor's passes a run's programs put to work."""

from .._data.results import Results
from .._data.text import some


def sentence(results: Results, most: int | None = None) -> str:
    if not results.passes or not any(op.name.startswith("program.") for op in results.ops):
        return ""
    idle = [name for name, has_changed in results.passes.items() if not has_changed]
    score = f"{len(results.passes) - len(idle)}/{len(results.passes)}"
    never = f" Never: {some(idle, most or len(idle))}." * bool(idle)
    return f"Passes of the Predictor that changed some program: {score}.{never}"
