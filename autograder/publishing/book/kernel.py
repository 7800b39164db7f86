"""The two functions that a chapter's hidden cells call, to hand results to its page."""

import json
from typing import Any

from IPython.display import display

VALUES = "application/vnd.book.values+json"
EXPLORERS = "application/vnd.book.explorers+json"


def glue(**values: Any) -> None:
    """Name numbers or strings for the prose, which shows them with {glue:text}`name:format`."""
    display({VALUES: _plain(values)}, raw=True)


def glue_explorer(name: str, data: Any) -> None:
    """Give the explorer `name` its data."""
    display({EXPLORERS: _plain({name: data})}, raw=True)


def _plain(data: Any) -> Any:
    return json.loads(json.dumps(data, allow_nan=False, default=lambda array: array.tolist()))
