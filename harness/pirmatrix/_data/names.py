"""The names of Paddle's APIs, of which one function may have several."""

from collections.abc import Iterable


def dotted_name(name: str, known: Iterable[str]) -> str:
    """`paddle.roll` for `roll`. Of several the commonest is meant, and without any the name stays as it is."""
    ending = f".{name.lower()}"
    found = [it for it in known if it.startswith("paddle.") and it.lower().endswith(ending)]

    def rarity(it: str) -> tuple[bool, bool, int, str]:
        is_rare = any(part in it.split(".")[:-1] for part in ("Tensor", "sparse", "incubate", "static", "compat"))
        return not it.endswith(name), is_rare, it.count("."), it

    return min(found, key=rarity, default=name)


def fit_of_name(name: str, own_name: str, module: str) -> tuple[bool, int]:
    """Of a function's dotted names the best fit is its own, in the namespace that it is written for."""
    namespace, _, last = name.rpartition(".")
    return last == own_name, len(namespace) * f"{module}.".startswith(f"{namespace}.")
