import { el } from "./dom.js";
import { settings } from "./visit.js";
import { say } from "./words.js";

const RETRY_MS = 1500;
const PATIENCE_MS = 15000;

class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Call the native API, waiting out a server that is away: no request changes anything there. */
export async function call(path, body) {
  const notice = document.querySelector("#connection");
  for (;;) {
    const answer = await attempt(path, body);
    if (answer) {
      notice.replaceChildren();
      if (answer.status >= 400) throw new Refused(answer.status, answer.content.message);
      return answer.content;
    }
    if (!notice.hasChildNodes()) {
      notice.append(el("p", {}, el("strong", {}, say("offline.title")), " ", say("offline.text")));
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

const catalogs = new Map();

/** The chosen model's conditions and body regions, fetched once. */
export async function catalog() {
  const query = String(new URLSearchParams({ model: settings.model, language: settings.language }));
  if (!catalogs.has(query)) catalogs.set(query, await call(`catalog?${query}`));
  return catalogs.get(query);
}

async function attempt(path, body) {
  try {
    const response = await fetch(`v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: {
        "Content-Type": "application/json",
        ...(settings.key && { Authorization: `Bearer ${settings.key}` }),
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    // A proxy answers 502 to 504 for a server that is restarting.
    return response.status > 501
      ? null
      : { status: response.status, content: await response.json() };
  } catch {
    return null;
  }
}
