// What several screens share.

import { button, el } from "../dom.js";
import { icon } from "../pictures.js";
import { say } from "../words.js";

/** The row above a screen's title: the way back, and whatever stands beside it. */
export function topRow(page, ...beside) {
  return el("div.top-row", {}, button("quiet.back", page.back, icon("back"), say("back")), beside);
}

export function continueButton() {
  return el("button.primary", { type: "submit" }, say("continue"), icon("next"));
}

export function note(picture, ...children) {
  return el("div.note", {}, icon(picture), el("div", {}, children));
}
