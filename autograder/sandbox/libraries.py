"""Libraries that take a second or more to import.

Once any answer has wanted one, the process that answers are forked from imports it. That process
is not confined, so it runs only these statements, and never one that a student wrote.
"""

import re
from functools import cache

from autograder.sandbox.messages import Order

SHELL = "shell"
IMPORTS = {
    SHELL: "import autograder.sandbox.shell",
    "matplotlib": "import matplotlib.pyplot, matplotlib_inline.backend_inline",
    "pandas": "import pandas",
    "scipy": "import scipy.spatial, scipy.stats",
    "sklearn": "import sklearn.linear_model, sklearn.model_selection, sklearn.neighbors",
    "torch": "import torch, coursekit.checking.torch_modes",
    "torch.optim": "import torch._dynamo",  # the first optimiser imports it, for two seconds
}
_PACKAGES = "|".join(IMPORTS.keys() - {SHELL, "torch.optim"})
_IMPORTED = re.compile(rf"(?:\b(?:import|from) +|%)({_PACKAGES})\b")
_OPTIMISER = re.compile(r"\btorch\.optim\b|\bfrom torch import .*\boptim\b")


def named_in(source: str) -> set[str]:
    """Return the slow libraries that the code imports, as keys of `IMPORTS`."""
    named = set(_IMPORTED.findall(source))
    return named | {"torch", "torch.optim"} if _OPTIMISER.search(source) else named


def wanted_by(order: Order) -> set[str]:
    """Return the slow libraries that the student's code in an order imports."""
    return {name for code in order.definitions.student for name in named_in(code.source)}


@cache
def prepare(name: str) -> None:
    """Import one of the slow libraries into this process, once."""
    exec(IMPORTS[name], {})
    if name == "sklearn":
        _warm_up_sklearn()


def _warm_up_sklearn() -> None:
    """Fit two tiny models, so that scikit-learn fills its caches before the forks.

    That takes a tenth of a second, which each fork would spend again.
    """
    import numpy as np
    from sklearn.linear_model import RidgeClassifier
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from coursekit.estimators import NearestMean

    for estimator in NearestMean(), RidgeClassifier():
        model = make_pipeline(StandardScaler(), estimator)
        cross_val_score(model, np.eye(4), np.array([True, False] * 2), cv=2)
