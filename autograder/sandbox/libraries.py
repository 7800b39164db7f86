"""Libraries that take a second or more to import.

Once any answer has wanted one, the process that answers are forked from imports it. That process
is not confined, so it runs only these statements, and never one that a student wrote.
"""

import re

from autograder.sandbox.messages import Order

IMPORTS = {
    "scipy": "import scipy.spatial, scipy.stats",
    "sklearn": "import sklearn.linear_model, sklearn.model_selection, sklearn.neighbors",
    "torch": "import torch",
}
_IMPORTED = re.compile(rf"\b(?:import|from) +({'|'.join(IMPORTS)})\b")


def wanted_by(order: Order) -> set[str]:
    return {name for code in order.definitions.student for name in _IMPORTED.findall(code.source)}
