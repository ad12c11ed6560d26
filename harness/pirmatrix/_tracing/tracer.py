"""Notes each distinct call once, with the place in the user's code that made it."""

import atexit
import os
import sys
import sysconfig
import traceback
from collections import Counter
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import paddle

from .._cases.call_syntax import Call
from .._cases.call_text import line_of
from .._data.text import printable
from . import journal
from .describing import Unwritable, described, form_of
from .unit_tests import current_test

MAX_ALIKE = 4  # lines that differ only in floats and in small integer tensors, as labels do in every step
_PACKAGES = tuple(dict.fromkeys(sysconfig.get_path(name) for name in ("purelib", "platlib")))
_NOT_THE_USERS = ("<", f"{Path(paddle.__file__).parent}/", f"{Path(__file__).parent}/")


class Tracer:
    def __init__(self) -> None:
        self._folder = Path.cwd()
        self._seen: dict[Hashable, list[Any]] = {}  # by form, the numbers that each of its lines has
        self._unwritten: Counter[tuple[str, str]] = Counter()
        atexit.register(self._note_counts)
        os.register_at_fork(after_in_child=self._unwritten.clear)

    def note(self, api: str, positional: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Hashable, str] | None:
        """Before the call, which may crash or overwrite its inputs. For a new line, returns what `take_back` takes."""
        try:
            trains, numbers = paddle.is_grad_enabled() or not paddle.in_dynamic_mode(), list[Any]()
            form = api, *keywords, form_of((*positional, *keywords.values()), numbers, trains)
            if numbers in (alike := self._seen.get(form, [])):
                return None
            if len(alike) >= MAX_ALIKE:
                raise Unwritable(f"it differs only in its numbers from {MAX_ALIKE} earlier lines")
            named = {name: described(it, trains) for name, it in keywords.items()}
            line = line_of(Call(api, described(positional, trains), named))
        except Exception as error:  # whatever an argument does when it is read, the script must go on
            self.count(api, str(error) if isinstance(error, Unwritable) else "an argument could not be read")
            return None
        self._seen[form] = [*alike, numbers]
        journal.note("call", line, current_test() or self._place())
        return form, line

    def take_back(self, form: Hashable, line: str) -> None:
        """The call raised, so its line would not be valid."""
        self._seen[form] = self._seen[form][:-1]
        journal.note("raised", line)

    def count(self, api: str, why: str) -> None:
        """The first is written at once, since the process may not live to give the total."""
        if (api, why) not in self._unwritten:
            journal.note("unwritten", api, why, 1)
        self._unwritten[api, why] += 1

    def _note_counts(self) -> None:
        for (api, why), count in self._unwritten.items():
            journal.note("unwritten", api, why, count - 1)

    def _place(self) -> str:
        """With no folder of the user's machine in it."""
        for frame, number in traceback.walk_stack(sys._getframe()):
            name = frame.f_code.co_filename
            is_standard = name.startswith(sysconfig.get_path("stdlib")) and not name.startswith(_PACKAGES)
            if not (is_standard or name.startswith(_NOT_THE_USERS) or "to_static_tmp" in name):
                file = Path(self._folder, name)
                root = next(
                    (it for it in (*map(Path, _PACKAGES), self._folder) if file.is_relative_to(it)), file.parent
                )
                return " ".join(printable(f"{file.relative_to(root)}:{number}").split())
        return ""
