"""Known mistakes in the binary target, the confusion matrix, precision, recall and F1."""

from itertools import permutations

import numpy as np
from sklearn import metrics

from autograder.checks.spec import mistake

from .outcome_checks import CONFUSION, F1, PRECISION, RATES, RECALL, TARGET


def cells(y_true: np.ndarray, y_pred: np.ndarray) -> list[int]:
    """TN, FP, FN and TP."""
    return [int(np.sum((y_true == t) & (y_pred == p))) for t in (0, 1) for p in (0, 1)]


def ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else 0.0


def both_rates(y_true: np.ndarray, y_pred: np.ndarray) -> tuple[float, float]:
    _, fp, fn, tp = cells(y_true, y_pred)
    return ratio(tp, tp + fp), ratio(tp, tp + fn)


# binary_target


@mistake("strings-never-match", TARGET)
def _(right, labels, digit):
    """String labels never match. `"5"` is not equal to `5`, and NumPy answers `False` without a
    warning. Bring the labels and the digit to one type before you compare them."""
    return right(labels, digit) if labels.dtype.kind in "iu" else labels == digit


@mistake("integers-never-match", TARGET)
def _(right, labels, digit):
    """Integer labels never match, as when they are compared with a string. The labels may come as
    either type, so converting the digit alone cannot be enough."""
    return labels == str(digit) if labels.dtype.kind in "iu" else right(labels, digit)


@mistake("object-strings-missed", TARGET)
def _(labels, digit):
    """Strings match in an array of dtype `str` but not in one of dtype `object`, which is how
    OpenML gives them. A conversion that does not depend on the dtype would cover both."""
    return labels == (str(digit) if labels.dtype.kind == "U" else digit)


@mistake("unicode-strings-missed", TARGET)
def _(labels, digit):
    """Strings match in an array of dtype `object` but not in one of dtype `str`. A conversion that
    does not depend on the dtype would cover both."""
    return labels == (str(digit) if labels.dtype == object else digit)


@mistake("small-integers-missed", TARGET)
def _(labels, digit):
    """Labels of dtype `uint8` are not treated as integers. NumPy has many integer types, and a
    test such as `dtype == int` recognises only one of them."""
    return labels == (digit if labels.dtype == int else str(digit))


@mistake("digit-ignored", TARGET)
def _(right, labels, digit):
    """It always looks for 5s. Use the `digit` argument, so that it can build any detector."""
    return right(labels, 5)


@mistake("target-not-bool", TARGET)
def _(right, labels, digit):
    """The right labels are marked, but with numbers where the contract asks for a bool array. It
    matters: as an index, bools select rows, whereas 0 and 1 are row numbers."""
    return right(labels, digit).astype(int)


@mistake("target-not-bool", TARGET)
def _(right, labels, digit):
    return right(labels, digit).astype(float)


@mistake("target-inverted", TARGET)
def _(right, labels, digit):
    """Every label is marked except the digit. The digit is the positive class, so it gets
    `True`."""
    return ~right(labels, digit)


@mistake("target-is-a-range", TARGET)
def _(labels, digit):
    """Larger digits are marked too. Only labels equal to `digit` are positive."""
    return labels.astype(int) >= digit


@mistake("matches-only", TARGET)
def _(right, labels, digit):
    """You return only the matches, or their positions. The target needs one yes or no for every
    label, so that it stays in line with the images."""
    return labels[right(labels, digit)]


for locate in np.nonzero, np.flatnonzero:

    @mistake("matches-only", TARGET)
    def _(right, labels, digit, locate=locate):
        return locate(right(labels, digit))


@mistake("whole-array-converted", TARGET, error="converted to Python scalars")
def _(labels, digit):
    """Python's `int()` converts one value, not an array of them. Arrays have a method of their
    own for changing type."""
    return int(labels) == digit


@mistake("whole-array-converted", TARGET)
def _(labels, digit):
    return str(labels) == str(digit)


# binary_confusion_matrix


@mistake("matrix-transposed", CONFUSION)
def _(right, y_true, y_pred):
    """FP and FN have changed places, so your matrix is the transpose of the right one. Rows are
    true classes: a false positive is truly negative, and belongs in the first row."""
    return right(y_pred, y_true)


@mistake("positives-first", CONFUSION)
def _(right, y_true, y_pred):
    """Your matrix is [[TP, FN], [FP, TN]]. Some books put the positive class first; here the
    negative class comes first in both the rows and the columns."""
    return np.flip(right(y_true, y_pred))


