"""What ordinary wrong answers are told, in the notebook and at grading alike."""

import json
import linecache
from functools import cache, partial
from textwrap import dedent, indent
from typing import NamedTuple

import numpy as np
import pytest

from autograder.assignment.loading import load_assignment
from autograder.checks.key import AnswerKey
from autograder.marking.exercise import in_this_process, mark, with_explanation
from coursekit.checking.display import Report
from coursekit.checking.review import review
from coursekit.checking.running import run
from coursekit.checking.visible import VisibleChecks, file_name
from samples.work import Samples
from tests.assignments.notebooks import COURSE, references

TWO, ONE, NONE = (f"compute_distances_{v}" for v in ("two_loops", "one_loop", "no_loops"))
VALIDATE, SCALED = "knn_cross_validate", "scaled_cv_accuracy"
COUNTS = "(_, fp), (fn, tp) = binary_confusion_matrix(y_true, y_pred).tolist()\n"
FOR_EACH_ROW = """
    rates = compute_precision, compute_recall
    return *([rate(y_true, scores >= t) for t in scores] for rate in rates), scores"""

# The exercise; its body, or an edit to its reference; the causes; what else must be said.
ANSWERS = {
    "round brackets on a shape": (TWO, "x_train.shape(0)", "", "`x_train.shape[0]`"),
    "a method that is not called": (TWO, (".sum()", ".sum"), "", "Is a `()` missing?"),
    "a misspelt function": (TWO, "torch.zero(2, 3)", "", "Did you mean `zeros`?"),
    "a misspelt variable": (TWO, ("return dists", "return dist"), "", "Did you mean `dists`?"),
    "CIFAR-10's size": (TWO, "x_train.reshape(-1, 3072).sum()[0]", "cifar-size-only", "3072"),
    "a wrong keyword to torch": (ONE, ("dim=1", "dims=1"), "", "`dims`. Did you mean `dim`?"),
    "sums that do not broadcast": (NONE, "return x_train - x_test", "", "do not fit together"),
    "an attribute never set": ("KnnClassifier", ("n, k)", "n, self.k)"), "", "`self.k` was never"),
    "an attribute set under another name": (
        "KnnClassifier",
        ("self.y_train = ", "self.labels = "),
        "data-not-kept",
        "holds `x_train`, `labels`",
    ),
    "add on a list": (VALIDATE, (".append", ".add"), "", "grows by `append`"),
    "k_choices overwritten": (
        VALIDATE,
        ("in k_choices}", "in (1, 3, 5, 8, 10, 12, 15, 20, 50, 100)}"),
        "ignores-k-choices",
        "`k` is 5",
    ),
    "a k that is too large": (VALIDATE, ("], k, quiet", "], 999, quiet"), "", "`k` is 999"),
    "a dict for each k": (
        VALIDATE,
        (
            "return k_to_accuracies",
            "return {k: dict(enumerate(v, 1)) for k, v in k_to_accuracies.items()}",
        ),
        "wrong-nesting",
        "",
    ),
    "the last fold only": (
        VALIDATE,
        ("accuracies.append(accuracy)", "accuracies[:] = [accuracy]"),
        "only-one-fold-kept",
        "",
    ),
    "samples to train on as labels": (VALIDATE, ("[y_folds", "[x_folds"), "samples-as-labels", ""),
    "samples to score as labels": (VALIDATE, (" y_folds[h", " x_folds[h"), "samples-as-labels", ""),
    "a variable called max": ("knn_get_best_k", "max = 0\nmax(1, 2)", "", "hides Python's own"),
    "round brackets on an array": ("compute_recall", "y_true(0)", "", "`y_true[0]`"),
    "a precision that also computes recall": (
        "compute_precision",
        COUNTS + "recall = tp / (tp + fn)\nreturn tp / (tp + fp) if tp else 0.0",
        "other-denominator",
        "`fn` is 0",
    ),
    "the positive class read from the labels": (
        "compute_precision",
        COUNTS + "positive = np.unique(y_true)[1]\nreturn tp / (tp + fp) if tp else 0.0",
        "absent-class-assumed",
        "",
    ),
    "the last class taken for the positive one": (
        "compute_precision",
        "called = y_pred == y_true.max()\n"
        "return np.mean(y_true[called] == y_true.max()) if called.any() else 0.0",
        "",
        "Expected: 0.0",
    ),
    "a threshold for each row": (
        "pr_curve",
        FOR_EACH_ROW,
        "thresholds-repeated thresholds-unsorted",
        "",
    ),
    "a malformed curve": ("pr_curve", "return scores[:2]", "", "has shape (2,); it should have"),
    "counts in eight bits": (
        "multiclass_confusion_matrix",
        ("dtype=int", "dtype=np.uint8"),
        "counts-overflow",
        "",
    ),
    "four counts in eight bits": (
        "binary_confusion_matrix",
        "cells = 2 * y_true.astype(int) + y_pred\n"
        "return np.bincount(cells, minlength=4).reshape(2, 2).astype(np.uint8)",
        "counts-overflow",
        "",
    ),
    "the docstring's estimator, scored": (
        "out_of_fold_scores",
        ("clone(estimator)", "NearestMean()"),
        "estimator-ignored",
        "",
    ),
    "the docstring's estimator, scaled": (
        SCALED,
        ("(), estimator)", "(), NearestMean())"),
        "estimator-ignored",
        "",
    ),
    "the larger of 1 and the p-value": (
        "mcnemar_p_value",
        ("min(1.0", "max(1.0"),
        "",
        "the result is never below 1.0",
    ),
    "a p-value of 1, give or take rounding errors": (
        "mcnemar_p_value",
        "return 1 + int(table.sum()) % 7 * 1e-15",
        "",
        "never below 1.0",
    ),
    "every alarm counted as false": ("cheapest_threshold", (" & (y_true == 0)", ""), "", ""),
    "quantiles past 1": (
        "bootstrap_interval",
        ("left_out, 1 - left_out", "1 - level / 2, 1 + level / 2"),
        "",
        "is not from 0 to 1",
    ),
    "percentiles given to quantile": (
        "bootstrap_interval",
        ("left_out, 1 - left_out", "2.5, 97.5"),
        "percentiles-as-fractions",
        "",
    ),
    "a winning label looked up again": (
        "one_vs_one_predict",
        "first, second = np.triu_indices(len(classes), 1)\n"
        "winners = classes[np.where(pair_scores > 0, second, first)]\n"
        "return [classes[np.bincount(row).argmax()] for row in winners]",
        "label-as-position",
        "IndexError",
    ),
    "the highest of the dearest thresholds": (
        "cheapest_threshold",
        ("min([*np.unique(scores), np.inf]", "max([np.inf, *np.unique(scores)[::-1]]"),
        "most-expensive",
        "",
    ),
    "a rounded Brier score": ("brier_score", ("** 2))", "** 2).round(3))"), "result-rounded", ""),
    "a grid over the scores": (
        "cheapest_threshold",
        ("*np.unique(scores)", "*np.linspace(scores.min(), scores.max(), 1000)"),
        "between-the-scores",
        "",
    ),
    "a precision of zero": (
        "compute_precision",
        "return 0.0",
        "",
        "every result is `0.0`",
    ),
    "the argument returned": (
        "error_rates",
        "return confusion",
        "",
        "every wrong result equals the argument `confusion`",
    ),
    "an answer below the placeholder": (
        "one_vs_rest_predict",
        "raise NotImplementedError()\nreturn classes[np.argmax(scores, axis=1)]",
        "",
        "That placeholder ends the function",
    ),
    "a wrong keyword to NumPy": (
        "one_vs_rest_predict",
        "np.argmax(scores, dim=1)",
        "",
        "`argmax` has no parameter `dim`; it has `axis`",
    ),
    "a list of steps": (
        SCALED,
        ("(StandardScaler(), estimator)", "([StandardScaler(), estimator])"),
        "steps-in-a-list",
        "",
    ),
    "steps out of order": (
        SCALED,
        ("(StandardScaler(), estimator)", "(estimator, StandardScaler())"),
        "scaler-after-classifier",
        "",
    ),
}


