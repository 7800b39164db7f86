"""The course's one plotting style.

Figures keep their own white ground, so they read the same on a light or a dark page, and no
series or class is told from another by colour alone.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator

if TYPE_CHECKING:
    import torch

__all__ = [
    "COLOURS",
    "GREY",
    "show_gallery",
    "show_image",
    "show_images",
    "show_matrix",
    "show_regions",
    "use_style",
]

# Blue, vermilion, green, purple, orange and sky blue, from Okabe and Ito's colour-blind-safe set.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY = "#666666"  # for baselines, chance and notes
_INK = "#222222"
_LINES = ("-", "--", "-.", ":", (0, (6, 2, 1, 2, 1, 2)), (0, (8, 3)))
_GRID_MARKS = (".", "_", "+", "|", "x", "1")
_STAR = Path.unit_regular_star(5, innerCircle=0.6)  # stout enough to hold a digit
_INCHES_PER_IMAGE = 0.85
_DIGIT_SIDE = 28


def use_style() -> None:
    """Give every later figure the course's look. Successive lines differ in colour and dashes."""
    plt.rcParams.update(
        {
            "axes.axisbelow": True,
            "axes.edgecolor": GREY,
            "axes.facecolor": "white",
            "axes.grid": True,
            "axes.labelcolor": _INK,
            "axes.prop_cycle": cycler(color=COLOURS) + cycler(linestyle=_LINES),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": "medium",
            "figure.constrained_layout.use": True,
            "figure.dpi": 110,
            "figure.facecolor": "white",
            "figure.figsize": (6.4, 3.8),
            "font.size": 11,
            "grid.color": "#e6e6e6",
            "image.cmap": "cividis",
            "legend.edgecolor": "none",
            "lines.linewidth": 2,
            "text.color": _INK,
            "xtick.color": _INK,
            "ytick.color": _INK,
        }
    )


