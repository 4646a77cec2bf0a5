// The hand-over: what a clinician reads, prints, rules on and downloads.

import { call, catalog } from "../api.js";
import { button, el, form, heading, list, select } from "../dom.js";
import { icon } from "../pictures.js";
import { settings, transcript, visit } from "../visit.js";
import { percent, say } from "../words.js";
import { topRow } from "./parts.js";

const request = () => ({
  ...transcript(),
  id: visit.id,
  complaint: visit.complaint,
  verdicts: visit.verdicts,
});

export async function summaryScreen(page) {
  const [handover, { conditions }] = await Promise.all([call("handover", request()), catalog()]);
  const { summary } = handover;
  const save = (path, name) => () => page.attempt(() => download(path, name));
  return el(
    "section.handover",
    {},
    topRow(page),
    el(
      "article.card.sheet",
      {},
      heading(say("summary.title")),
      facts(handover),
      urgency(summary),
      part("complaint", handover.complaint.trim() && el("blockquote", {}, handover.complaint)),
      ["positives", "denials", "unknowns"].map((name) => answers(name, summary[name])),
      part("differential", differential(page, summary, conditions)),
    ),
    el(
      "div.actions",
      {},
      button("primary", print, icon("print"), say("summary.print")),
      button("secondary", save("handover/fhir", "fhir"), icon("download"), say("summary.fhir")),
      button("secondary", save("handover", "handover"), icon("download"), say("summary.json")),
    ),
  );
}

function facts({ created, model, transcript: { sex } }) {
  const { language } = settings;
  const unit = { style: "unit", unit: visit.ageUnit.slice(0, -1), unitDisplay: "long" };
  const fact = (name, value) => el("div", {}, el("dt", {}, say(name)), el("dd", {}, value));
  return el(
    "dl.facts",
    {},
    fact(
      "age",
      visit.age === ""
        ? say("summary.not_given")
        : Number(visit.age).toLocaleString(language, unit),
    ),
    fact("sex", say(sex ? `sex.${sex}` : "summary.not_given")),
    fact(
      "summary.date",
      new Date(created).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" }),
    ),
    fact("start.model", model),
  );
}

function urgency({ urgency, advice, grounds }) {
  return el(
    `div.advice.brief.${urgency ?? "unknown"}`,
    {},
    el(
      "h2.eyebrow",
      {},
      icon(urgency),
      say("summary.urgency", { level: say(`urgency.${urgency ?? "unknown"}`) }),
    ),
    el("p", {}, advice),
    grounds.length > 0 && list("plain", grounds),
  );
}

function part(name, content) {
  return el(
    `div.part.${name}`,
    {},
    el("h2", {}, say(`summary.${name}`)),
    content || el("p.hint", {}, say("summary.none")),
  );
}

function answers(name, items) {
  return part(
    name,
    items.length > 0 &&
      list(
        "plain",
        items.map(({ text }) => text),
      ),
  );
}

function differential(page, { differential, chances, out_of_scope }, conditions) {
  const change = (verdicts) => page.go({ verdicts }, "#verdicts");
  const without = (id) => visit.verdicts.filter(({ condition }) => condition !== id);
  const rule = (id, confirmed) =>
    change([
      ...without(id).filter((other) => !(confirmed && other.confirmed)),
      { condition: id, confirmed },
    ]);
  const action = (key, name, act) => {
    const control = button("small", act, say(`summary.${key}`));
    control.ariaLabel = `${control.textContent}: ${name}`;
    return control;
  };
  const row = ({ name, icd10 }, state, ...controls) => [
    el("span.name", {}, name, icd10 && el("small", {}, icd10)),
    state,
    el("span.controls", {}, controls),
  ];

  const judged = visit.verdicts.map(({ condition: id, confirmed }) => {
    const condition = conditions.find((each) => each.id === id);
    const state = confirmed ? "confirmed" : "ruled_out";
    const undo = action("undo", condition.name, () => change(without(id)));
    return row(condition, el(`span.tag.${state}`, {}, say(`summary.${state}`)), undo);
  });
  const open = differential
    .filter(({ id }) => without(id).length === visit.verdicts.length)
    .map((condition) =>
      row(
        condition,
        el(
          "span.share",
          {},
          el("small", {}, say("summary.share", { share: percent(condition.probability) })),
          el("b", {}, percent(chances[condition.id])),
        ),
        action("confirm", condition.name, () => rule(condition.id, true)),
        action("rule_out", condition.name, () => rule(condition.id, false)),
      ),
    );

  const hint = differential.length
    ? "differential_hint"
    : out_of_scope
      ? "out_of_scope"
      : "cut_short";
  const names = conditions
    .map(({ id, name }) => [id, name])
    .sort(([, a], [, b]) => a.localeCompare(b));
  const other = select({ id: "other", required: true }, [["", ""], ...names]);
  return [
    el("p.hint", {}, say(`summary.${hint}`)),
    el("div", { id: "verdicts", tabindex: -1 }, list("differential", [...judged, ...open])),
    form(
      () => rule(other.value, true),
      el("label.caption", { for: "other" }, say("summary.other")),
      el("div.other", {}, other, el("button.small", { type: "submit" }, say("summary.confirm"))),
    ),
  ];
}

async function download(path, kind) {
  const file = new Blob([JSON.stringify(await call(path, request()), null, 2)], {
    type: "application/json",
  });
  const href = URL.createObjectURL(file);
  el("a", { href, download: `askdx-${visit.id.slice(0, 8)}.${kind}.json` }).click();
  URL.revokeObjectURL(href);
}