class Changed(NamedTuple):
    """A script in grading/right/, with one piece replaced."""

    script: str
    old: str
    new: str


@cache
def assignment_of(exercise):
    for name in COURSE.assignments:
        if exercise in references(name):
            return name


@cache
def loaded(assignment):
    key = AnswerKey(load_assignment(COURSE, assignment), 11)
    visible = VisibleChecks(COURSE.released(assignment) / file_name(assignment))
    return Samples(COURSE, assignment), key, visible


def define(exercise, answer):
    assignment = assignment_of(exercise)
    samples = loaded(assignment)[0]
    if callable(answer):  # a change to the right result
        right = references(assignment)[exercise]
        return references(assignment) | {exercise: lambda *inputs: answer(right(*inputs))}
    if isinstance(answer, Changed):
        source = (COURSE.solutions(assignment) / f"grading/right/{answer.script}.py").read_text()
        assert source.count(answer.old) == 1
        source = source.replace(answer.old, answer.new)
    elif isinstance(answer, tuple):
        source = samples.changed(exercise, *answer)[exercise]
    else:
        source = samples.right[exercise].partition('    """')[0] + indent(dedent(answer), "    ")
    namespace = dict(references(assignment))
    linecache.cache["<cell 1>"] = 0, None, source.splitlines(keepends=True), "<cell 1>"
    exec(compile(source, "<cell 1>", "exec"), namespace)
    return namespace


