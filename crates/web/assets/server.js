// Talks to the server, and holds the page's words. The token and the language live in the address.

const query = new URLSearchParams(location.search);
let phrases = {};

export let language = query.get("lang");

/** A refusal by the server, already worded. */
export class Refused extends Error {
  /** `entries` are the id and the header of each typed result that is at fault. */
  constructor(problem, entries = []) {
    super(problem.text);
    Object.assign(this, { name: "Refused", problem, entries });
  }
}

export function address(path, parameters = {}) {
  const all = { token: query.get("token"), lang: language, ...parameters };
  return `${path}?${new URLSearchParams(Object.entries(all).filter(([, value]) => value != null))}`;
}

/** `body` is sent as JSON unless it is a file. */
export async function call(action, parameters = {}, body = {}) {
  if (body instanceof Blob && body.size > phrases.upload_limit) throw new Refused(phrases.too_large);
  const request = { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const gone = () => Promise.reject(new Refused({ code: "server_gone", text: say("server_gone"), hint: say("server_gone_hint") }));
  const response = await fetch(address(`/api/${action}`, parameters), request).catch(gone);
  const answer = await response.json().catch(gone);
  if (!response.ok) throw new Refused(answer.problem, answer.entries);
  return answer;
}

export async function speak(wanted) {
  phrases = await call("words", { lang: wanted });
  language = phrases.language;
  document.documentElement.lang = phrases.tag;
  history.replaceState(null, "", address("/") + location.hash);
}

/** The phrase `web.<key>` of the translation table. */
export function say(key, fields = {}) {
  return (phrases.words?.[key] ?? key).replace(/\{(\w+)\}/g, (_, name) => fields[name]);
}
