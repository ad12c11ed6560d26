"""What the page says of each status and outcome, where it shows one."""

from ...._data.results import Outcome, Status
from ...model import MISSING

# A few words that stand beside the status, and a sentence for where there is room.
STATUS_MEANINGS: dict[Status, tuple[str, str]] = {
    "migrated": ("works under PIR", "Every PIR case that can run here passed, on Paddle's own kernels."),
    "diverged": ("wrong under PIR", "Under PIR, Paddle gives a wrong result, raises an error, hangs or crashes."),
    "blocked": ("cannot run under PIR here", "This build lacks something that the op needs, such as a kernel."),
    "unverified": (
        "not fully checked",
        "No fault was found under PIR, but there is too little evidence that it works.",
    ),
    "absent": ("not in this release", "This release of Paddle does not have the API."),
}
OUTCOME_MEANINGS: dict[Outcome | str, str] = {
    "crash": "the process that ran Paddle died",
    "timeout": "Paddle gave no answer in time",
    "error": "the call raised an exception",
    "mismatch": "a result is wrong",
    "blocked": "the call cannot run here, for a known cause",
    "absent": "this release lacks the API, or an option that the case uses",
    "not-run": "it was not run, or there was nothing to compare it with",
    "pass": "no check failed",
    MISSING: "the run before this one has the cell, and this one does not",
}
