"""The test-size and costs explorers of Part III, against SciPy and their own controls."""

import json
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom, binomtest

SIZE, COSTS = "#explorer-test-size", "#explorer-costs"
EXPLORERS = [("real-difference", SIZE), ("probabilities-and-costs", COSTS)]


def stored(page, explorer):
    return json.loads(page.locator(f"{explorer} script[type='application/json']").text_content())


def choose(page, explorer, position, option):
    page.locator(f"{explorer} input").fill(str(position))
    page.locator(f"{explorer} select").select_option(index=option)


def numbers(locator):
    return [float(text.replace(",", "")) for text in locator.all_inner_texts()]


def simulated_outcomes(table, size):
    """Shares of test sets that the worse one wins, that tie, and that the better wins, by p."""
    shares = np.ravel(table) / np.sum(table)
    _, losses, wins, _ = np.random.default_rng(0).multinomial(size, shares, 100_000).T
    p_values = 2 * binom.cdf(losses, wins + losses, 0.5)
    ahead = wins > losses
    first = ahead.argmax()
    assert p_values[first] == pytest.approx(binomtest(wins[first], (wins + losses)[first]).pvalue)
    kinds = wins < losses, wins == losses, ahead & (p_values >= 0.05), ahead & (p_values < 0.05)
    return np.mean(kinds, axis=1)


def test_the_counts_of_test_sets_agree_with_a_simulation_and_add_up(open_page):
    page = open_page("real-difference")
    data = stored(page, SIZE)
    for option, pair in enumerate(data["pairs"]):
        for position in 0, 2, len(data["sizes"]) - 1:
            choose(page, SIZE, position, option)
            size = data["sizes"][position]
            counts = numbers(page.locator(f"{SIZE} .readout b"))
            assert counts == pytest.approx(1000 * simulated_outcomes(pair["table"], size), abs=6)
            assert sum(counts) == 1000
            assert page.locator(f"{SIZE} output").inner_text() == f"{size:,}"
        (_, losses), (wins, _) = pair["table"]
        lead = 100 * (wins - losses) / np.sum(pair["table"])
        assert f"true lead is {lead:.2f} points" in page.locator(f"{SIZE} .population").inner_text()


def test_each_cost_follows_from_the_counts_beside_it(open_page):
    page = open_page("probabilities-and-costs")
    data = stored(page, COSTS)
    for option, name in enumerate(["calibrated", "votes"]):
        counted = np.array([data["outputs"][name][kind] for kind in ("misses", "falseAlarms")])
        for position in range(0, len(data["costs"]), 3):
            choose(page, COSTS, position, option)
            miss, alarm = map(int, page.locator(f"{COSTS} output").inner_text().split(":"))
            cuts, *mistakes, totals = np.reshape(numbers(page.locator(f"{COSTS} tbody td")), (4, 3))
            assert cuts[:2].tolist() == [round(alarm / (alarm + miss), 3), 0.5]
            assert (
                f"{Fraction(alarm, alarm + miss)}." in page.locator(f"{COSTS} .rule").inner_text()
            )
            columns = [np.round(data["thresholds"], 3).tolist().index(cut) for cut in cuts]
            assert np.array_equal(mistakes, counted[:, columns])
            assert np.array_equal(totals, np.dot([miss, alarm], mistakes))
            assert totals[2] == np.dot([miss, alarm], counted).min()


def test_the_costs_explorer_starts_at_the_chapters_numbers(open_page):
    page = open_page("probabilities-and-costs")
    rule, usual, _ = page.locator(f"{COSTS} [data-name='total cost'] td").all_inner_texts()
    prose = page.locator("article p", has_text="cuts the cost from").inner_text()
    assert f"from {usual} to {rule}." in prose


@pytest.mark.parametrize(("name", "explorer"), EXPLORERS)
def test_the_keyboard_works_and_back_keeps_the_numbers_with_the_controls(open_page, name, explorer):
    page = open_page(name)
    body = page.locator(f"{explorer} .explorer-body")
    slider, menu = body.locator("input"), body.locator("select")
    seen = {}

    def setting():
        return slider.input_value(), menu.input_value()

    seen[setting()] = body.inner_text()
    slider.focus()
    for keys in ["ArrowRight"], ["Tab", "ArrowDown"]:
        for key in keys:
            page.keyboard.press(key)
        seen[setting()] = body.inner_text()
    assert len(set(seen.values())) == 3

    page.goto(page.url.replace(name, "references"))
    page.go_back()
    assert body.inner_text() == seen[setting()]


@pytest.mark.parametrize(("name", "explorer"), EXPLORERS)
def test_nothing_in_an_explorer_is_cut_off_on_a_phone(open_page, name, explorer):
    page = open_page(name, viewport={"width": 360, "height": 740})
    for position in 0, page.locator(f"{explorer} input").get_attribute("max"):
        choose(page, explorer, position, 1)
        outside = page.locator(f"{explorer} .explorer-body").evaluate(
            """(body) => [...body.querySelectorAll("text, td, th, b, select, output")]
                .filter((part) => {
                    const own = part.getBoundingClientRect();
                    const room = (part.closest("svg") ?? body).getBoundingClientRect();
                    return own.left < room.left - 1 || own.right > room.right + 1;
                })
                .map((part) => part.textContent)"""
        )
        assert outside == []


@pytest.mark.parametrize(("name", "explorer"), EXPLORERS)
def test_without_javascript_a_figure_stands_in(open_page, name, explorer):
    page = open_page(name, java_script_enabled=False)
    link = page.locator(f"{explorer} .explorer-fallback a")
    assert page.locator(f"{link.get_attribute('href')} img").is_visible()
