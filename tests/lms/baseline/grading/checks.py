from autograder.checks import Call, Exercise, mistake

share = Exercise("majority_share", see="never-five-baseline")
share.example(Call(labels=[0, 1, 1, 1]))


@share.check(weight=3)
def two_labels(rng, size):
    """Works on two labels, one commoner than the other."""
    labels = [0] * size + [1] * int(rng.integers(size + 1, 4 * size))
    return Call(labels=rng.permutation(labels).tolist())


@share.check(weight=1)
def several_labels(rng, size):
    """Works when no label makes up half of the list."""
    labels = [2, 3, 4, 5] * size + [3] * int(rng.integers(1, size + 1))
    return Call(labels=rng.permutation(labels).tolist())


@mistake("percent", share)
def percent(right, labels):
    """You returned a percentage. Return a fraction, between 0 and 1."""
    return 100 * right(labels)


@mistake("share-of-ones", share)
def share_of_ones(labels):
    """You counted the label 1, but the commonest label can be any of them."""
    return labels.count(1) / len(labels)
