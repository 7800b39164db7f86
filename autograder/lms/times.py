"""Reading a date and a time of day, in the ways that cannot be misunderstood."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from autograder.lms.ledger import Receipt

_MAX_LENGTH = 100
# What a text leaves out comes from the default, so two defaults reveal it. Both are leap years.
_DEFAULTS = (datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 3, 23, 59))


def read_time(text: str) -> datetime:
    """The time, with a zone only if the text has one. A date alone means its last minute.

    Raises ValueError, whose message says what is wrong.
    """
    text = text.strip()
    year_first = re.match(r"\d{4}\D", text)
    try:
        if len(text) > _MAX_LENGTH:
            raise ValueError
        # dateutil takes "UTC+1" in the POSIX sense, which is the opposite of what people mean.
        plain = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text)
        day_first, month_first, other_default = (
            parser.parse(plain, default, dayfirst=first and not year_first, tzinfos=_zone)
            for default, first in (
                (_DEFAULTS[0], True),
                (_DEFAULTS[0], False),
                (_DEFAULTS[1], False),
            )
        )
        if month_first != other_default or not 1970 <= month_first.year < 3000:
            raise ValueError
    except (ValueError, ArithmeticError):
        raise ValueError(f"'{text[:_MAX_LENGTH]}' is not a time like 2027-02-03 21:07") from None
    if day_first != month_first:
        raise ValueError(
            f"'{text}' could have the day or the month first; write it like 2027-02-03"
        )
    if re.search(r"(?<![\d:])\d{1,2} ?[ap]m", text, re.IGNORECASE):  # "9pm" is not 21:59
        return month_first.replace(minute=0)
    return month_first


def time_or_none(text: str) -> datetime | None:
    try:
        return read_time(text)
    except ValueError:
        return None


def is_later(one: Receipt, other: Receipt) -> bool:
    """Whether the receipts prove that `one` was handed in after `other`."""
    if one.time and other.time and bool(one.time.tzinfo) == bool(other.time.tzinfo):
        return one.time > other.time
    return one.system == other.system and one.serial > other.serial > 0


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset)) if offset else UTC
    if name:
        raise ValueError  # CST, BST and IST each name several zones
    return None
