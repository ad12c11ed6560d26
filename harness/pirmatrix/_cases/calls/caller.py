"""A line of a call list as a case."""

import functools
import itertools
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..._data import dtypes, tree
from ..._data.case import Allowed, Callee, Case, Form, generator
from ..._data.errors import Unsuited
from ..._data.modes import ModeRoles
from ..._data.plan import CaseMaker, Job
from ..._data.text import Verbatim
from ..apis.counterparts import call_numpy, in_paddle, only_if, signature_of
from ..apis.lookup import Api, allowed_for, api_named
from ..call_syntax import Call, DtypeSpec, RangedTensor, StatedTensor, parse, place_in
from .inputs import make_inputs
from .policy import MAX_ELEMENTS, NotCalled, is_tensor_function
from .sparse import coo_tensor, densified, has_sparse_result, is_sparse, sparse_operands


class CallLine(CaseMaker, frozen=True):
    line: str
    occurrence: int = 0  # how often the user has given this call by now; 0 for one of the catalogue

    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        return case_of_line(self.line, key)

    @property
    def shown_as(self) -> dict[str, Any]:
        return {"call": self.line, "occurrence": self.occurrence, "place": place_in(self.line)}

    @property
    def modes(self) -> ModeRoles:
        return ModeRoles(is_for_upgrade=bool(place_in(self.line)))

    @property
    def listed_as(self) -> tuple[str, str]:
        return self.line, "float inputs"


def case_of_line(line: str, key: str, usage: Callable[..., Any] | None = None) -> Case:
    call = parse(line)
    caller, arguments = Caller(call, usage), make_inputs(call, generator(key, "inputs"))
    api = api_named(call.api)
    allowed = api.record.allowing(Allowed(), call.keywords) if api else allowed_for(call.api)
    allowed = replace(
        allowed,
        overwrite=tuple(arguments)[allowed.written_position :][:1] if caller.is_inplace else (),
        forward_only=caller.has_float8,
        sparse=is_sparse(call),
        no_gradient=True,
        max_elements=MAX_ELEMENTS,
    )
    has_counterpart = api and api.record.numpy and api.record.usage is usage
    return Case(
        key,
        dtypes.coarsest(tensor.dtype for tensor in call.tensors),
        arguments,
        # `to_static` rewrites all that it calls, lambdas apart.
        Callee(
            lambda paddle, /, **given: caller(paddle, **given),
            caller.text,
            call.api,
            _parameters(call.api, bool(usage))[: len(call.positional)],
            counterpart=functools.partial(caller.in_numpy, api) if api and has_counterpart else None,
            plain_form=functools.partial(caller.as_function, api) if api and api.is_form else None,
        ),
        grad=() if allowed.forward_only else tuple(name for name, it in call.arguments.items() if not _is_frozen(it)),
        allowed=allowed,
        form=Form(is_ordinary=not any(map(_has_chosen_values, call.tensors))),
    )


@functools.cache
def _parameters(name: str, has_usage: bool) -> tuple[str, ...]:
    """Those that take an argument by position. A form has its function's."""
    api = api_named(name)
    if api and has_usage and api.record.usage:
        signature, skipped = signature_of(api.record.usage), 2
    else:
        signature, skipped = signature_of(in_paddle(api.record.name if api and api.is_form else name)), 0
    parameters = list(signature.parameters.values())[skipped:] if signature else []
    names = [it.name for it in itertools.takewhile(lambda it: it.kind <= it.POSITIONAL_OR_KEYWORD, parameters)]
    names = ["x" if it == "self" else it for it in names or (api.record.inputs if api else ())]
    return tuple(names[1::-1] if api and api.form == "reflected" else names)


def _is_frozen(argument: Any) -> bool:
    leaves = [leaf for _, leaf in tree.leaves(argument, "")]
    return bool(leaves) and all(isinstance(it, RangedTensor) and it.stop_gradient for it in leaves)


def _has_chosen_values(tensor: Any) -> bool:
    return isinstance(tensor, StatedTensor) or (isinstance(tensor, RangedTensor) and tensor.range is not None)


