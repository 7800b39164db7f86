from collections import Counter


def majority_share(labels):
    return Counter(labels).most_common(1)[0][1] / len(labels)
