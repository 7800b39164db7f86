"""Settings for stock nbgrader and formgrader. `autograder release` reads them too."""

c = get_config()  # noqa: F821 (nbgrader supplies it)

c.CourseDirectory.course_id = "classification"
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "assignments"
# nbgrader copies every other file beside a master to the students.
c.CourseDirectory.ignore = ["grading", "feedback", ".ipynb_checkpoints", "__pycache__", "*.pyc"]

# A hidden test is one call, but nbgrader's feedback would still print it.
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
c.ClearHiddenTests.enforce_metadata = False

# Where the data is present, stock nbgrader runs the experiments too.
c.Execute.timeout = 300
