"""The two failures that are somebody's to act on, and not a fault of the program."""


class CourseError(Exception):
    """The command cannot go on. The message names the cause and what to do."""


class NeedsReview(Exception):
    """One submission cannot be given a fair mark. The message is the reason."""
