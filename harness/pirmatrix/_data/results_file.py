"""Results on disk."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from .errors import UsageError
from .files import read_text, write_atomically
from .results import SCHEMA, Cell, Results

MAX_BYTES = 2**30
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")  # Python's stand-ins for such bytes of a path
T = TypeVar("T")
_Fields, _Records = dict[str, msgspec.Raw], list[msgspec.Raw]


class _Header(msgspec.Struct):
    schema: int | None = None
    expected: msgspec.Raw = msgspec.Raw()  # a baseline has this


class _AnyResults(msgspec.Struct):
    schema: int
    ops: msgspec.Raw
    cells: msgspec.Raw


def write_results(path: Path, results: Results) -> None:
    write_atomically(path, one_record_a_line(results))


def read_results(path: Path) -> Results:
    return decode(path, read_text(path, MAX_BYTES).encode(), Results, "results file")


def stored_path(text: str) -> Path:
    """A results file has the bytes of a path that are not UTF-8 as escapes, such as \\xd6."""
    return Path(re.sub(r"\\x([89a-f][0-9a-f])", lambda it: chr(0xDC00 + int(it[1], 16)), text))


def holds_results(path: Path) -> bool:
    try:
        return path.is_file() and bool(msgspec.json.decode(read_text(path, MAX_BYTES), type=_AnyResults))
    except (UsageError, msgspec.MsgspecError, RecursionError):
        return False


def one_record_a_line(document: msgspec.Struct) -> bytes:
    """JSON in which each member of a top-level list or table has a line, so that grep and diff work on it."""

    def compact(value: Any) -> bytes:
        try:
            return msgspec.json.format(msgspec.json.encode(value), indent=0)
        except UnicodeEncodeError:  # a path that is not UTF-8
            return _NOT_UTF_8.sub(
                lambda it: rf"\\x{ord(it[0]) - 0xDC00:x}", json.dumps(value, ensure_ascii=False)
            ).encode()

    def spread(value: Any) -> bytes:
        if value and isinstance(value, list) and isinstance(value[0], dict):
            return b"[\n  " + b",\n  ".join(map(compact, value)) + b"\n ]"
        return compact(value)

    fields = (compact(key) + b": " + spread(value) for key, value in msgspec.to_builtins(document).items())
    return b"{\n " + b",\n ".join(fields) + b"\n}\n"


def decode(path: Path, text: bytes, kind: type[T], what: str, newest: int = SCHEMA) -> T:
    """`text` is UTF-8. As a string, a large file would take three times the memory."""
    try:
        schema, expected = msgspec.structs.astuple(msgspec.json.decode(text, type=_Header))
        if expected and kind is Results:
            raise UsageError(f"{path}: not a pirmatrix {what}: it is a baseline")
        if schema is None or schema < 1:
            raise UsageError(f'{path}: not a pirmatrix {what}: it has no valid "schema"')
        if schema > newest:
            raise UsageError(f"{path}: schema {schema} is newer than this pirmatrix reads ({newest}). Upgrade it.")
        document = msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        record = re.search(r"at `\$\.(\w+)\[(\d+)\]", str(error))
        where = f":{line_of(text, record[1], int(record[2]))}" if record else ""
        raise UsageError(f"{path}{where}: not a pirmatrix {what}: {error}") from None
    except msgspec.DecodeError as error:
        position = str(error).rpartition("(byte ")[2].rstrip(")")
        line = text.count(b"\n", 0, int(position) if position.isdigit() else None) + 1
        raise UsageError(f"{path}:{line}: truncated, or not JSON: {error}") from None
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply to be a pirmatrix {what}") from None
    if isinstance(document, Results):
        _refuse_repeats(path, text, document)
        _add_occurrences(() if document.libraries else document.cells)
    return document


def line_of(text: bytes, field: str, index: int) -> int:
    """Where a member of a top-level list starts, in a document that is valid JSON."""
    position = 0
    for record in msgspec.json.decode(msgspec.json.decode(text, type=_Fields)[field], type=_Records)[: index + 1]:
        position = text.find(bytes(record), position + 1)
    return text.count(b"\n", 0, position) + 1


def _add_occurrences(cells: Iterable[Cell]) -> None:
    """A file without `libraries` is from before this field. There only the case's name, DIGEST or DIGEST.N, tells."""
    for cell in cells:
        if cell.call and (listed := re.fullmatch(r"[0-9a-f]{10}(?:\.(\d{1,9}))?(?:\+.*)?", cell.case)):
            cell.occurrence = int(listed[1] or 1)


def _refuse_repeats(path: Path, text: bytes, results: Results) -> None:
    """A second record of a cell could hide the first one's failure."""
    first: dict[str, int] = {}
    for index, cell in enumerate(results.cells):
        if first.setdefault(cell.id, index) != index:
            raise UsageError(f"{path}:{line_of(text, 'cells', index)}: {cell.id} is listed twice")