@mistake("diagonal-swapped", CONFUSION)
def _(right, y_true, y_pred):
    """TP and TN have changed places. The top left cell counts rows that are negative and are
    predicted negative."""
    return np.flip(right(y_true, y_pred)).T


for order in permutations(range(4)):
    if {order[0], order[3]} != {0, 3}:

        @mistake("cells-misplaced", CONFUSION)
        def _(y_true, y_pred, order=order):
            """The four counts are right but stand in the wrong cells. The row says what is true and
            the column what was predicted, so the right answers lie on the diagonal."""
            return np.take(cells(y_true, y_pred), order).reshape(2, 2)


for order in (0, 1, 2, 3), (3, 1, 2, 0), (3, 0, 1, 2), (3, 1, 0, 2), (3, 2, 1, 0):

    @mistake("matrix-flat", CONFUSION)
    def _(y_true, y_pred, order=order):
        """You return four counts in a row. Arrange them in two rows of two, as the docstring
        does."""
        return np.take(cells(y_true, y_pred), order)


@mistake("shares-not-counts", CONFUSION)
def _(right, y_true, y_pred):
    """Your cells are shares of all the rows. A confusion matrix holds the counts themselves."""
    return right(y_true, y_pred) / len(y_true)


@mistake("absent-class-dropped", CONFUSION)
def _(right, y_true, y_pred):
    """When a class does not occur, your matrix loses its row or column. Its size must not depend
    on the labels: an absent class keeps its place and gets zeros."""
    present = np.union1d(y_true, y_pred).astype(int)
    return right(y_true, y_pred)[np.ix_(present, present)]


@mistake("absent-class-dropped", CONFUSION)
def _(right, y_true, y_pred):
    present = np.unique(y_true).astype(int)
    return right(y_true, y_pred)[np.ix_(present, present)]


@mistake("absent-class-dropped", CONFUSION)
def _(right, y_true, y_pred):
    return right(y_true, y_pred)[np.ix_(*(np.unique(y).astype(int) for y in (y_true, y_pred)))]


@mistake("absent-class-dropped", CONFUSION, error="reshape")
def _(y_true, y_pred):
    return np.bincount(2 * y_true + y_pred).reshape(2, 2)


for classes_of in np.union1d, lambda y_true, y_pred: np.unique(y_true):

    @mistake("absent-class-dropped", CONFUSION)
    def _(y_true, y_pred, classes_of=classes_of):
        classes = classes_of(y_true, y_pred).astype(int).tolist()
        matrix = np.zeros((len(classes), len(classes)))
        for true, predicted in zip(y_true.tolist(), y_pred.tolist(), strict=True):
            matrix[classes.index(true), classes.index(predicted)] += 1
        return matrix


@mistake("absent-class-dropped", CONFUSION)
def _(y_true, y_pred):
    _, positions = np.unique([y_true, y_pred], return_inverse=True)
    return np.reshape(cells(*positions.reshape(2, -1)), (2, 2))


for count in np.sum, np.count_nonzero:
    for both in np.bitwise_and, np.logical_and, np.multiply:

        @mistake("tilde-on-integers", CONFUSION)
        def _(y_true, y_pred, count=count, both=both):
            """It works for bool labels but not for 0/1, just as when `~` is applied to integers.
            There it flips bits and does not mean "not": `~0` is -1 and `~1` is -2."""
            return [[count(both(t, p)) for p in (~y_pred, y_pred)] for t in (~y_true, y_true)]


@mistake("bools-as-indices", CONFUSION)
def _(y_true, y_pred):
    """It works for 0/1 labels but not for bools, just as when the labels are used as indices. In
    NumPy, `True` and `False` index as masks, not as positions 1 and 0."""
    matrix = np.zeros((2, 2), int)
    for true, predicted in zip(y_true, y_pred, strict=True):
        matrix[true, predicted] += 1
    return matrix


@mistake("bools-as-indices", CONFUSION)
def _(y_true, y_pred):
    matrix = np.zeros((2, 2), int)
    for true, predicted in zip(y_true, y_pred, strict=True):
        matrix[true][predicted] += 1
    return matrix


@mistake("bools-as-indices", CONFUSION, error="boolean index")
def _(y_true, y_pred):
    matrix = np.zeros((2, 2), int)
    np.add.at(matrix, (y_true, y_pred), 1)
    return matrix


@mistake("bools-as-indices", CONFUSION, error="list indices|as an integer|as an index")
def _(y_true, y_pred):
    matrix = [[0, 0], [0, 0]]
    for true, predicted in zip(y_true, y_pred, strict=True):
        matrix[true][predicted] += 1
    return matrix


