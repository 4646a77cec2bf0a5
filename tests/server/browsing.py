"""A person at the page, in a real browser."""

import json
from contextlib import contextmanager
from functools import cache

from axe_playwright_python.sync_playwright import Axe

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
BUTTONS = {"True": "Yes", "False": "No", "None": "I don't know"}
WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


@cache
def axe():
    return Axe()


class Visitor:
    def __init__(self, page):
        self.page = page
        self.audited = set()

    @contextmanager
    def moving_on(self):
        """Wait until what happens in the block has brought up the next screen."""
        screen = self.page.wait_for_selector("main section")
        yield
        screen.wait_for_element_state("hidden")

    def press(self, name):
        with self.moving_on():
            self.page.get_by_role("button", name=name, exact=True).click()

    def describe(self, complaint, age=52, sex="male"):
        self.page.fill("#complaint", complaint)
        self.page.fill("#age", str(age))
        self.page.check(f"[name=sex][value={sex}]")

    def question(self):
        """The id and the kind of the question on the screen, if there is one."""
        return self.page.evaluate(
            """() => {
              const asked = document.querySelector("[data-question]");
              return asked && [asked.dataset.question, asked.classList[1]];
            }"""
        )

    def answer(self, reply, options=()):
        if not isinstance(reply, list):
            names = BUTTONS | {option.id: option.text for option in options}
            return self.press(names[str(reply)])
        for id in reply:
            box = self.page.locator(f"input[value={json.dumps(id)}]")
            if not box.is_visible():
                self.page.locator(".region", has=box).locator("summary").click()
            box.check()
        ticked = self.page.locator("[type=checkbox]:checked").count()
        return self.press("Continue" if ticked else "None of these")

    def finish(self):
        """Deny everything that is still asked."""
        while question := self.question():
            self.answer({"binary": False, "multiple": []}.get(question[1]))

    def audit(self, screen):
        """Check each kind of screen once: WCAG AA, and nothing wider than the window."""
        if screen not in self.audited:
            self.audited.add(screen)
            found = axe().run(
                self.page, options={"runOnly": WCAG_AA, "resultTypes": ["violations"]}
            )
            assert found.violations_count == 0, f"{screen}: {found.generate_report()}"
            assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), screen

    def text(self, selector="main"):
        return self.page.inner_text(selector)
