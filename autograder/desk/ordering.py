"""How alike texts are, and an order that puts like beside like. It needs no model or language.

The measure is the cosine of TF-IDF vectors over runs of 2 to 5 characters.
"""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

_CHARACTERS = 3_000  # of a longer text, its beginning and end are compared
_BUCKET_BITS = 20
# Hashed into this many columns, the vectors are dense, and their product is many times quicker.
# That moves a cosine by about 0.02.
_COLUMNS = 2_048
_BLOCK = 300  # the time for an optimal leaf order grows with the cube of this
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def likeness(texts: Sequence[str]) -> np.ndarray:
    """A square matrix: 1 for the same text, and about 0 for two with nothing in common."""
    grams = [_grams(text) for text in texts]
    having = np.zeros(2**_BUCKET_BITS, np.int32)
    for buckets, _ in grams:
        having[buckets] += 1
    rarity = 1 + np.log((1 + len(texts)) / (1 + having))
    vectors = np.zeros((len(texts), _COLUMNS), np.float32)
    for vector, (buckets, counts) in zip(vectors, grams, strict=True):
        signs = np.where(buckets & _COLUMNS, 1, -1)  # so that collisions cancel out
        vector[:] = np.bincount(buckets % _COLUMNS, signs * counts * rarity[buckets], _COLUMNS)
        vector /= np.linalg.norm(vector) or 1
    return vectors @ vectors.T


def like_beside_like(alike: np.ndarray) -> list[int]:
    """The rows of a `likeness` matrix, as the leaves of its average-linkage tree."""
    rough = _leaves(alike, optimal=False)
    blocks = (rough[start : start + _BLOCK] for start in range(0, len(rough), _BLOCK))
    return [
        int(row)
        for block in blocks
        for row in block[_leaves(alike[np.ix_(block, block)], optimal=True)]
    ]


def _leaves(alike: np.ndarray, *, optimal: bool) -> np.ndarray:
    if len(alike) < 3:
        return np.arange(len(alike))
    distances = (1 - squareform(alike, checks=False)).clip(0)
    return leaves_list(linkage(distances, "average", optimal_ordering=optimal))


def _grams(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The hashes of the text's runs of characters, and how often each occurs."""
    if len(text) > _CHARACTERS:
        text = text[: _CHARACTERS // 2] + text[-_CHARACTERS // 2 :]
    plain = f" {' '.join(text.casefold().split())} ".encode("utf-32-le", "replace")
    characters = np.frombuffer(plain, np.uint32).astype(np.uint64)
    hashes, found = characters * _MIXER, []
    for last in range(1, 5):
        hashes = ((hashes ^ (hashes >> np.uint64(29)))[:-1] + characters[last:]) * _MIXER
        found.append(hashes >> np.uint64(64 - _BUCKET_BITS))
    buckets, counts = np.unique(np.concatenate(found), return_counts=True)
    return buckets.astype(np.int32), counts.astype(np.int16)
