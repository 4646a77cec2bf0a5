import { settings } from "./visit.js";

export const languages = {};

export async function loadWords() {
  Object.assign(languages, await (await fetch("page/words.json")).json());
  const preferred = [settings.language, ...navigator.languages.map((tag) => tag.split("-")[0])];
  settings.language = preferred.find((code) => Object.hasOwn(languages, code)) ?? "en";
}

/** The page's words under a key, with each {name} filled in. */
export function say(key, values = {}) {
  return languages[settings.language][key].replace(/{(\w+)}/g, (_, name) => values[name]);
}

/** Never 0% or 100%: the model is not that sure of anything. */
export function percent(probability) {
  const format = new Intl.NumberFormat(settings.language, { style: "percent" }).format;
  if (probability < 0.01) return `< ${format(0.01)}`;
  return probability > 0.99 ? `> ${format(0.99)}` : format(probability);
}
