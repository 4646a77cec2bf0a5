import { call } from "../api.js";
import { button, el, heading, list } from "../dom.js";
import { icon } from "../pictures.js";
import { settings, transcript } from "../visit.js";
import { percent, say } from "../words.js";
import { note, topRow } from "./parts.js";

export async function resultScreen(page) {
  const assessment = await call("assessment", transcript());
  const { urgency, suggested_model } = assessment;
  const offered =
    suggested_model && (await call("models")).models.some(({ name }) => name === suggested_model);
  const switchModel = () => {
    settings.model = suggested_model;
    page.go({ screen: "start" });
  };
  return el(
    "section.result",
    {},
    topRow(page),
    advice(assessment),
    // In an emergency, nothing may compete with the advice.
    urgency !== "emergency" && explanations(assessment),
    el(
      "div.actions",
      {},
      offered &&
        urgency !== "emergency" &&
        button("primary", switchModel, say("result.try_broader")),
      button(
        "secondary",
        () => page.go({ screen: "summary" }),
        icon("summary"),
        say("result.summary"),
      ),
    ),
  );
}

function advice({ urgency, headline, advice, grounds }) {
  return el(
    `div.advice.${urgency ?? "unknown"}`,
    { role: urgency === "emergency" && "alert" },
    el(
      "p.eyebrow",
      {},
      icon(urgency),
      say(urgency === "emergency" ? "urgency.emergency" : "result.what_to_do"),
    ),
    heading(headline),
    el("p", {}, advice),
    grounds.length > 0 &&
      el("div.because", {}, el("h2", {}, say("result.because")), list("plain", grounds)),
  );
}

function explanations({ out_of_scope, likely }) {
  if (out_of_scope) {
    return note(
      "info",
      el("h2", {}, say("result.out_of_scope.title")),
      el("p", {}, say("result.out_of_scope.text")),
    );
  }
  return (
    likely.length > 0 && [
      el("h2", {}, say("result.conditions")),
      el("p.hint", {}, say("result.conditions_hint")),
      el("div.stack", {}, likely.map(condition)),
    ]
  );
}

function condition({ name, probability, supporting, opposing }, rank) {
  const worded = ({ text, present }) => (present ? text : say("result.denied", { text }));
  const reasons = (side, answers) =>
    answers.length > 0 &&
    el(
      `div.${side}`,
      {},
      el("h3", {}, say(`result.${side}`)),
      list(
        "reasons",
        answers.map((each) => [icon(side === "for" ? "check" : "cross"), worded(each)]),
      ),
    );
  const sides = [reasons("for", supporting), reasons("against", opposing)];
  return el(
    "details.condition.card",
    { open: rank === 0 },
    el(
      "summary",
      {},
      el("strong", {}, name),
      el("span.share", {}, percent(probability)),
      el("progress", { value: probability, "aria-hidden": "true" }),
    ),
    el("div.sides", {}, sides.some(Boolean) ? sides : el("p.hint", {}, say("result.no_reasons"))),
  );
}
