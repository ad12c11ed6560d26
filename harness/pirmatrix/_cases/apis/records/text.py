"""`paddle.text`."""

import itertools
from typing import Any

import numpy as np

from .. import allowances as allow
from .. import makers as m
from ..counterparts import only_if
from ..record import Namespace

api = Namespace("paddle.text")


def viterbi(potentials: Any, transitions: Any, lengths: Any, include_bos_eos_tag: bool = True) -> Any:
    """By trying every path. The last tag stands for the start, and the one before it for the stop."""
    count, steps, tags = potentials.shape
    only_if(potentials.size and tags > 1 and tags**steps <= 4096 and (lengths > 0).all(), "sequences of these sizes")
    scores, best = np.zeros(count), np.zeros((count, lengths.max()), np.int64)
    for row, length in enumerate(lengths):
        paths = np.array(list(itertools.product(range(tags), repeat=length)))
        totals = potentials[row, np.arange(length), paths].sum(1) + transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        if include_bos_eos_tag:
            totals += transitions[-1, paths[:, 0]] + transitions[-2, paths[:, -1]]
        only_if(np.isclose(totals, totals.max(), 1e-6, 0).sum() == 1, "paths that tie")
        scores[row], best[row, :length] = totals.max(), paths[totals.argmax()]
    return scores, best


def decoded(paddle: Any, make: Any, transitions: Any, *, potentials: Any, lengths: Any, **options: Any) -> Any:
    return make(transitions, **options)(potentials, lengths)


DECODES = allow.because("It decodes, and is not trained", constant=("potentials", "transition_params"))
LENGTHS = m.lengths(m.dim("potentials", 1))

api(
    "viterbi_decode",
    "f32[2,3,4], f32[4,4], i64[2], include_bos_eos_tag=False",
    bounded="f32[2,3,4], f32[4,4], i64[2]",
    inputs={"potentials": None, "transition_params": None, "lengths": LENGTHS},
    allows=[DECODES],
    numpy=viterbi,
)
api(
    "ViterbiDecoder",
    "f32[4,4], include_bos_eos_tag=False, potentials=f32[2,3,4], lengths=i64[2]",
    bounded="f32[4,4], potentials=f32[2,3,4], lengths=i64[2]",
    usage=decoded,
    inputs={"transition_params": None, "potentials": None, "lengths": LENGTHS},
    allows=[DECODES],
    numpy=lambda transitions, potentials, lengths, **options: viterbi(potentials, transitions, lengths, **options),
)