@mistake("integers-as-masks", CONFUSION)
def _(y_true, y_pred):
    """It works for bool labels but not for 0/1, just as when one array is used to index the other.
    Bools select rows, but integers are row numbers: they pick rows 0 and 1 again and again."""
    return [[np.sum(y_pred[rows] == p) for p in (0, 1)] for rows in (~y_true, y_true)]


@mistake("repeats-counted-once", CONFUSION)
def _(right, y_true, y_pred):
    """No cell counts past 1. Either a count is set instead of increased, or whole arrays index a
    `+=`, which adds to each cell once however often that cell is named."""
    return np.minimum(right(y_true, y_pred), 1)


@mistake("or-for-and", CONFUSION)
def _(y_true, y_pred):
    """A row is counted when either of a cell's conditions holds. It belongs in a cell only when
    both do, so the four counts add up to the number of rows."""
    return [[np.sum((y_true == t) | (y_pred == p)) for p in (0, 1)] for t in (0, 1)]


@mistake("bool-arithmetic", CONFUSION)
def _(y_true, y_pred):
    """It works for 0/1 labels but not for bools, just as when the two arrays are added or
    subtracted. For NumPy's bools `True + True` is `True`, not 2, and `-` is an error."""
    return [
        [np.sum(y_true + y_pred == 0), np.sum(y_pred > y_true)],
        [np.sum(y_pred < y_true), np.sum(y_true + y_pred == 2)],
    ]


@mistake("bool-arithmetic", CONFUSION, error="boolean subtract")
def _(y_true, y_pred):
    _, fp, fn, _ = cells(y_true, y_true - (y_true - y_pred))
    return [[np.sum(y_true + y_pred == 0), fp], [fn, np.sum(y_true + y_pred == 2)]]


@mistake("nothing-counted", CONFUSION)
def _(y_true, y_pred):
    """Every count is zero. If you test labels with `is True`, note that a NumPy bool is a different
    object from Python's `True`; otherwise check that your counts reach the result."""
    return np.zeros((2, 2), int)


for small in np.uint8, np.int8, np.int16:

    @mistake("counts-overflow", CONFUSION)
    def _(y_true, y_pred, small=small):
        """Large counts wrap around, because they are kept in a small integer type. Use NumPy's
        default integers."""
        return np.reshape(cells(y_true, y_pred), (2, 2)).astype(small)


for rows in slice(1, None), slice(-1):

    @mistake("row-skipped", CONFUSION)
    def _(y_true, y_pred, rows=rows):
        """The first or the last row is not counted. Check the ends of your loop's range."""
        return np.reshape(cells(y_true[rows], y_pred[rows]), (2, 2))


@mistake("return-inside-loop", CONFUSION)
def _(y_true, y_pred):
    """Only the first row is counted. Is your `return` indented inside the loop?"""
    return np.reshape(cells(y_true[:1], y_pred[:1]), (2, 2))


@mistake("and-on-arrays", CONFUSION, *RATES, error="truth value of an array")
def _(y_true, y_pred):
    """A whole array is used where Python needs one `True` or `False`. `and`, `not` and `if` do not
    work item by item. `&` does, but it binds before `==`, so each comparison needs brackets."""
    return np.sum(y_true == 1 and y_pred == 1)


# compute_precision, compute_recall and compute_f1

# For each exercise, the inputs on which one or another way of writing it divides by zero.
UNDEFINED = [
    (PRECISION, lambda y_true, y_pred: not y_pred.any()),
    (RECALL, lambda y_true, y_pred: not y_true.any()),
    (F1, lambda y_true, y_pred: not (y_true.any() or y_pred.any())),
    (F1, lambda y_true, y_pred: not (y_true.any() and y_pred.any())),
    (F1, lambda y_true, y_pred: not (y_true * y_pred).any()),
]

for exercise, undefined in UNDEFINED:
    for nothing in np.nan, None:

        @mistake("zero-denominator", exercise)
        def _(right, y_true, y_pred, undefined=undefined, nothing=nothing):
            """It is right until a denominator is zero, and then it gives no number. The contract
            asks for 0.0 there. Test the denominator before you divide: with NumPy numbers, 0/0
            is `nan` and raises nothing that `except` could catch."""
            return nothing if undefined(y_true, y_pred) else right(y_true, y_pred)

    @mistake("zero-denominator", exercise, error="ZeroDivisionError")
    def _(right, y_true, y_pred, undefined=undefined):
        return right(y_true, y_pred) + 0 / (not undefined(y_true, y_pred))

    @mistake("undefined-is-one", exercise)
    def _(right, y_true, y_pred, undefined=undefined):
        """Where a denominator is zero you return 1. That would give a perfect mark to a detector
        that finds nothing; our convention is 0.0."""
        return 1.0 if undefined(y_true, y_pred) else right(y_true, y_pred)


