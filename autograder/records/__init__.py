"""nbgrader's gradebook, with the autograder's results beside its own tables."""

from autograder.records.reading import read_results, recorded_work
from autograder.records.work import work_digest

__all__ = ["read_results", "recorded_work", "work_digest"]
