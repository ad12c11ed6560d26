"""A layer's line, such as `paddle.nn.Linear(4, 3).train()(Tensor([2,4],"float32"))`, as a model."""

import functools
import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from ..._data import dtypes, tree
from ..._data.case import Callee, Case, generator
from ..._data.errors import BuildFailed
from ..._data.modes import DEFAULT_MODES, MODES, TO_STATIC, ModeRoles
from ..._data.plan import CaseMaker, Job
from ..apis.counterparts import only_if
from ..apis.lookup import api_named
from ..call_syntax import Call, Parser
from ..calls.inputs import make_inputs
from ..models.cases import case_of_model
from ..models.model import Model

_TRAINING = ".train()"


@dataclass(frozen=True)
class LayerCall:
    constructor: Call
    forward: Call
    training: bool

    @property
    def dtype(self) -> str:
        return next(filter(dtypes.precision, (tensor.dtype for tensor in self.forward.tensors)), "float32")


def parse_layer(line: str) -> LayerCall:
    parser = _LayerParser(line.replace(_TRAINING, ""))
    constructor = parser.value(0)
    return LayerCall(constructor, Call(constructor.api, *parser.items(0)), _TRAINING in line)


def parse_with_layers(line: str) -> Call:
    return _LayerParser(line).call()


class LayerLine(CaseMaker, frozen=True):
    line: str
    is_retyped: bool = False

    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        import paddle

        layer = parse_layer(self.line)
        given = make_inputs(layer.forward, generator(key, "inputs"))
        model = Model(job.op, lambda paddle: _built(paddle, layer.constructor), lambda _: given, api=job.op)
        try:
            # What `forward` calls its parameters differs between layers that share an entry.
            forward = inspect.signature(_class_of(paddle, job.op).forward)
            names = list(forward.parameters)[1 : 1 + len(layer.forward.positional)]
            inputs = dict(zip([*names, *layer.forward.keywords], given.values(), strict=True))
            case = case_of_model(model, inputs, key, job.dtype, training=layer.training)
        except (AttributeError, BuildFailed) as error:
            return _unbuilt(key, given, error.__cause__ or error)
        api = api_named(job.op)
        assert api is not None
        allowed = api.record.allowing(case.allowed, [job.plain.case, *layer.constructor.keywords])
        if layer.constructor.keywords.get("inplace"):
            allowed = replace(allowed, overwrite=(*allowed.overwrite, *inputs))
        counterpart = functools.partial(_in_numpy, layer, tuple(case.state)) if api.record.numpy else None
        case = replace(case, callee=replace(case.callee, api=job.op, counterpart=counterpart), allowed=allowed)
        trained = [name for name in case.grad if name not in case.allowed.constant or name in case.state]
        if self.is_retyped:
            return case.with_form(is_tentative=True)
        return case.with_form(is_known_valid=True, has_gradient=case.paths_in(trained))

    @property
    def modes(self) -> ModeRoles:
        return ModeRoles((*DEFAULT_MODES, TO_STATIC), deciding=tuple(MODES))

    @property
    def shown_as(self) -> dict[str, Any]:
        return {"call": self.line, "is_model": True}

    @property
    def listed_as(self) -> tuple[str, str]:
        return self.line, "inputs and parameters"


class _LayerParser(Parser):
    """Only here may a value be a layer. A user's call list cannot make one."""

    def constructed(self, name: str, depth: int) -> Any:
        if name.startswith(("paddle.", "nn.")):
            return Call(self.peek(-1), *self.items(depth + 1))
        return super().constructed(name, depth)


def _class_of(paddle: Any, api: str) -> Any:
    return functools.reduce(getattr, api.split(".")[1:], paddle)


def _built(paddle: Any, call: Call) -> Any:
    def built(_: str, leaf: Any) -> Any:
        return _built(paddle, leaf) if isinstance(leaf, Call) else leaf

    positional, keywords = tree.map_leaves(built, (call.positional, call.keywords), "")
    return _class_of(paddle, call.api)(*positional, **keywords)


def _in_numpy(layer: LayerCall, paths: tuple[str, ...], precision: str | None, /, **arguments: Any) -> Any:
    """The counterpart gets forward's positional inputs, and those that it names of all else: the constructor's
    arguments, forward's keywords, the parameters and buffers (or all of them as `state`), `training` and `precision`.
    """
    import paddle

    api = api_named(layer.constructor.api)
    assert api is not None and api.record.numpy is not None
    signature = inspect.signature(_class_of(paddle, api.name))
    bound = signature.bind(*layer.constructor.positional, **layer.constructor.keywords)
    known = inspect.signature(api.record.numpy).parameters
    state = {path.removeprefix("self."): arguments.pop(path) for path in paths}
    keywords = {name: arguments.pop(name) for name in layer.forward.keywords}
    options = [name for name in bound.arguments if signature.parameters[name].default is not inspect.Parameter.empty]
    unknown = [name for name in (*options, *keywords) if name not in known and not name.endswith("_attr")]
    only_if(not unknown, f"the options {', '.join(unknown)}")
    named = {**bound.arguments, **keywords, **state, "state": state, "training": layer.training, "precision": precision}
    return api.record.numpy(*arguments.values(), **{name: it for name, it in named.items() if name in known})


def _unbuilt(key: str, inputs: dict[str, Any], error: BaseException) -> Case:
    """Raised in the call, a class or an option that this release lacks is judged as a missing function is."""

    def fail() -> NoReturn:
        raise error

    return Case(key, None, inputs, Callee(lambda paddle, /, **_: fail()))
