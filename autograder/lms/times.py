"""Reading a date and a time of day, in the ways that cannot be misunderstood."""

import re
from datetime import UTC, datetime

from autograder.lms.ledger import Receipt


def read_time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(re.sub(r" UTC$", "Z", text.strip())).astimezone(UTC)
    except ValueError:
        return None


def is_later(one: Receipt, other: Receipt) -> bool:
    """Whether the receipts prove that `one` was handed in after `other`."""
    if one.time and other.time and bool(one.time.tzinfo) == bool(other.time.tzinfo):
        return one.time > other.time
    return one.system == other.system and one.serial > other.serial > 0
