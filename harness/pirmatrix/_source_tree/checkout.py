"""The folder: whether it is Paddle's source, its files, and its commit."""

import os
import re
import subprocess
from pathlib import Path

from .._data.errors import UsageError
from .._data.files import blaming
from .._data.source import Unread
from .._data.text import printable
from .pir import GENERATORS

SOURCES, HEADERS, BUILD_RULES = (".cc", ".cpp", ".cu", ".kps"), (".h", ".cuh"), "/CMakeLists.txt"
_FOLDERS = ("paddle/phi", "paddle/fluid")
_TEST = re.compile(r"/tests?/|/test_[^/]*$|_test\.[^/]*$")


def not_paddle(root: Path, why: str) -> UsageError:
    return UsageError(f"{root} is not Paddle's source: {why}. Give --source the top folder of a checkout of Paddle.")


def is_test(path: str) -> bool:
    return bool(_TEST.search(f"/{path}"))


def is_read(path: str) -> bool:
    wanted = (*SOURCES, *HEADERS, BUILD_RULES, ".yaml", *[".py"] * (path.rpartition("/")[0] == GENERATORS))
    return path.startswith(_FOLDERS) and path.endswith(wanted) and not is_test(path)


def read_files(root: Path) -> tuple[dict[str, str], list[Unread]]:
    """The text of each file that may matter, by its path from the root."""
    with blaming(f"cannot read the source in {root}"):
        next(root.iterdir(), None)
        if not (root / "paddle/phi").is_dir():
            raise not_paddle(root, "it has no folder paddle/phi")
    texts, unread = {}, []

    def refused(error: OSError) -> None:
        unread.append(Unread(printable(os.path.relpath(error.filename, root)), 0, str(error.strerror)))

    for top in filter(Path.is_dir, map(root.joinpath, _FOLDERS)):
        for folder, _, names in os.walk(top, onerror=refused):
            prefix = Path(folder).relative_to(root).as_posix()
            for name in names:
                if is_read(path := f"{prefix}/{name}"):
                    try:
                        texts[printable(path)] = Path(folder, name).read_text("utf-8-sig", "replace")
                    except OSError as error:
                        refused(error)
    return dict(sorted(texts.items())), unread


def commit_of(root: Path) -> str:
    """Empty if it is not known. Naming the git folder keeps git from answering for a repository further up."""
    command = ["git", f"--git-dir={root / '.git'}", "rev-parse", "--verify", "--quiet", "HEAD"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=30).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""
