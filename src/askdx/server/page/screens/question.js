import { call, catalog } from "../api.js";
import { button, choice, el, form, heading } from "../dom.js";
import { figure, icon } from "../pictures.js";
import { transcript, visit } from "../visit.js";
import { say } from "../words.js";
import { continueButton, topRow } from "./parts.js";
import { resultScreen } from "./result.js";

const CONTROLS = { binary, single, multiple, scale };

export async function interviewScreen(page) {
  const { question } = await call("next", transcript());
  if (!question) return resultScreen(page);

  const { id, source, kind, options, number, progress, why } = question;
  const used = new Set(options.map(({ region }) => region).filter(Boolean));
  const regions = used.size ? (await catalog()).regions.filter(({ name }) => used.has(name)) : [];
  const answer = (reply) => page.go({ answers: [...visit.answers, { id, reply, source }] });
  return el(
    `section.question.${kind}`,
    { "data-question": id },
    topRow(
      page,
      el("progress", { value: Math.max(progress, 0.04), "aria-label": say("question.progress") }),
      el("span.count", {}, say("question.number", { number })),
    ),
    heading(question.text),
    CONTROLS[kind]({ ...question, regions }, answer),
    el("details.why", {}, el("summary", {}, icon("info"), say("question.why")), el("p", {}, why)),
  );
}

function dontKnow(answer) {
  return button("secondary", () => answer(null), say("question.dont_know"));
}

function group(style, ...children) {
  return el(`div.${style}`, { role: "group", "aria-labelledby": "title" }, children);
}

function binary(_, answer) {
  return group(
    "answers",
    button("option.large", () => answer(true), icon("check"), say("question.yes")),
    button("option.large", () => answer(false), icon("cross"), say("question.no")),
    dontKnow(answer),
  );
}

function single({ options, regions }, answer) {
  const pick =
    (style) =>
    ({ id, text }) =>
      button(style, () => answer(id), text);
  return [layOut(options, regions, pick), el("div.actions", {}, dontKnow(answer))];
}

function scale({ options, low, high }, answer) {
  const meaning = (option, text) =>
    text && el("span", {}, el("strong", {}, option.text), " ", text);
  return [
    group(
      "steps",
      options.map(({ id, text }) => button("option", () => answer(Number(id)), text)),
    ),
    el("p.ends", {}, meaning(options[0], low), meaning(options.at(-1), high)),
    el("div.actions", {}, dontKnow(answer)),
  ];
}

function multiple({ options, regions, selected, source }, answer) {
  const tick =
    (style) =>
    ({ id, text }) =>
      choice(style, { type: "checkbox", value: id, checked: selected.includes(id) }, text);
  const ticked = (within) => [...within.querySelectorAll("input:checked")];
  const none = button("secondary", () => answer([]), say("question.none"));
  const [proceed, unsure] = [continueButton(), dontKnow(answer)];
  const whole = form(
    () => ticked(whole).length && answer(ticked(whole).map(({ value }) => value)),
    // The questions about red flags say how to answer them.
    source !== "screening" &&
      el("p.lead", {}, say(regions.length ? "question.by_region" : "question.tick")),
    layOut(options, regions, tick),
    el("div.actions", {}, proceed, none, unsure),
  );
  // Once something is ticked, the only way on is the one that keeps it.
  const update = () => {
    none.hidden = unsure.hidden = ticked(whole).length > 0;
    proceed.hidden = !none.hidden;
    for (const region of whole.querySelectorAll(".region")) {
      const chosen = ticked(region).map((input) => input.parentElement.textContent);
      region.querySelector("small").textContent = chosen.join(" · ");
    }
  };
  whole.addEventListener("change", update);
  update();
  return whole;
}

/** Body sites go under their regions, many short options become tiles, and the rest rows. */
function layOut(options, regions, control) {
  const within = (name) => options.filter(({ region }) => region === name);
  const regionBox = ({ id, name }) =>
    el(
      "details.region",
      { name: "region" },
      el("summary", {}, figure(id), el("span", {}, name, el("small"))),
      el("div.tiles", {}, within(name).map(control("tile"))),
    );
  if (regions.length)
    return group("regions", regions.map(regionBox), within(null).map(control("option")));
  const short = options.length > 6 && options.every(({ text }) => text.length < 36);
  return group(short ? "tiles" : "stack", options.map(control(short ? "tile" : "option")));
}
