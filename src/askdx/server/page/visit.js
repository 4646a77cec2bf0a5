// All that is known of this visit. It lives in the tab's session storage: a reload keeps it, and
// closing the tab or starting over erases it. The server keeps nothing.

const fresh = () => ({
  id: crypto.getRandomValues(new Uint32Array(4)).reduce((id, part) => id + part.toString(16), ""),
  screen: "start",
  complaint: "",
  age: "",
  ageUnit: "years",
  sex: "",
  signs: null,
  claims: [], // what was understood of the complaint or added to it, each `kept` or not
  unread: [],
  answers: [],
  verdicts: [],
});

// Where the browser forbids storage, the page still works until it is reloaded.
function stored(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}

export const visit = stored("askdx.visit") ?? fresh();
export const settings = stored("askdx.settings") ?? {}; // language, model, key

export function save() {
  try {
    sessionStorage.setItem("askdx.visit", JSON.stringify(visit));
    sessionStorage.setItem("askdx.settings", JSON.stringify(settings));
  } catch {}
}

export function erase() {
  Object.assign(visit, fresh());
  save();
}

export function nothingUnderstood() {
  return !visit.claims.length && !Object.keys(visit.signs.reply).length;
}

export function patient() {
  const age = visit.age === "" ? null : visit.age / (visit.ageUnit === "months" ? 12 : 1);
  return { model: settings.model, language: settings.language, age, sex: visit.sex || null };
}

export function transcript() {
  const opening = visit.claims.filter(({ kept }) => kept).map(({ entry }) => entry);
  return { ...patient(), entries: [visit.signs, ...opening, ...visit.answers] };
}
