"""Two ways to step between an answer and torch."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch._C import _functorch
from torch.overrides import TorchFunctionMode


class Observed(TorchFunctionMode):
    """Reports each torch call, with the bytes that its result occupies."""

    def __init__(self, report: Callable[[Callable[..., Any], int], None]) -> None:
        super().__init__()
        self._report = report

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        self._report(func, _bytes(result) if isinstance(result, torch.Tensor) else 0)
        return result


class OnTheCpu(TorchFunctionMode):
    """Keeps on the CPU what an answer written in Colab sends to a GPU."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is torch.Tensor.cuda:
            return args[0].clone()  # a real move would copy too
        return func(*map(_cpu, args), **{name: _cpu(value) for name, value in kwargs.items()})


def _cpu(value: Any) -> Any:
    on_gpu = isinstance(value, str | torch.device) and str(value).startswith(("cuda", "mps"))
    return "cpu" if on_gpu else value


def _bytes(tensor: torch.Tensor) -> int:
    while _functorch.is_batchedtensor(tensor):  # vmap hides a dimension, not its memory
        tensor = _functorch.get_unwrapped(tensor)
    if tensor.layout != torch.strided:
        return 0
    # An expanded view is free, so count the storage and not the shape.
    return min(tensor.untyped_storage().nbytes(), math.prod(tensor.shape) * tensor.element_size())
