"""Writing a file safely, and telling whether content has changed."""

import hashlib
import os
from pathlib import Path


def write_whole(path: Path, content: str | bytes) -> None:
    """Write so that a crash or a full disk leaves either the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that the next run reuses what a killed one left behind.
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def digest(*values: object) -> str:
    """A short hash of the values' `repr`. Digests are stored, so this recipe must not change."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


def file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
