"""What traced lines add to the format of a call list."""

import numpy as np
import pytest

from pirmatrix._cases.call_syntax import BadCall, parse
from pirmatrix._cases.call_text import line_of
from pirmatrix._cases.calls.caller import case_of_line
from pirmatrix._cases.calls.lists import admitted

LINE = (
    'paddle.f(Tensor([2, 3],"float16", range=list[-0.3,60000.0,], stop_gradient=True), Tensor([2],"bool", '
    "values=list[1,0,]), tuple(slice(1,None,-1),Ellipsis,None,list[],), a=Dtype(int32), b=type(numpy.float32), "
    'c="NCHW", d=complex(1.0,-2.0), e=-inf, f=type(int), )'
)


def test_a_call_is_written_as_it_is_read():
    assert line_of(parse(LINE)) == LINE


def test_inputs_lie_in_their_range_and_a_frozen_one_gets_no_gradient():
    case = case_of_line(
        'paddle.add(Tensor([99],"float32", range=list[50,60]), Tensor([99],"float32", stop_gradient=True))', "key"
    )
    assert 50 <= case.arrays["arg0"].min() < 52 < 58 < case.arrays["arg0"].max() <= 60
    assert case.info.differentiable == ("arg0",)
    whole = case_of_line('paddle.abs(Tensor([99],"int8", range=list[-128,-127]))', "key").arrays["arg0"]
    assert np.unique(whole).tolist() == [-128, -127]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ('paddle.abs(Tensor([2],"float32", range=list[2,1]))', "the smaller first"),
        ('paddle.abs(Tensor([2],"float32", range=list[0,inf]))', "two finite numbers"),
        ('paddle.abs(Tensor([2],"int8", range=list[0,300]))', "cannot hold"),
        ('paddle.abs(Tensor([2],"float32", stop_gradient=1))', "True or False"),
        ('paddle.abs(Tensor([1],"float32", values=list[1], range=list[0,1]))', "takes neither"),
        ("paddle.optimizer.Adma()", "Did you mean"),
        ("paddle.optimizer.Adam(0.1)", "only keywords"),
        ('paddle.optimizer.Adam(grad_clip=tuple("Linear",2,2))', "The names are"),
        ('paddle.optimizer.Adam(parameters="all")', "leave out parameters"),
    ],
)
def test_a_wrong_line_is_refused(line, why):
    with pytest.raises(BadCall, match=why):
        admitted(line)
