"""nbgrader's gradebook, with the autograder's results beside its own tables."""

from autograder.records.reading import read_results, recorded_states
from autograder.records.work import marking_digest, work_digest

__all__ = ["marking_digest", "read_results", "recorded_states", "work_digest"]
