def majority_share(labels):
    shares = {}
    for label in labels:
        shares[label] = shares.get(label, 0) + 1 / len(labels)
    return max(shares.values())
