import { button, el, form, heading } from "../dom.js";
import { settings } from "../visit.js";
import { say } from "../words.js";
import { continueButton, note, topRow } from "./parts.js";

export function troubleScreen(page, error) {
  const content = error.status === 401 ? keyForm(page) : apology(page, error);
  return el("section", {}, content, note("emergency", say("start.emergency")));
}

function keyForm(page) {
  const key = el("input", { id: "key", type: "password", required: true, pattern: "[!-~]+" });
  const submit = () => {
    settings.key = key.value;
    page.go();
  };
  return [
    heading(say("key.title")),
    settings.key
      ? el("p.lead.refused", { role: "alert" }, say("key.wrong"))
      : el("p.lead", {}, say("key.lead")),
    form(
      submit,
      el("label.caption", { for: "key" }, say("key.label")),
      key,
      el("div.actions", {}, continueButton()),
    ),
  ];
}

function apology(page, error) {
  return [
    topRow(page),
    heading(say("error.title")),
    el("p.lead", {}, say("error.lead")),
    el("p.hint", { lang: "en" }, error.message),
    el("div.actions", {}, button("primary", page.go, say("error.retry"))),
  ];
}
