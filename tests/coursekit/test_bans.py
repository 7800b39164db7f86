from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursekit.checking.bans import Bans

NAMES = st.sampled_from(["a", "b", "ab"])
MODULES = st.lists(NAMES, min_size=1, max_size=3).map(".".join)
PIECES = st.sampled_from(["a", "b", "ab", "*", "a*", "?", "[ab]", "*b"])
PATTERNS = st.lists(PIECES, min_size=1, max_size=4).map(".".join)


@given(st.lists(PATTERNS, max_size=4), st.lists(st.tuples(MODULES, NAMES), min_size=20))
def test_passing_over_a_module_never_hides_a_banned_function(patterns, functions):
    bans = Bans(tuple(patterns))
    for module, name in functions:
        is_banned = any(fnmatchcase(f"{module}.{name}", pattern) for pattern in patterns)
        assert bans.cover(module, name) == is_banned


@pytest.mark.parametrize("module", ["numpy", "sklearn.metrics_extra", "sklearn.base", "builtins"])
def test_a_module_that_no_pattern_reaches_is_passed_over(module):
    assert Bans(("sklearn.metrics.*", "torch.cdist"))[module] is None
