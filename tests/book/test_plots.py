import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch

from coursekit import plots


@pytest.fixture(autouse=True)
def off_screen():
    plt.switch_backend("agg")
    with plt.rc_context():
        plots.use_style()
        yield
    plt.close("all")


def pixels_of(ax):
    return np.asarray(ax.images[0].get_array())


def test_photographs_and_digits_keep_their_orientation():
    photograph, digit = torch.zeros(3, 32, 32), np.zeros(784)
    photograph[0, 1, 2] = digit[1 * 28 + 2] = 1
    first, second = plots.show_images([photograph, digit]).axes
    assert np.argwhere(pixels_of(first)).tolist() == [[1, 2, 0]]
    assert np.argwhere(pixels_of(second)).tolist() == [[1, 2]]


@pytest.mark.parametrize(("images", "message"), [([], "no images"), ([np.zeros(5)], r"not \(5,\)")])
def test_what_is_not_an_image_is_refused(images, message):
    with pytest.raises(ValueError, match=message):
        plots.show_images(images)


def test_a_gallery_has_a_row_for_each_class_however_few_its_images():
    images = np.arange(3)[:, None] * np.ones(784)
    axes = plots.show_gallery(images, [1, 0, 1], ["zero", "one"], per_class=2).axes
    assert [pixels_of(ax).max() if ax.images else None for ax in axes] == [1, None, 0, 2]
    assert [ax.get_ylabel() for ax in axes[::2]] == ["zero", "one"]


def test_a_matrix_is_annotated_in_full_and_in_place():
    ax = plots.show_matrix([[53057, 1522], [1325, 4096]], "predicted", "true", annotate=True)
    assert {text.get_position(): text.get_text() for text in ax.texts}[1, 0] == "1522"


def test_regions_show_each_answer_where_it_was_given():
    ax = plots.show_regions(lambda grid: grid[:, 0] > 0.5, [[0.0, 0.0], [1.0, 3.0]], [0, 1])
    left, right = (c.get_offsets() for c in ax.collections if len(c.get_offsets()) > 1)
    assert left[:, 0].max() < 0.5 < right[:, 0].min()


def test_lines_differ_without_colour():
    lines = plt.plot(np.zeros((2, 4)))
    assert len({line.get_linestyle() for line in lines}) == 4
