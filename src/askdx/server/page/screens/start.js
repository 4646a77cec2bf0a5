import { call } from "../api.js";
import { choice, el, form, heading, select } from "../dom.js";
import { patient, save, settings, visit } from "../visit.js";
import { say } from "../words.js";
import { continueButton, note } from "./parts.js";

const MAX_AGE = 125;

export async function startScreen(page) {
  const { models, limits } = await call("models");
  if (!models.some(({ name }) => name === settings.model)) settings.model = models[0].name;

  const complaint = el(
    "textarea",
    {
      id: "complaint",
      rows: 4,
      maxlength: limits.complaint_characters,
      placeholder: say("start.example"),
      spellcheck: "false", // some browsers send the text away to check it
      oninput: keep(visit, "complaint"),
    },
    visit.complaint,
  );
  return el(
    "section",
    {},
    heading(say("start.title")),
    el("p.lead", {}, say("start.lead")),
    form(
      () => page.attempt(() => understand(page)),
      el(
        "div.card.fields",
        {},
        el("div", {}, el("label.caption", { for: "complaint" }, say("start.complaint")), complaint),
        el("div.pair", {}, ageField(), sexField()),
        models.length > 1 && modelField(models),
      ),
      el("div.actions", {}, continueButton()),
    ),
    note("emergency", say("start.emergency")),
    note("lock", say("start.privacy")),
  );
}

export async function understand(page) {
  const { id } = visit;
  const understood = await call("parse", { ...patient(), text: visit.complaint });
  if (visit.id !== id) return;
  await page.go({
    // An emergency does not wait for confirmation; "back" leads there.
    screen: understood.emergency ? "interview" : "confirm",
    signs: understood.signs,
    claims: understood.claims.map((claim) => ({ ...claim, kept: true })),
    unread: understood.unread,
    answers: [],
    verdicts: [],
  });
}

function keep(store, name) {
  return ({ target }) => {
    store[name] = target.value;
    save();
  };
}

function ageField() {
  const number = { type: "number", inputmode: "decimal", min: 0, max: MAX_AGE, step: "any" };
  const units = ["years", "months"].map((unit) => [unit, say(`start.${unit}`)]);
  return el(
    "div",
    {},
    el("label.caption", { for: "age" }, say("age")),
    el(
      "div.age",
      {},
      el("input", { id: "age", ...number, value: visit.age, oninput: keep(visit, "age") }),
      select(
        { "aria-label": say("start.unit"), onchange: keep(visit, "ageUnit") },
        units,
        visit.ageUnit,
      ),
    ),
  );
}

function sexField() {
  const option = (value) =>
    choice(
      "segment",
      {
        type: "radio",
        name: "sex",
        value,
        checked: visit.sex === value,
        onchange: keep(visit, "sex"),
      },
      say(`sex.${value || "unknown"}`),
    );
  return el(
    "fieldset",
    {},
    el("legend.caption", {}, say("sex")),
    el("div.segments", {}, ["female", "male", ""].map(option)),
  );
}

function modelField(models) {
  const names = models.map(({ name, conditions }) => [
    name,
    say("start.covers", { name, conditions }),
  ]);
  return el(
    "div",
    {},
    el("label.caption", { for: "model" }, say("start.model")),
    select({ id: "model", onchange: keep(settings, "model") }, names, settings.model),
  );
}
