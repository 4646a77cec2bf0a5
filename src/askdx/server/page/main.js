// Draws the screen that the visit is on. A screen is a function from `page` to its elements.

import { button, el, select } from "./dom.js";
import { confirmScreen } from "./screens/confirm.js";
import { interviewScreen } from "./screens/question.js";
import { startScreen, understand } from "./screens/start.js";
import { summaryScreen } from "./screens/summary.js";
import { troubleScreen } from "./screens/trouble.js";
import { erase, nothingUnderstood, save, settings, visit } from "./visit.js";
import { languages, loadWords, say } from "./words.js";

const SCREENS = {
  start: startScreen,
  confirm: confirmScreen,
  interview: interviewScreen,
  summary: summaryScreen,
};
const main = document.querySelector("main");
let latest = 0;

const page = {
  /** Change the visit and show the outcome. `focus` is a selector, for a change in place. */
  go(change = {}, focus = null) {
    Object.assign(visit, change);
    // One spare history entry turns the browser's own "back" into the page's.
    if (visit.screen !== "start" && !history.state) history.pushState("interview", "");
    return draw(SCREENS[visit.screen], focus);
  },

  back() {
    const { screen, answers } = visit;
    if (screen === "summary") page.go({ screen: "interview" });
    else if (screen !== "interview") page.go({ screen: "start" });
    else if (answers.length) page.go({ answers: answers.slice(0, -1), verdicts: [] });
    else page.go({ screen: "confirm", verdicts: [] });
  },

  startOver() {
    erase();
    page.go();
  },

  /** Run an action that calls the server, and show what went wrong if it does. */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      draw(() => troubleScreen(page, error));
    }
  },
};

async function draw(screen, focus = null) {
  const turn = ++latest;
  save();
  drawFrame();
  main.inert = true;
  let content;
  try {
    content = await screen(page);
  } catch (error) {
    content = troubleScreen(page, error);
  }
  if (turn !== latest) return;
  content.classList.toggle("arriving", !focus);
  main.replaceChildren(content);
  main.inert = false;
  if (!focus) scrollTo(0, 0);
  main.querySelector(focus ?? "h1").focus({ preventScroll: true });
}

function drawFrame() {
  const onchange = ({ target }) => {
    settings.language = target.value;
    // A complaint that meant nothing may have been written in the language chosen now.
    if (visit.screen === "confirm" && nothingUnderstood()) page.attempt(() => understand(page));
    else page.go();
  };
  const names = Object.entries(languages).map(([code, words]) => [code, words.language]);
  const tools = [
    visit.screen !== "start" && button("quiet", page.startOver, say("start_over")),
    select({ "aria-label": say("choose_language"), onchange }, names, settings.language),
  ];
  document.documentElement.lang = settings.language;
  document.title = say("title");
  document.querySelector("#tools").replaceChildren(...tools.filter(Boolean));
  document.querySelector("footer").replaceChildren(el("p", {}, say("disclaimer")));
}

addEventListener("popstate", () => history.state || page.back());
loadWords().then(() => page.go());
