import { call } from "../api.js";
import { button, choice, el, form, heading, list } from "../dom.js";
import { icon } from "../pictures.js";
import { patient, save, visit } from "../visit.js";
import { say } from "../words.js";
import { continueButton, note, topRow } from "./parts.js";

const TYPING_PAUSE_MS = 150;

export function confirmScreen(page) {
  const { claims, unread, complaint } = visit;
  const state = claims.length ? "understood" : complaint.trim() ? "missed" : "empty";
  return el(
    "section",
    {},
    topRow(page),
    heading(say(`confirm.${state}.title`)),
    el("p.lead", {}, say(`confirm.${state}.lead`)),
    el("div.stack", { role: "group", "aria-labelledby": "title" }, claims.map(claimBox)),
    unread.length > 0 &&
      note(
        "info",
        el("strong", {}, say("confirm.not_understood")),
        list(
          "quotes",
          unread.map((words) => el("q", {}, words)),
        ),
      ),
    search(page),
    form(() => page.go({ screen: "interview" }), el("div.actions", {}, continueButton())),
  );
}

function claimBox(claim) {
  const onchange = ({ target }) => {
    claim.kept = target.checked;
    save();
  };
  const { text, present, kept } = claim;
  return choice(
    "option",
    { type: "checkbox", checked: kept, onchange },
    present ? text : say("confirm.denied", { text }),
  );
}

function search(page) {
  const results = el("div.chips");
  const status = el("p.hint", { role: "status" });
  const input = el("input", {
    id: "search",
    type: "search",
    maxlength: 100,
    spellcheck: "false",
    autocomplete: "off",
  });

  const add = (claim) => {
    const others = visit.claims.filter((other) => !replaces(claim, other));
    page.go({ claims: [...others, { ...claim, kept: true }] }, "#search");
  };
  const look = async () => {
    const phrase = input.value;
    const found = phrase.trim() ? await call("search", { ...patient(), phrase }) : [];
    if (phrase !== input.value) return;
    results.replaceChildren(
      ...found.map((each) => button("chip", () => add(each), icon("plus"), each.text)),
    );
    status.textContent = phrase.trim() && !found.length ? say("confirm.no_match") : "";
  };
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => page.attempt(look), TYPING_PAUSE_MS);
  });
  return el(
    "div.search",
    {},
    el("label.caption", { for: "search" }, say("confirm.add")),
    input,
    results,
    status,
  );
}

/** Whether an added claim speaks of the same thing as an earlier one, or of what that denies. */
function replaces({ entry, parent }, earlier) {
  if (earlier.entry.id !== entry.id) return earlier.entry.id === parent && !earlier.present;
  const [option] = Object.keys(entry.reply);
  return !option || Array.isArray(earlier.entry.reply) || option in earlier.entry.reply;
}
