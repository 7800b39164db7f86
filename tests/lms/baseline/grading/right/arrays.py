import numpy as np


def majority_share(labels):
    return np.unique(labels, return_counts=True)[1].max() / len(labels)
