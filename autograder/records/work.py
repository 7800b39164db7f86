"""Telling whether what a student handed in has changed."""

import hashlib
from pathlib import Path


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def work_digest(folder: Path | None, problem: str | None = None) -> str:
    """Of the names and bytes of the files under `folder`, and of why they were refused."""
    files = []
    for path in sorted(folder.rglob("*")) if folder else ():
        if folder and path.is_file() and not path.is_symlink():
            try:
                with path.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").digest()
            except PermissionError:  # reading the submission will say so
                content = b""
            files.append((path.relative_to(folder).as_posix(), content))
    return digest(files, problem)