def in_the_notebook(exercise, answer, visible=None):
    namespace, visible = define(exercise, answer), visible or loaded(assignment_of(exercise))[2]
    contract = visible.contract(exercise)
    outcomes = [run(namespace, case.request, contract.rules) for case in contract.cases]
    trials = list(zip(contract.cases, outcomes, strict=True))
    told = review(contract, trials, visible.diagnose(exercise, outcomes), {})
    return told, Report("", False, review=told).as_text()


def at_grading(exercise, answer):
    key = loaded(assignment_of(exercise))[1].exercises[exercise]
    runner = in_this_process(key, define(exercise, answer))
    result = with_explanation(key, mark(key, runner), runner)
    return result, result.message


@pytest.mark.parametrize("route", [in_the_notebook, at_grading])
@pytest.mark.parametrize("name", ANSWERS)
def test_a_wrong_answer_is_told_the_truth(name, route):
    exercise, answer, causes, said = ANSWERS[name]
    told, text = route(exercise, answer)
    assert {finding.id for finding in told.findings} == set(causes.split()), text
    assert said in text and "Expected:" in text


# Answers that share their results with an entry, but not their code; and what is untrue of them.
LOOKALIKES = {
    "farthest, as floats": (
        "predict_labels",
        "voters = y_train[dists.topk(k, dim=0).indices]\n"
        "return torch.tensor([torch.bincount(v).argmax() for v in voters.T]).float()",
        "right values",
    ),
    "an operand reshaped": (NONE, ("test.T", "test.reshape(-1, len(test))"), "right values"),
    "the loop's last k": (
        "knn_get_best_k",
        "for k in sorted(k_to_accuracies):\n    pass\nreturn k",
        "`max`",
    ),
    "assignments backwards": (
        "KnnClassifier",
        ("self.x_train = x_train", "x_train = self.x_train"),
        "`predict` cannot",
    ),
    "a name in quotes": ("binary_target", "return labels.astype(str) == 'digit'", "converted"),
    "stored after the loop": (
        "out_of_fold_scores",
        "scores = np.zeros(len(y))\n"
        "for seen, unseen in StratifiedKFold(num_folds).split(X, y):\n"
        "    model = clone(estimator).fit(X[seen], y[seen])\n"
        "scores[unseen] = model.decision_function(X[unseen])\n"
        "return scores",
        "`return`",
    ),
    "FN a copy of FP": (
        "multilabel_f1",
        "t, p = y_true.astype(bool), y_pred.astype(bool)\n"
        "tp, fp, fn = (t & p).sum(0), (~t & p).sum(0), (p & ~t).sum(0)\n"
        "f = 2 * tp / np.maximum(2 * tp + fp + fn, 1)\n"
        "return np.average(f, weights=None if average == 'macro' else t.sum(0))",
        "You average",
    ),
}


@pytest.mark.parametrize("route", [in_the_notebook, at_grading])
@pytest.mark.parametrize("name", LOOKALIKES)
def test_a_cause_is_offered_as_a_likeness_and_claims_no_more_than_is_known(name, route):
    exercise, answer, untrue = LOOKALIKES[name]
    told, text = route(exercise, answer)
    assert told.findings and text.startswith("Your answer behaves like one with th"), text
    assert untrue not in text