@mistake("zero-denominator", F1, error="ZeroDivisionError")
def _(y_true, y_pred):
    _, fp, fn, tp = np.array(cells(y_true, y_pred))
    precision, recall = ratio(tp, tp + fp), ratio(tp, tp + fn)
    return 2 * precision * recall / (precision + recall)


@mistake("zero-denominator", F1)
def _(y_true, y_pred):
    _, fp, fn, tp = np.array(cells(y_true, y_pred))
    return np.nan if tp == 0 and (fp == 0) != (fn == 0) else ratio(2 * tp, 2 * tp + fp + fn)


for exercise, other in (PRECISION, 0), (RECALL, 1):

    @mistake("wrong-count-guarded", exercise)
    def _(right, *labels, other=other):
        """The result is `nan` on an input where the denominator is zero, though other empty cases
        come out right. Test the very number that you divide by."""
        return np.nan if labels[other].any() and not labels[1 - other].any() else right(*labels)


@mistake("perfect-is-zero", *RATES)
def _(right, y_true, y_pred):
    """A detector that makes no error gets 0. Only a whole denominator of zero is a special case,
    not a zero among its terms."""
    return 0.0 if np.array_equal(y_true, y_pred) else right(y_true, y_pred)


@mistake("precision-recall-swapped", PRECISION, RECALL)
def _(right, y_true, y_pred):
    """Precision and recall are mixed up. Precision is a share of the rows *predicted* positive;
    recall is a share of the rows that *are* positive. Check which is FP and which FN."""
    return right(y_pred, y_true)


@mistake("negative-class-measured", *RATES)
def _(right, y_true, y_pred):
    """This is the measure for the negative class. The positive class is `True` or 1, and its
    hits, TP, stand in the bottom right cell of the matrix."""
    return right(y_true == 0, y_pred == 0)


@mistake("negative-class-measured", PRECISION, RECALL)
def _(right, y_true, y_pred):
    return right(y_pred == 0, y_true == 0)


@mistake("accuracy-instead", *RATES)
def _(y_true, y_pred):
    """This is the accuracy: the share of all rows that are right. True negatives have no part in
    precision, recall or F1, which is why a rare class cannot hide behind them."""
    return np.mean(y_true == y_pred)


@mistake("divided-by-all-rows", PRECISION, RECALL)
def _(y_true, y_pred):
    """You divide the true positives by the number of all rows. The denominator is one row or one
    column of the confusion matrix, not the whole of it."""
    return np.mean(y_true * y_pred)


for exercise, side in (PRECISION, 1), (RECALL, 0):

    @mistake("true-negatives-as-hits", exercise)
    def _(*labels, side=side):
        """Your numerator counts every row on which label and prediction agree, true negatives
        included. A true positive must also be positive."""
        return ratio(np.sum(labels[0] == labels[1]), labels[side].sum())

    @mistake("divided-by-errors-only", exercise)
    def _(*labels, side=side):
        """You divide the hits by the errors alone, so the result can pass 1. The denominator
        includes the true positives too."""
        hits = cells(*labels)[3]
        return ratio(hits, labels[side].sum() - hits)

    @mistake("errors-on-top", exercise)
    def _(*labels, side=side):
        """This is one minus the right value: your numerator counts the errors, not the hits."""
        return ratio(labels[side].sum() - cells(*labels)[3], labels[side].sum())

    @mistake("divided-by-correct-rows", exercise)
    def _(y_true, y_pred):
        """You divide TP by TP + TN. The denominator adds one kind of *error* to the true
        positives."""
        tn, _, _, tp = cells(y_true, y_pred)
        return ratio(tp, tp + tn)

    @mistake("brackets-missing", exercise)
    def _(*labels, side=side):
        """Your results match a denominator without brackets. Division comes before addition, so
        `a / b + c` divides by `b` alone."""
        hits, total = np.int64(cells(*labels)[3]), labels[side].sum()
        return hits / hits + total - hits if total else 0.0

    @mistake("integers-as-masks", exercise)
    def _(*labels, side=side):
        """It works for bool labels but not for 0/1, just as when one array is used to index the
        other. Bools select rows, but integers are row numbers: they pick rows 0 and 1."""
        return ratio(labels[1 - side][labels[side]].sum(), labels[side].sum())

    @mistake("integers-as-masks", exercise)
    def _(*labels, side=side):
        return labels[1 - side][labels[side]].mean() if labels[side].any() else 0.0

    for count, both in (np.sum, np.multiply), (np.sum, np.logical_and):

        @mistake("tilde-on-integers", exercise)
        def _(*labels, side=side, count=count, both=both):
            """It works for bool labels but not for 0/1, just as when `~` is applied to integers.
            There it flips bits and does not mean "not": `~0` is -1 and `~1` is -2."""
            hits = count(both(*labels))
            return ratio(hits, hits + count(both(labels[side], ~labels[1 - side])))

    for hits_in in np.dot, lambda y_true, y_pred: np.sum(y_true + y_pred == 2):

        @mistake("bool-arithmetic", exercise)
        def _(*labels, side=side, hits_in=hits_in):
            """It works for 0/1 labels but not for bools, just as when the two arrays are added or
            multiplied as vectors. For NumPy's bools `True + True` is `True`, not 2."""
            return ratio(hits_in(*labels), labels[side].sum())

    for extra in 1, 1e-2, 1e-3, 1e-4, 1e-5:

        @mistake("denominator-padded", exercise)
        def _(*labels, side=side, extra=extra):
            """Your results are too small, as if something were added to the denominator to keep it
            from zero. That shifts every result. Treat the zero case separately."""
            return cells(*labels)[3] / (labels[side].sum() + extra)


