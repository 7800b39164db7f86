"""The regions and folds explorers, against scikit-learn and torch."""

import json
import re

import numpy as np
import pytest
import torch
from sklearn.neighbors import KNeighborsClassifier

REGIONS, FOLDS = "#explorer-regions", "#explorer-folds"
GRID = np.array([(x, y) for y in range(101) for x in range(101)])


def stored_points(page):
    """In whole tenths, as the explorer holds them."""
    data = json.loads(page.locator(f"{REGIONS} script[type='application/json']").text_content())
    return np.rint(10 * np.array(data["points"])), np.array(data["labels"])


def votes(points, labels, queries, k):
    """scikit-learn's counts and winners. Of equally distant points, the earlier is the nearer."""

    def distances(rows):
        return ((rows[:, None] - points) ** 2).sum(axis=2) + np.arange(len(points)) / 100

    model = KNeighborsClassifier(k, metric="precomputed").fit(distances(points), labels)
    return np.rint(k * model.predict_proba(distances(queries))), model.predict(distances(queries))


def is_tied(counts):
    return (counts == counts.max(axis=1, keepdims=True)).sum(axis=1) > 1


def painted(page, selector):
    path = page.locator(f"{REGIONS} {selector}").get_attribute("d")
    corners = re.findall(r"M([-\d.]+),([-\d.]+)", path)
    return {(float(left) + 0.5, 99.5 - float(top)) for left, top in corners}


def assert_map_is_right(page, points, labels, k):
    counts, winners = votes(points, labels, GRID, k)
    for label in range(3):
        assert painted(page, f".region.c{label}") == set(map(tuple, GRID[winners == label]))
    assert painted(page, ".ties") == set(map(tuple, GRID[is_tied(counts)]))
    assert page.locator(".tied-share").inner_text() == f"{is_tied(counts).mean():.1%}"
    right = (votes(points, labels, points, k)[1] == labels).sum()
    assert page.locator(".own-score").inner_text() == f"{right} of {len(points)}"


def position(page, x, y):
    """Where on the screen the map shows (x, y)."""
    picture = page.locator(f"{REGIONS} svg")
    picture.evaluate("map => map.scrollIntoView({block: 'center', behavior: 'instant'})")
    box = picture.bounding_box()
    return box["x"] + box["width"] * (x + 0.5) / 101, box["y"] + box["height"] * (100.5 - y) / 101


def test_regions_and_ties_are_scikit_learns(open_page):
    page = open_page("the-vote")
    points, labels = stored_points(page)
    for k in 1, 2, 3, 4, 9, 30:
        page.locator(f"{REGIONS} [name=k]").fill(str(k))
        assert_map_is_right(page, points, labels, k)


def test_clicking_a_tied_place_shows_its_vote(open_page):
    page = open_page("the-vote")
    points, labels = stored_points(page)
    page.locator(f"{REGIONS} [name=k]").fill("2")
    counts, _ = votes(points, labels, GRID, 2)
    clear_of_points = np.linalg.norm(GRID[:, None] - points, axis=2).min(axis=1) > 6
    places = GRID[(counts == [0, 1, 1]).all(axis=1) & clear_of_points]
    page.mouse.click(*position(page, *places[len(places) // 2]))
    assert page.locator(f"{REGIONS} .votes").all_inner_texts() == ["0", "1", "1"]
    verdict = page.locator(f"{REGIONS} .verdict").inner_text()
    assert verdict == "Classes 1 and 2 tie, so the smallest, class 1, wins."


@pytest.mark.parametrize("device", ["mouse", "touch", "keyboard"])
def test_a_training_point_can_be_moved(open_page, device):
    page = open_page("the-vote", has_touch=device == "touch")
    points, labels = stored_points(page)
    moved = points.copy()
    moved[-1] += 10, -10
    start, end = position(page, *points[-1]), position(page, *moved[-1])
    if device == "mouse":
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=2)
        page.mouse.up()
    elif device == "touch":
        screen = page.context.new_cdp_session(page)
        path = [[{"x": x, "y": y}] for x, y in np.linspace(start, end, 3)]
        for kind, touches in zip(["Start", "Move", "Move", "End"], [*path, []], strict=True):
            screen.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches}
            )
    else:
        for key in "Shift+ArrowRight", "Shift+ArrowDown":
            page.locator(f"{REGIONS} .handle.c2").last.press(key)
    assert_map_is_right(page, moved, labels, 3)
    page.get_by_role("button", name="Reset the points").click()
    assert_map_is_right(page, points, labels, 3)


def test_folds_are_torchs_for_every_setting(open_page):
    settings = [[rows, folds] for rows in range(2, 31) for folds in range(2, min(rows, 10) + 1)]
    shown = (
        open_page("cross-validation")
        .locator(FOLDS)
        .evaluate(
            """(root, settings) => settings.map(([rows, folds]) => {
            for (const [name, value] of Object.entries({rows, folds})) {
                const input = root.querySelector(`[name=${name}]`);
                input.value = value;
                input.dispatchEvent(new Event("input"));
            }
            return [...root.querySelectorAll(".cut")].map((cut) => [
                cut.querySelector("b").textContent,
                [...cut.querySelectorAll(".round")].map(
                    (round) => round.querySelectorAll(".held-out i").length),
            ]);
        })""",
            settings,
        )
    )
    for (rows, folds), cuts in zip(settings, shown, strict=True):
        for cut, (text, held_out) in zip((torch.tensor_split, torch.chunk), cuts, strict=True):
            sizes = [len(piece) for piece in cut(torch.arange(rows), folds)]
            assert text == ", ".join(map(str, sizes))
            assert held_out == sizes + [0] * (folds - len(sizes))


def test_folds_follow_the_keyboard_and_never_outnumber_the_rows(open_page):
    page = open_page("cross-validation")
    assert "only 4 folds" in page.locator(f"{FOLDS} .chunk p").inner_text()
    page.locator(f"{FOLDS} [name=rows]").press("Home")
    assert page.locator(f"{FOLDS} output").all_inner_texts() == ["2", "2"]
    assert page.locator(f"{FOLDS} .tensor_split b").inner_text() == "1, 1"