LOOPS, SUMS, TABLES = "plain_loops", "running_sums", "tables_and_sets"
AUC, TARGET, OVO = "roc_auc", "threshold_for_precision", "one_vs_one_predict"
# Mutants of the right answers that were once told something false, with a piece of what that was.
MUTANTS = [
    (AUC, Changed(LOOPS, " * (y[i] + y[i - 1])", ""), "scores are skipped"),
    (AUC, Changed(SUMS, "y_true == 1", "y_true != 1"), "scores are skipped"),
    (TARGET, Changed(SUMS, "target * (tp + fp)", "target * (tp - fp)"), "You compare the target"),
    (TARGET, Changed(SUMS, "target * (tp + fp)", "target * tp"), "You compare the target"),
    (TARGET, Changed(TABLES, "target - 1e-12", "target - 1"), "You compare the target"),
    (TARGET, Changed(TABLES, "not reached.any()", "reached.any()"), "at or below"),
    ("error_rates", Changed(LOOPS, "sum(row) == 0", "sum(row) != 0"), "mistakes together"),
    (
        OVO,
        Changed("array_algebra", "classes).sum(axis=1)", "classes).sum(axis=2)"),
        "so all get the",
    ),
    (OVO, Changed(LOOPS, "range(i + 1, len(classes))", "range(0)"), "so all get the"),
    (OVO, Changed(LOOPS, "classes[i]] += 1", "classes[i]] += 0"), "so all get the"),
    ("one_vs_rest_predict", Changed("library_minded", "axis=1, kind", "axis=0, kind"), "round"),
    ("one_vs_rest_predict", Changed(LOOPS, "range(1, len(classes))", "range(0)"), "says yes"),
    ("cheapest_threshold", Changed(LOOPS, "not positive and score", "score"), "take the highest"),
    (
        "mcnemar_p_value",
        Changed("library_minded", "min(b, c) + 1, max(b, c)", "max(b, c), min(b, c) + 1"),
        "start from the smaller",
    ),
]


@pytest.mark.parametrize("route", [in_the_notebook, at_grading])
@pytest.mark.parametrize(("exercise", "answer", "untrue"), MUTANTS)
def test_a_changed_right_answer_is_told_no_false_cause(exercise, answer, untrue, route):
    text = route(exercise, answer)[1]
    assert "Expected:" in text and untrue not in text


@pytest.mark.parametrize(
    ("exercise", "edit", "id", "said"),
    [
        ("error_rates", ("confusion / np", "confusion * np"), "empty-row-nan", "gives `nan`"),
        ("brier_score", ("** 2", "* 2"), "doubled-not-squared", "doubled"),
        (
            "binary_confusion_matrix",
            ("minlength=4", "minlength=3"),
            "absent-class-dropped",
            "one of the four outcomes",
        ),
        (ONE, ("x_train.flatten(1)", "x_train.flatten(0)"), "python-loop", "or repeats a step"),
    ],
)
def test_an_explanation_is_true_of_each_answer_that_it_is_given_to(exercise, edit, id, said):
    result, text = at_grading(exercise, edit)
    assert result.mistakes == [id] and said in text


def test_an_answer_that_slips_on_images_is_not_said_to_work_only_on_them():
    body = """
        if x_train.ndim == 2:
            raise RuntimeError("Sizes differ.")
        return accuracies"""
    assert at_grading(VALIDATE, body)[0].mistakes == []


def test_a_tie_rule_that_reads_numbers_as_text_is_not_said_to_ignore_the_names():
    body = """
        sizes = {name: list(groups).count(name) for name in groups.tolist()}
        loads, homes = [0] * num_folds, {}
        for name in sorted(sizes, key=lambda name: (sizes[name], str(name)))[::-1]:
            homes[name] = loads.index(min(loads))
            loads[homes[name]] += sizes[name]
        return [homes[name] for name in groups.tolist()]"""
    result, text = at_grading("grouped_folds", body)
    assert result.mistakes == ["equal-groups-order"] and "compared as text" in text


ROUNDED = """compute_precision compute_recall compute_f1 pr_curve threshold_for_precision roc_points
    roc_auc scaled_cv_accuracy error_rates multilabel_f1 mcnemar_p_value"""


@pytest.mark.parametrize("route", [in_the_notebook, at_grading])
@pytest.mark.parametrize("exercise", ROUNDED.split())
def test_rounding_is_named_without_an_entry(exercise, route):
    for digits in 2, 4:
        told, text = route(exercise, partial(np.round, decimals=digits))
        assert [finding.id for finding in told.findings] == ["result-rounded"], (digits, text)


@pytest.mark.parametrize("route", [in_the_notebook, at_grading])
@pytest.mark.parametrize("exercise", [SCALED, "error_rates"])
def test_a_percentage_is_named_without_an_entry(exercise, route):
    told, text = route(exercise, partial(np.multiply, 100))
    assert [finding.id for finding in told.findings] == ["percent-not-fraction"], text


