"""A review as a PR comment."""

from ...._review import showing
from ...._review.model import Review
from ...fitting import Section, fit
from . import MAX_BYTES
from .parts import code, text

_HEADLINE, _UNPLACED, _APIS, _LISTS = range(4)


def as_markdown(review: Review) -> str:
    apis = [
        f"- {code(api.name)}" + "".join(f"\n  - {text(fact)}" for fact in showing.facts(api))
        for api in showing.by_importance(review)
    ]
    sections = [Section(_HEADLINE, "note", "## PIR review\n", [f"**{text(showing.headline(review))}**"])]
    sections.append(Section(_APIS, "API", "### Public APIs\n", apis))
    for place, (title, items) in enumerate(showing.lists(review).items()):
        priority = _UNPLACED if review.unplaced and not place else _LISTS
        sections.append(Section(priority, "item", f"### {title}\n", [f"- {code(it)}" for it in items]))
    return fit(sections, MAX_BYTES, "pirmatrix review")