def show_image(image: Any, title: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw one `(3, height, width)` photograph in [0, 1], or one grey image, dark ink on white.

    A grey image is a matrix, or a digit as a vector of 784 pixels.
    """
    pixels = np.asarray(image)
    if pixels.shape == (_DIGIT_SIDE**2,):
        pixels = pixels.reshape(_DIGIT_SIDE, _DIGIT_SIDE)
    elif pixels.ndim == 3 and len(pixels) == 3:
        pixels = pixels.transpose(1, 2, 0)
    elif pixels.ndim != 2:
        raise ValueError(
            f"An image has shape (3, height, width), (height, width) or (784,), not {pixels.shape}."
        )
    ax = ax or plt.subplots(figsize=(2, 2))[1]
    ax.imshow(pixels, cmap="gray_r", interpolation="nearest")
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    if title is not None:
        ax.set_title(title, fontsize="small", pad=3)
    return ax


def show_images(
    images: Any,
    titles: Sequence[object] | None = None,
    columns: int = 10,
    *,
    row_labels: Sequence[str] = (),
    size: float = _INCHES_PER_IMAGE,
) -> Figure:
    """Draw images in rows, each `size` inches wide. `figure.axes[i]` holds image `i`."""
    figure, grid = _image_grid(len(images), columns, size, titled=titles is not None)
    for index, (image, ax) in enumerate(zip(images, grid.flat, strict=False)):
        show_image(image, None if titles is None else str(titles[index]), ax)
    for ax in grid.flat[len(images) :]:
        ax.set_axis_off()
    for label, ax in zip(row_labels, grid[:, 0], strict=False):
        _label_row(ax, label)
    return figure


def show_gallery(
    images: Any, labels: Any, class_names: Sequence[object], per_class: int = 8
) -> Figure:
    """Draw the first images of each class, one class to a row. Label `i` is `class_names[i]`."""
    figure, grid = _image_grid(len(class_names) * per_class, per_class, 0.62, titled=False)
    for label, (name, row) in enumerate(zip(class_names, grid, strict=True)):
        members = np.flatnonzero(np.asarray(labels) == label)
        for member, ax in zip(members, row, strict=False):
            show_image(images[member], ax=ax)
        for ax in row[len(members) :]:
            ax.set_axis_off()
        _label_row(row[0], str(name))
    return figure


def show_matrix(
    matrix: Any, xlabel: str, ylabel: str, annotate: bool | str = False, ax: Axes | None = None
) -> Axes:
    """Draw a matrix as an image: the larger a value, the brighter its cell.

    `annotate` writes the values in the cells in place of a colour bar. It may be a format: ".0%".
    """
    values = np.asarray(matrix)
    ax = ax or plt.subplots(figsize=(6, 4.8))[1]
    picture = ax.imshow(values, cmap="cividis", aspect="auto", interpolation="nearest")
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.grid(False)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]))
    if not annotate:
        ax.figure.colorbar(picture, ax=ax)
        return ax
    middle = np.mean(picture.get_clim())
    usual = "d" if values.dtype.kind in "iub" else ".3g"
    for (row, column), value in np.ndenumerate(values):
        text = format(value.item(), usual if annotate is True else annotate)
        colour = "black" if value > middle else "white"
        ax.text(column, row, text, ha="center", va="center", color=colour, fontsize="small")
    return ax


def show_regions(
    predict: Callable[["torch.Tensor"], Any], points: Any, labels: Any, ax: Axes | None = None
) -> Axes:
    """Draw what `predict` answers on a grid of test points, behind the training points as stars.

    `predict` takes a float32 tensor of shape `(n, 2)` and returns `n` labels. Where it returns
    a negative label, the grid is left grey, for "undecided".
    """
    import torch  # here, so that Part II does not wait for it

    points = np.asarray(points)
    margin = 0.08 * (np.ptp(points) or 1)
    xs, ys = np.meshgrid(*(np.linspace(p.min() - margin, p.max() + margin, 150) for p in points.T))
    queries = torch.tensor(np.c_[xs.ravel(), ys.ravel()], dtype=torch.float32)
    answers = np.asarray(predict(queries)).astype(int).reshape(xs.shape)

    ax = ax or plt.subplots(figsize=(4.4, 4.4))[1]
    dotted = np.zeros(xs.shape, bool)
    dotted[3::6, 3::6] = True
    for label in np.unique(answers):
        region = answers == label
        colour = COLOURS[label % len(COLOURS)] if label >= 0 else "#bbbbbb"
        ax.contourf(xs, ys, region, [0.5, 1.5], colors=[_tint(colour) if label >= 0 else colour])
        if not region.all():
            ax.contour(xs, ys, region, [0.5], colors=_INK, linewidths=0.6)
        if label >= 0:
            mark = _GRID_MARKS[label % len(_GRID_MARKS)]
            shown = region & dotted
            ax.scatter(xs[shown], ys[shown], s=12, c=colour, marker=mark, linewidths=0.7)
    for (x, y), label in zip(points, np.asarray(labels).astype(int), strict=True):
        colour = COLOURS[label % len(COLOURS)]
        ax.scatter(
            x, y, s=330, c=colour, marker=_STAR, edgecolors="white", linewidths=0.7, zorder=3
        )
        ax.text(x, y, str(label), color="white", size=8, weight="bold", ha="center", va="center")
    ax.set(xlabel="feature 1", ylabel="feature 2", aspect="equal")
    ax.grid(False)
    return ax


def _image_grid(count: int, columns: int, size: float, *, titled: bool) -> tuple[Figure, Any]:
    if count == 0:
        raise ValueError("There are no images to show.")
    columns = min(columns, count)
    rows = -(-count // columns)
    height = rows * (size + 0.22 * titled)
    # Constrained layout takes seconds on a grid of a hundred axes.
    figure = plt.figure(figsize=(columns * size, height), layout="none")
    grid = figure.subplots(rows, columns, squeeze=False)
    figure.subplots_adjust(0, 0, 1, 1 - 0.22 * titled / height, 0.06, 0.06 + 0.25 * titled / size)
    return figure, grid


def _label_row(ax: Axes, label: str) -> None:
    ax.set_ylabel(label, rotation=0, ha="right", va="center")


def _tint(colour: str) -> tuple[float, ...]:
    return tuple(0.8 + 0.2 * channel for channel in to_rgb(colour))
