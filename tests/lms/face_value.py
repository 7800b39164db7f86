"""A stand-in for grading, to try what comes after it quickly: a file's text is its mark."""

import csv
import io
import json
import zipfile

from autograder.results import Result, WrittenResult
from tests.lms.desk import Desk
from tests.lms.guide import autograder


def at_face_value(records, people, states, recorded):
    """The text 44 earns 44, 44? also waits for a marker, and other text needs review."""
    most, results = records.assignment.max_score, {}
    for one in people:
        files = sorted(one.folder.glob("*")) if one.folder else []
        text = next((file.read_text() for file in files if file.name != "timestamp.txt"), "")
        if text.rstrip("?").isdigit():
            written = {
                "how": WrittenResult(most, "<b>So</b>", float(text.rstrip("?"))),
                "why": WrittenResult(0, "Thus", None if "?" in text else 0),
            }
            results[one.student] = Result(one.student, "graded", most, written=written)
        else:
            status = "needs_review" if one.receipt else "missing"
            results[one.student] = Result(one.student, status, most, ("Why.",))
    return results


class Office(Desk):
    def __init__(self, folder, assignment, points):
        super().__init__(folder, assignment)
        marked = {"grade_id": "why", "grade": True, "solution": True, "locked": False}
        metadata = {"nbgrader": marked | {"points": points, "schema_version": 3}}
        cells = [{"cell_type": "markdown", "source": "Because.", "metadata": metadata}]
        master = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
        self.file(f"course/solutions/{assignment}/{assignment}.ipynb", json.dumps(master))

    def due(self, *arguments):
        return autograder(self.course, "due", self.assignment, *arguments)

    def export(self, *options, roster=None):
        listed = ["--roster", self.roster(roster)] if roster else []
        return autograder(self.course, "export", self.assignment, *listed, *options)

    def scores(self, roster=None):
        """Each student's score, and the warnings."""
        done = self.export("--format=json", roster=roster)
        return {one["student"]: one["score"] for one in json.loads(done.stdout)}, done.stderr

    def pack(self, format, roster=None):
        """The feedback files by name, and the warnings."""
        path = self.folder / "pack.zip"
        done = self.export("--format", format, "--feedback", path, roster=roster)
        return unzipped(path.read_bytes()), done.stderr


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as pack:
        return {name: pack.read(name) for name in pack.namelist()}


def rows_of(outcome):
    return list(csv.reader(io.StringIO(outcome.stdout)))
