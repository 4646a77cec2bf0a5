"""The page in Chromium, if it is on the PATH. In CI it must be."""

import json
import os
import re
import shutil
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from askdx import builtin
from askdx.domain.handover import Handover
from askdx.domain.wording import Term, Wording
from askdx.server import Access
from askdx.server.app import PAGE
from tests.server.browsing import DESKTOP, PHONE, Visitor
from tests.server.patients import REFLUX
from tests.server.running import running

PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser, url):
    """Open the page. In the end it must have raised nothing, and asked no other site."""
    contexts, faults = [], []

    def visit(address=url, viewport=PHONE, **options):
        contexts.append(browser.new_context(viewport=viewport, reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        page.on("request", lambda request: address in request.url or faults.append(request))
        page.goto(address)
        page.wait_for_selector("h1")
        return Visitor(page)

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def begin(visitor, complaint="heartburn"):
    visitor.describe(complaint)
    visitor.press("Continue")
    visitor.press("Continue")
    return visitor


@pytest.mark.parametrize(("viewport", "scheme"), [(PHONE, "light"), (DESKTOP, "dark")])
def test_a_whole_interview_and_its_hand_over(visit, acute, viewport, scheme):
    visitor, complaint = visit(viewport=viewport, color_scheme=scheme), "heartburn, no fever"
    visitor.describe(complaint)
    visitor.audit("start")
    visitor.press("Continue")
    visitor.audit("confirm")
    visitor.press("Continue")

    talk = acute.interview(age=52, sex="male", complaint=complaint)
    while question := talk.next_question():
        assert visitor.question() == [question.id, question.kind]
        if (screen := (question.kind, len(question.options) > 100)) not in visitor.audited:
            visitor.page.get_by_text("Why this question?").click()
            assert question.why in visitor.text()
            assert visitor.page.locator("[type=checkbox]:visible").count() < 20
            visitor.audit(screen)
        reply = REFLUX.reply(question.id, question.kind)
        visitor.answer(reply, question.options)
        talk.answer(question.id, reply)
    assert {("binary", False), ("multiple", True), ("scale", False)} <= visitor.audited

    result = talk.assessment()
    assert visitor.text("h1") == result.headline
    assert result.likely[0].name in visitor.text(".condition")
    assert result.likely[0].supporting[0].text in visitor.text(".condition")
    visitor.audit("result")

    visitor.press("Summary for your clinician")
    assert complaint in visitor.text()
    visitor.press(f"Rule out: {result.differential[1].name}")
    visitor.press(f"Confirm: {result.likely[0].name}")
    visitor.audit("summary")
    files = []
    for name in ("askdx JSON", "FHIR bundle"):
        with visitor.page.expect_download() as download:
            visitor.page.get_by_role("button", name=name).click()
        files.append(json.loads(download.value.path().read_bytes()))
    assert Handover.from_json(files[0]).diagnosis == "GERD"
    assert files[1]["resourceType"] == "Bundle"
    visitor.page.emulate_media(media="print")
    assert visitor.page.locator("button:visible").count() == 0
    assert "Ruled out" in visitor.text()


def test_an_emergency_is_shown_at_once_and_alone(visit):
    visitor = visit()
    visitor.describe("my face is drooping and my speech is slurred")
    visitor.press("Continue")
    assert "Get emergency help now" in visitor.text("main [role=alert]")
    assert "stroke" in visitor.text()
    assert visitor.page.locator(".condition").count() == 0
    visitor.audit("emergency")

    # Unticking the flag does not dismiss it: it is asked about.
    visitor.press("Back")
    for box in visitor.page.get_by_role("checkbox").all():
        box.uncheck()
    visitor.press("Continue")
    visitor.answer(["stroke"])
    assert visitor.text("h1") == "Get emergency help now"


def test_out_of_scope_names_no_condition_and_offers_the_general_model(visit, acute, toy):
    with running([acute, replace(toy, name="general")]) as address:
        visitor = visit(address)
        visitor.describe("xyzzy plugh")
        visitor.press("Continue")
        assert "xyzzy plugh" in visitor.text(".quotes")
        visitor.press("Continue")
        visitor.finish()
        assert "We cannot say what this is" in visitor.text()
        assert visitor.page.locator(".condition, .self-care").count() == 0
        visitor.audit("out of scope")
        visitor.press("Try the broader model")
        assert visitor.page.input_value("#model") == "general"
        assert visitor.page.input_value("#complaint") == "xyzzy plugh"


def test_back_reload_and_start_over(visit):
    visitor = begin(visit())
    page, first = visitor.page, visitor.question()
    visitor.answer([])
    second = visitor.question()
    page.reload()
    page.wait_for_selector("h1")
    assert visitor.question() == second != first

    visitor.press("Back")
    assert visitor.question() == first
    with visitor.moving_on():
        page.go_back()
    assert visitor.text("h1") == "Did we get that right?"

    storage = "JSON.stringify([sessionStorage, localStorage, document.cookie, location.href])"
    assert "heartburn" in page.evaluate(storage)
    visitor.press("Start over")
    assert "heartburn" not in page.evaluate(storage)
    assert page.input_value("#complaint") == page.input_value("#age") == ""


def test_an_added_symptom_replaces_its_denial(visit):
    visitor = visit()
    visitor.describe("a cough but no pain")
    visitor.press("Continue")
    assert "You do not have: Pain" in visitor.text()
    visitor.page.fill("#search", "forehead")
    visitor.press("Place of the pain: Forehead")
    assert "You do not have" not in visitor.text()
    visitor.press("Continue")
    assert visitor.question()


def test_a_red_flag_added_by_search_is_an_emergency(visit):
    visitor = visit()
    visitor.describe("a cough")
    visitor.press("Continue")
    visitor.page.fill("#search", "face drooping and slurred speech")
    with visitor.moving_on():
        visitor.page.get_by_role("button", name="stroke").first.click()
    visitor.press("Continue")
    assert visitor.text("h1") == "Get emergency help now"


def test_keyboard_only(visit):
    visitor = visit(viewport=DESKTOP)
    keyboard = visitor.page.keyboard

    def tab_to(selector):
        for _ in range(40):
            keyboard.press("Tab")
            if visitor.page.evaluate("s => document.activeElement.matches(s)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    def enter_on(selector):
        tab_to(selector)
        with visitor.moving_on():
            keyboard.press("Enter")
        assert visitor.page.evaluate("document.activeElement.tagName") == "H1"

    tab_to("#complaint")
    keyboard.type("sore throat")
    tab_to("#age")
    keyboard.type("30")
    enter_on(".primary")
    enter_on(".primary")
    while question := visitor.question():
        if question[0] == "E_55":
            tab_to(".region summary")
            keyboard.press("Enter")
            tab_to("[type=checkbox]")
            keyboard.press("Space")
        enter_on(".large + .large" if question[1] == "binary" else ".actions button")
    enter_on(".actions button")
    assert "Place of the pain" in visitor.text(".positives")


def test_a_server_that_goes_away_and_returns(visit, acute):
    with running([acute]) as address:
        visitor = begin(visit(address))
    with visitor.moving_on():
        visitor.page.get_by_role("button", name="None of these").click()
        expect(visitor.page.locator("#connection")).to_contain_text("cannot reach the server")
        visitor.audit("offline")
        with running([acute], port=urlsplit(address).port):
            expect(visitor.page.locator(".count")).to_have_text("Question 2")
    assert visitor.text("#connection") == ""


def test_french_and_a_change_of_language_midway(visit):
    visitor = visit(locale="fr-CA")
    visitor.describe("je tousse, pas de fièvre")
    visitor.press("Continuer")
    assert "Vous n'avez pas\u00a0: Fièvre" in visitor.text()
    visitor.press("Continuer")
    visitor.audit("French")
    question, french = visitor.question(), visitor.text("h1")
    with visitor.moving_on():
        visitor.page.get_by_label("Langue").select_option("en")
    assert visitor.question() == question
    assert visitor.text("h1") != french
    assert visitor.page.get_attribute("html", "lang") == "en"


def test_a_complaint_that_meant_nothing_is_read_again_in_the_language_chosen(visit):
    visitor = visit()
    visitor.describe("je tousse")
    visitor.press("Continue")
    assert visitor.text("h1") == "We did not recognise a symptom"
    with visitor.moving_on():
        visitor.page.get_by_label("Language").select_option("fr")
    assert visitor.page.get_by_label("Toux").is_checked()


def test_a_refused_transcript_can_be_stepped_back_from(visit):
    visitor = begin(visit())
    first = visitor.question()
    visitor.page.evaluate(
        """() => {
          const visit = JSON.parse(sessionStorage["askdx.visit"]);
          visit.answers.push({ id: "from another model", reply: true });
          sessionStorage["askdx.visit"] = JSON.stringify(visit);
        }"""
    )
    visitor.page.reload()
    assert visitor.text("h1") == "Something went wrong"
    assert "emergency number" in visitor.text()
    visitor.audit("error")
    visitor.press("Back")
    assert visitor.question() == first


def test_markup_stays_text_behind_a_key_with_a_model_without_urgency(visit, toy):
    markup = "<u>under</u> & <img src=x>"
    words = Wording(
        findings={"sign 0": Term(markup, markup)},
        conditions={each.id: Term(markup) for each in toy.catalog.conditions},
    )
    model = toy.with_catalog(replace(toy.catalog, wording={"en": words}))
    with running([model], Access(api_key="correct-horse")) as address:
        visitor = visit(address)
        visitor.page.get_by_label("Access key").fill("wrong")
        visitor.press("Continue")
        assert "not accepted" in visitor.text("main [role=alert]")
        visitor.audit("key")
        visitor.page.get_by_label("Access key").fill("correct-horse")
        visitor.press("Continue")
        begin(visitor, f"fever, {markup}").finish()
        assert "cannot tell how urgent" in visitor.text("h1")
        assert markup in visitor.text(".condition")
        visitor.press("Summary for your clinician")
        assert visitor.text("blockquote") == f"fever, {markup}"
        assert visitor.page.locator("main u, main img").count() == 0


@pytest.mark.parametrize("language", builtin.languages())
def test_each_language_has_all_the_words(language):
    def blanks(code):
        words = builtin.section(code, "page")
        return {key: set(re.findall(r"{\w+}", text)) for key, text in words.items()}

    scripts = "".join(path.read_text(encoding="utf-8") for path in PAGE.rglob("*.js"))
    assert set(re.findall(r'say\("([^"]+)"', scripts)) <= blanks(language).keys()
    assert blanks(language) == blanks("en")