@mistake("f1-arithmetic-mean", F1)
def _(y_true, y_pred):
    """This is the ordinary mean of precision and recall. F1 is their harmonic mean, which is low
    as soon as either of them is."""
    return sum(both_rates(y_true, y_pred)) / 2


@mistake("f1-geometric-mean", F1)
def _(y_true, y_pred):
    """This is the geometric mean of precision and recall, the root of their product. F1 is their
    harmonic mean."""
    return np.sqrt(np.prod(both_rates(y_true, y_pred)))


@mistake("f1-halved", F1)
def _(right, y_true, y_pred):
    """Your results are half the right ones: a factor of 2 is missing. A mean of two equal numbers
    should be that number, so try your formula on precision 1 and recall 1."""
    return right(y_true, y_pred) / 2


@mistake("brackets-missing", F1)
def _(y_true, y_pred):
    """Your results match a denominator without brackets. Division comes before addition, so
    `a / b + c` divides by `b` alone."""
    precision, recall = both_rates(y_true, y_pred)
    return ratio(2 * precision * recall, precision) + recall


for factor in 1, 2:

    @mistake("f1-hits-counted-once", F1)
    def _(y_true, y_pred, factor=factor):
        """Your denominator is TP + FP + FN. The true positives are part of both precision and
        recall, so in F1 they count twice, above and below the line."""
        _, fp, fn, tp = cells(y_true, y_pred)
        return ratio(factor * tp, tp + fp + fn)


for which in 0, 1:

    @mistake("f1-of-one-rate", F1)
    def _(y_true, y_pred, which=which):
        """Your F1 equals the precision alone, or the recall alone. Is the same one used twice?"""
        return both_rates(y_true, y_pred)[which]


@mistake("f1-upside-down", F1)
def _(right, y_true, y_pred):
    """You return 1 divided by F1. A harmonic mean averages the reciprocals, and then takes the
    reciprocal again."""
    return ratio(1, right(y_true, y_pred))


@mistake("floor-division", *RATES)
def _(right, y_true, y_pred):
    """Every fraction is cut down to a whole number. `//` and `int()` drop the decimals."""
    return np.floor(right(y_true, y_pred))


@mistake("changes-arguments", CONFUSION, *RATES)
def _(right, y_true, y_pred):
    """It overwrites one of its arguments, so the caller's labels are different afterwards.
    Operators such as `&=` and `*=` work in place; build a new array."""
    result = right(y_true, y_pred)
    y_pred *= y_true.astype(bool)
    return result


for exercise, shortcut in zip(
    RATES, (metrics.precision_score, metrics.recall_score, metrics.f1_score), strict=True
):

    @mistake("banned-shortcut", exercise)
    def _(y_true, y_pred, shortcut=shortcut):
        """It calls `sklearn.metrics`, which is what this exercise asks you to build. Work from the
        counts of the four outcomes, and use the library only to compare afterwards."""
        return shortcut(y_true, y_pred)


@mistake("banned-shortcut", CONFUSION)
def _(y_true, y_pred):
    """It calls `sklearn.metrics`, which is what this exercise asks you to build. Count the four
    outcomes yourself, and use the library only to compare afterwards."""
    return metrics.confusion_matrix(y_true, y_pred, labels=[0, 1])
