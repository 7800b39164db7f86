"""Writes the master of `baseline`, as the first release's guide told authors to."""

from pathlib import Path

from nbformat import v4, write

SETUP = """\
from coursekit.checking import Checker

check = Checker("baseline", globals())"""

ANSWER = '''\
def majority_share(labels):
    """Return the fraction of a non-empty list that its commonest label makes up."""
    ### BEGIN SOLUTION
    return max(labels.count(label) for label in labels) / len(labels)
    ### END SOLUTION'''

TEST = """\
check("majority_share")
### BEGIN HIDDEN TESTS
from autograder.marking.hidden import mark

mark("baseline", "majority_share", globals())
### END HIDDEN TESTS"""

WRITTEN = """\
### BEGIN SOLUTION
Always guessing the commonest label reaches it without looking at the input.
### END SOLUTION"""


def marked(grade_id, **fields):
    usual = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    return {"nbgrader": usual | fields | {"grade_id": grade_id}}


cells = [
    v4.new_markdown_cell("# The baseline to beat"),
    v4.new_code_cell(SETUP, metadata=marked("setup", locked=True)),
    v4.new_code_cell(ANSWER, metadata=marked("majority_share", solution=True)),
    v4.new_code_cell(
        TEST, metadata=marked("test_majority_share", grade=True, locked=True, points=8)
    ),
    v4.new_markdown_cell("Why should a classifier's accuracy be compared with this number?"),
    v4.new_markdown_cell(WRITTEN, metadata=marked("why", grade=True, solution=True, points=2)),
    v4.new_code_cell("check.summary()"),
]
kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
Path("solutions/baseline").mkdir(exist_ok=True)
write(
    v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}),
    "solutions/baseline/baseline.ipynb",
)
