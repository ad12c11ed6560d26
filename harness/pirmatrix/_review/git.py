"""The files in which a work tree differs from where it left a revision."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from .._data.errors import UsageError

MAX_FILES = 20_000


@dataclass(frozen=True)
class Diff:
    base: str  # a commit
    files: dict[str, tuple[str | None, str | None]]  # each one's text before and after, or None where it is not there


def diff_from(root: Path, revision: str) -> Diff:
    base = _merge_base(root, revision)
    # Unlike `git diff`, this never writes the index. It may list a file that was only touched.
    fields = _git(root, "diff-index", "-z", "--no-renames", base, "--").split(b"\0")
    blobs = {_text(path): facts.split() for facts, path in zip(fields[::2], fields[1::2], strict=False)}
    untracked = map(_text, filter(None, _git(root, "ls-files", "-z", "--others", "--exclude-standard").split(b"\0")))
    if len(paths := sorted({*blobs, *untracked})) > MAX_FILES:
        raise UsageError(f"{len(paths):,} files differ from {revision}, which is over the limit of {MAX_FILES:,}")
    old = _contents(root, {path: it[2] for path, it in blobs.items() if it[0] not in (b":000000", b":160000")})
    files = {path: (old.get(path), _read(root / path)) for path in paths}
    return Diff(base, {path: texts for path, texts in files.items() if texts[0] != texts[1] or texts[0] is None})


def _merge_base(root: Path, revision: str) -> str:
    if not (root / ".git").exists():
        raise UsageError(f"{root} is not the top folder of a git checkout, so there is nothing to compare it with")
    commit = _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}", may_fail=True)
    if base := commit and _git(root, "merge-base", _text(commit).strip(), "HEAD", may_fail=True):
        return _text(base).strip()
    problem = f"has no history in common with {revision}" if commit else f"has no revision {revision!r}"
    is_shallow = _git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    raise UsageError(f"{root} {problem}." + " It is a shallow clone: run `git fetch --unshallow` there." * is_shallow)


def _contents(root: Path, blobs: dict[str, bytes]) -> dict[str, str]:
    output, start, found = _git(root, "cat-file", "--batch", given=b"".join(it + b"\n" for it in blobs.values())), 0, {}
    for path in blobs:
        end = output.index(b"\n", start)
        if not (size := output[start:end].split()[-1]).isdigit():
            raise UsageError(f"{root} does not hold the earlier version of {path}. Fetch it first.")
        found[path], start = _text(output[end + 1 : end + 1 + int(size)]), end + int(size) + 2
    return found


def _git(root: Path, *arguments: str, given: bytes = b"", may_fail: bool = False) -> bytes:
    command = ["git", "-C", str(root), "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, check=False)
    except OSError as error:
        raise UsageError(f"cannot run git: {error.strerror}") from None
    if done.returncode > may_fail:
        raise UsageError(f"git cannot read {root}: {_text(done.stderr).strip().partition(chr(10))[0]}")
    return b"" if done.returncode else done.stdout


def _read(path: Path) -> str | None:
    if path.is_symlink():
        return str(path.readlink())
    return _text(path.read_bytes()) if path.is_file() else None


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
