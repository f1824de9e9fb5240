"""A seeded walk over each page's controls, tabs and lessons. INTERPLAY_WALK="STEPS SEED" takes another."""

import os
import random
import re

import pytest
from playwright.sync_api import expect

from interplay.dashboard.catalog import PAGES
from tests.browser import wait_until

N_STEPS, SEED = map(int, os.environ.get("INTERPLAY_WALK", "12 0").split())
# Acts on the element at a share of those in view, in one go, since any step may replace the controls.
ACT = """(elements, [which, value]) => {
    const usable = elements.filter(element => element.checkVisibility() && !element.disabled)
    const element = usable[Math.floor(which * usable.length)]
    if (!element) return "nothing"
    if (element.options) element.selectedIndex = Math.floor(value * element.options.length)
    else if (element.max) element.value = Number(element.min) + value ** 2 * (element.max - element.min)
    else element.click()
    if (element.options || element.max) element.dispatchEvent(new Event(element.max ? "input" : "change"))
    return `${element.ariaLabel ?? element.textContent} ${element.value ?? ""}`
}"""
N_IN_VIEW = """cards => cards.map(card => [...card.shadowRoot.children].filter(child =>
    child.matches("div:not(.bk-header)") && getComputedStyle(child).opacity !== "0").length)"""
PLACE_IF_RUNNING = """frame => frame.querySelector(".state[data-state=running]")
    && [frame.dataset.count, frame.querySelector(".track input").value]"""
KINDS = {
    "aside input[type=range]": 4,
    "aside select": 4,
    "aside input[type=checkbox], aside summary, .controls button": 2,
    "aside [role=tab]": 2,
    ".lesson .primary": 3,
    ".cards [role=tab]": 4,
    ".transport > button, .transport input": 3,
    "tr[tabindex]": 1,
    ".picture": 2,
}


def take_step(page, rng):
    (kind,), shares = rng.choices(list(KINDS), KINDS.values()), [rng.random(), rng.random()]
    if kind != ".picture":
        return page.locator(kind).evaluate_all(ACT, shares)
    box = page.locator(kind).bounding_box()
    page.mouse.click(box["x"] + shares[0] * box["width"], box["y"] + shares[1] * box["height"])
    return f"click at {shares}"


def assert_sound(visitor):
    """The page answers, its run moves on, and each card shows one tab."""
    page = visitor.page
    expect(visitor.frame).to_have_attribute("data-answered", "true")
    if at_first := visitor.frame.evaluate(PLACE_IF_RUNNING):
        wait_until(lambda: visitor.frame.evaluate(PLACE_IF_RUNNING) != at_first)
    expect(visitor.alert).not_to_contain_text(re.compile("Unexpected|connection"))
    expect(page.locator(".cards [role=tab][aria-selected=true]")).to_have_count(2)
    assert page.locator(".cards .stage > div > *").evaluate_all(N_IN_VIEW) == [1, 1]
    assert not visitor.problems


@pytest.mark.parametrize("key", PAGES)
def test_a_random_walk_meets_no_error_no_stuck_run_and_no_doubled_card(visitor, key):
    rng = random.Random(f"{key} {SEED}")
    page = visitor.open(key).page
    expect(visitor.frame).to_have_attribute("data-answered", "true")
    for _ in range(N_STEPS):
        print(take_step(page, rng), page.url)
        if rng.random() < 0.6:  # else the next step overtakes this one
            assert_sound(visitor)
    assert_sound(visitor.press("Stop"))
    expect(visitor.frame).to_have_attribute("data-drawn", "true")