@dataclass(frozen=True)
class Caller:
    call: Call
    usage: Callable[..., Any] | None = None  # as in a record

    @property
    def is_inplace(self) -> bool:
        name = self.call.name
        is_augmented = name.startswith("__i") and hasattr(operator, f"__{name[3:]}")
        is_asked_to = name == "set_value" or self.call.keywords.get("inplace") is True
        return is_augmented or is_asked_to or (name.endswith("_") and name[0] != "_" and not self.usage)

    @functools.cached_property
    def has_float8(self) -> bool:
        named = (it.name if isinstance(it, DtypeSpec) else it for _, it in tree.leaves(self.call.arguments, ""))
        return any(name in dtypes.FLOAT8 for name in (*named, *(tensor.dtype for tensor in self.call.tensors)))

    def split(self, arguments: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Positional and keyword arguments. A method's tensor comes first, however it was given."""
        count = max(len(self.call.positional), self.call.is_method)
        return list(arguments.values())[:count], dict(list(arguments.items())[count:])

    def __call__(self, paddle: Any, /, **arguments: Any) -> Any:
        def resolved(_: str, leaf: Any) -> Any:
            if not isinstance(leaf, DtypeSpec):
                return leaf
            if leaf.name in dtypes.FLOAT8:
                return getattr(paddle, leaf.name, leaf.name)  # a build that lacks it refuses the name
            return dtypes.numpy_dtype(leaf.name).type if leaf.is_numpy else getattr(paddle, leaf.name)

        arguments = {key: tree.map_leaves(resolved, value, key) for key, value in arguments.items()}
        arguments |= {key: coo_tensor(paddle, **arguments[key]) for key in sparse_operands(self.call)}
        result = self._result(paddle, *self.split(arguments))
        return result.to_dense() if has_sparse_result(self.call) else result

    def as_function(self, api: Api, paddle: Any, /, **arguments: Any) -> Any:
        """The same call to the function of which this is another form."""
        positional, keywords = self._in_order(api, arguments)
        has_number = any(isinstance(it, int | float | complex) for it in positional)
        only_if(not (has_number and api.name.endswith("__")), "a number, which an operator promotes by other rules")
        call = Call(api.record.name, tuple(positional), keywords)
        return Caller(call)(paddle, **call.arguments)

    def in_numpy(self, api: Api, precision: str | None, /, **arguments: Any) -> Any:
        assert api.record.numpy is not None
        only_if(not self.has_float8, "float8")
        arguments = {
            key: tree.map_leaves(lambda _, leaf: leaf.name if isinstance(leaf, DtypeSpec) else leaf, value, key)
            for key, value in arguments.items()
        }
        arguments |= {key: densified(**arguments[key]) for key in sparse_operands(self.call)}
        if self.usage:
            positional, keywords = self.split(arguments)
            return api.record.numpy(*positional, **keywords)
        # An alias or an in-place form may have other parameters than its function.
        name = api.name if api.form in ("alias", "in-place") and not api.name.endswith("__") else api.record.name
        return call_numpy(api.record.numpy, name, *self._in_order(api, arguments), precision)

    def _in_order(self, api: Api, arguments: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        positional, keywords = self.split(arguments)
        return positional[::-1] if api.form == "reflected" else positional, keywords

    def text(
        self, arguments: Mapping[str, Any], quote: Callable[[Any], str], keyword: Callable[[str, str], str]
    ) -> str:
        """The same call as an expression."""

        def written(_: str, leaf: Any) -> Any:
            if not isinstance(leaf, DtypeSpec):
                return leaf
            is_numpy = leaf.is_numpy and leaf.name not in dtypes.FLOAT8
            return Verbatim(f"np.dtype({leaf.name!r}).type" if is_numpy else f"paddle.{leaf.name}")

        texts = {key: quote(tree.map_leaves(written, value, key)) for key, value in arguments.items()}
        texts |= {key: f"{quote(coo_tensor)}(paddle, **{texts[key]})" for key in sparse_operands(self.call)}
        positional, keywords = self.split(texts)
        passed = [*positional, *(keyword(name, text) for name, text in keywords.items())]
        if self.call.name == "__setitem__":
            return f"((copy := {passed[0]}.clone()).__setitem__({', '.join(passed[1:])}), copy)[1]"
        if self.usage:
            function, passed = quote(self.usage), ["paddle", self.call.api, *passed]
        else:
            function = f"{passed.pop(0)}.{self.call.name}" if self.call.is_method else self.call.api
        return f"{function}({', '.join(passed)})" + ".to_dense()" * has_sparse_result(self.call)

    def _result(self, paddle: Any, positional: list[Any], keywords: dict[str, Any]) -> Any:
        if self.call.name == "__setitem__":
            # In PIR the handle itself is pointed at the new value, and the gradient needs the old one.
            copy = positional[0].clone()
            copy.__setitem__(*positional[1:], **keywords)
            return copy
        if self.call.is_method and not self.usage:
            return getattr(positional[0], self.call.name)(*positional[1:], **keywords)
        function = functools.reduce(getattr, self.call.api.split(".")[1:], paddle)
        if self.usage:
            if allowed_for(self.call.api).static_only and paddle.in_dynamic_mode():
                raise Unsuited("the API is for static modes only")
            return self.usage(paddle, function, *positional, **keywords)
        if not is_tensor_function(function):
            raise NotCalled(f"{self.call.api} is not a tensor function in this build, so it was not called")
        return function(*positional, **keywords)