def test_a_search_from_zero_is_shown_the_table_of_zeros_and_grading_agrees():
    body = """
        best_k, best = None, 0
        for k in sorted(k_to_accuracies):
            if sum(k_to_accuracies[k]) > best:
                best_k, best = k, sum(k_to_accuracies[k])
        return best_k"""
    text = in_the_notebook("knn_get_best_k", body)[1]
    assert "[0.0, 0.0" in text and "When every accuracy is 0" in text
    result, text = at_grading("knn_get_best_k", body)
    assert (result.status, result.score) == ("failed", pytest.approx(3.77, abs=0.011))
    assert "[0.0, 0.0" in text and "one of the notebook's examples" in text


@pytest.mark.parametrize("route", [in_the_notebook, at_grading])
def test_an_inverted_guard_is_not_taken_for_floor_division(route):
    body = """
        (_, fp), (_, tp) = binary_confusion_matrix(y_true, y_pred)
        return tp / (tp + fp) if tp + fp == 0 else 0.0"""
    assert "cut down" not in route("compute_precision", body)[1]


def test_a_grid_of_any_size_is_known_by_its_symptom():
    edit = "*np.unique(scores)", "*np.linspace(scores.min() - 1, scores.max(), 777)"
    assert at_grading("cheapest_threshold", edit)[0].mistakes == ["between-the-scores"]


def test_training_on_one_fold_is_known_by_the_matrix_in_the_crash():
    body = """
        xs, ys = split_folds(x_train, num_folds), split_folds(y_train, num_folds)
        def accuracy(k, i):
            model = KnnClassifier(xs[i - 2], ys[i - 2])
            return model.check_accuracy(xs[i], ys[i], k, quiet=True)
        return {k: [accuracy(k, i) for i in range(num_folds)] for k in k_choices}"""
    assert at_grading(VALIDATE, body)[0].mistakes == ["trains-on-one-fold"]


def test_a_broken_rule_does_not_pass_for_the_whole_fault():
    result, text = at_grading("error_rates", "confusion += 1\nreturn np.sqrt(confusion)")
    assert result.mistakes == ["changes-arguments"] and "more to mend than the rule" in text


def test_the_example_shows_both_the_repeat_and_the_disorder():
    scope = dict(references("metrics"))
    exec(in_the_notebook("pr_curve", FOR_EACH_ROW)[0].example.code, scope)
    scores = scope["scores"].tolist()
    assert len(set(scores)) < len(scores) and scores != sorted(scores)


def test_causes_that_no_one_input_shows_get_an_input_each():
    body = COUNTS + "return 0.0 if not fp + fn else tp / (tp + fp)"
    result, text = at_grading("compute_precision", body)
    assert set(result.mistakes) == {"perfect-is-zero", "zero-denominator"}
    assert {one.got for one in (result.example, *result.more_examples)} == {
        "0.0",
        "raises ZeroDivisionError",
    }
    assert "shows the first mistake" in text and "shows the second mistake" in text


@pytest.mark.parametrize("route", [in_the_notebook, at_grading])
def test_the_error_and_the_input_shown_are_one_case(route):
    body = "if len(labels) > 4:\n    raise KeyError(labels.tolist())\nreturn labels"
    told, text = route("binary_target", body)
    scope = dict(references("metrics"))
    exec(told.example.code, scope)
    assert f"KeyError: {scope['labels'].tolist()}" in text


def test_a_result_of_another_build_is_described():
    text = in_the_notebook(VALIDATE, "return {k: {'mean': 1} for k in k_choices}")[1]
    assert "item `[1]` of the result is a dict; it should be a sequence of 3 items" in text


def test_an_entry_that_does_not_describe_its_crash_claims_no_other(tmp_path):
    """As in a file from the first release, which had no messages and fewer patterns."""
    data = json.loads((COURSE.released("knn") / file_name("knn")).read_bytes())
    for exercise in data["exercises"].values():
        for entry in exercise["mistakes"] + exercise["in_other_styles"]:
            entry["error"] = ""
            entry.pop("line", None)
    (tmp_path / "old.json").write_text(json.dumps(data))
    old = VisibleChecks(tmp_path / "old.json")
    for exercise, answer in (TWO, "x_train.shape(0)"), (TWO, "[][0]"), (VALIDATE, "[].add(1)"):
        assert in_the_notebook(exercise, answer, old)[0].findings == ()
    on_images_only = ("    dists = x_", "    x_train.sum((1, 2, 3))\n    dists = x_")
    assert in_the_notebook(TWO, on_images_only, old)[0].findings[0].id == "images-only"
