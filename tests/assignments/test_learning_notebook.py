"""The completed `learning` notebook, run from top to bottom, and its scored exercise."""

import re
from contextlib import closing

import numpy as np
import pytest

from autograder.marking.grader import Grader, Job
from autograder.sandbox.box import Options
from coursekit.checking import Checker
from samples.work import Samples, save
from tests.assignments.notebooks import COURSE, execute

pytestmark = pytest.mark.slow

LOADED = """
import sys
print("Loaded:", [*{"scipy", "sklearn", "pandas", "matplotlib", "torch"} & set(sys.modules)])
"""
FOREST = """
def train_and_predict(X_train, y_train, X_new):
    from sklearn.ensemble import RandomForestClassifier
    return RandomForestClassifier(10).fit(X_train, y_train).predict(X_new)
"""
LINEAR = """
def train_and_predict(X_train, y_train, X_new):
    mean, deviation, w, b = X_train.mean(0), X_train.std(0), np.zeros(5), 0.0
    for _ in range(5):
        w, b = sgd_epoch((X_train - mean) / deviation, y_train, w, b, np.arange(600), 0.01, 0.0)
    return (X_new - mean) / deviation @ w + b >= 0
"""
FAULTY = {  # `LINEAR` reaches the first through `sgd_epoch`, and does not use the second
    "sigmoid": "def sigmoid(scores):\n    return 1 + 0 * scores",
    "mean_log_loss": "def mean_log_loss(y, scores):\n    return scores.sum()",
}


def test_it_runs_on_numpy_alone_and_its_experiments_make_their_points(tmp_path):
    printed = execute("learning", tmp_path, data=False, then=LOADED)
    assert "Loaded: []" in printed
    assert "8 of 8 exercises pass" in printed and "Warning" not in printed
    assert re.search(r"water +25.8130 +25.8130", printed)
    assert float(re.search(r"as they are +0.01000 +(\S+)", printed)[1]) > 10
    assert re.search(r"standardised +0.01000 .* 0.574\n", printed)
    lowest, nested = map(float, re.search(r"\nmean +(\S+) +(\S+)", printed).groups())
    assert lowest < 0.65 and nested > 0.693


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    samples, folder = Samples(COURSE, "learning"), tmp_path_factory.mktemp("learning")

    def scored(answer, **others):
        save(folder, {"learning.ipynb": samples.completed(train_and_predict=answer, **others)})
        return grader.grade(Job("sample", folder)).result.exercises["test_train_and_predict"]

    with closing(Grader(samples.assignment, 7, Options())) as grader:
        yield scored


def test_a_plain_linear_model_earns_a_quarter(scored):
    result = scored(LINEAR)
    assert result.score == 2 and "does not pass" not in result.message


def test_a_model_that_loses_marks_is_told_which_of_its_functions_fail(scored):
    result = scored(LINEAR, **FAULTY)
    assert result.score == 0 and "does not pass (`sigmoid`)" in result.message


def test_the_check_of_a_model_names_its_failing_functions_too(monkeypatch, capsys):
    monkeypatch.chdir(COURSE.released("learning"))
    table = np.loadtxt("seeds.csv", delimiter=",", skiprows=1)
    namespace = {"np": np, "load_seeds": lambda: (table[:, :-1], table[:, -1].astype(int))}
    exec("\n".join([*Samples(COURSE, "learning").right.values(), LINEAR]), namespace)
    check = Checker("learning", namespace)
    check("train_and_predict")
    assert "does not pass" not in capsys.readouterr().out
    exec("\n".join(FAULTY.values()), namespace)
    check("train_and_predict")
    assert "does not pass (`sigmoid` and `sgd_epoch`)" in capsys.readouterr().out


def test_a_librarys_model_earns_nothing_and_is_told_why(scored):
    result = scored(FOREST)
    assert result.score == 0
    assert "calls `RandomForestClassifier` from `sklearn.ensemble`" in result.message
