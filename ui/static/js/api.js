// Calls to the server. Paths are relative, so the page also works under a proxy's prefix.

import { createParser } from "../vendor/eventsource-parser/index.js";
import { credentials, noteSession, noteVisitor, setToken } from "./identity.js";
import { serverText } from "./notices.js";
import { t } from "./words.js";

/** The server sends something on an idle stream every 15 seconds. */
const SILENCE_MS = 25_000;
/** An owner's report on a large site may take minutes. */
const ADMIN_SILENCE_MS = 600_000;

class ApiError extends Error {
  /** `status` is 0 if the connection failed. */
  constructor(message, status = 0, hadToken = false) {
    super(message);
    this.status = status;
    this.hadToken = hadToken;
  }
}

/** One request. A connection that goes silent fails like one that breaks. */
class Connection {
  #silence = new AbortController();

  constructor(path, signal) {
    this.path = path;
    this.cancelled = signal;
  }

  async open(method, { body, headers }) {
    const sent = {
      ...credentials(),
      ...headers,
      ...(body && { "Content-Type": "application/json" }),
    };
    const signal = AbortSignal.any([this.#silence.signal, this.cancelled].filter(Boolean));
    const options = { method, signal, headers: sent, body: JSON.stringify(body) };
    const response = await this.wait(fetch(this.path, options));
    noteVisitor(response);
    if (!sent.Authorization) noteSession(response);
    if (response.ok) return response;
    const { status } = response;
    const { detail } = await this.wait(response.json()).catch(() => ({}));
    if (status === 401 && sent.Authorization === credentials().Authorization)
      setToken(null, t("Your token has expired or is not valid, so you are signed out."));
    const message =
      typeof detail === "string"
        ? serverText(detail)
        : t("The server answered {status}.", { status });
    throw new ApiError(message, status, Boolean(sent.Authorization));
  }

  async *text(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    try {
      for (let piece; !(piece = await this.wait(reader.read())).done;) yield piece.value;
    } finally {
      reader.cancel().catch(() => {});
    }
  }

  async wait(arrival) {
    const patience = this.path.startsWith("admin/") ? ADMIN_SILENCE_MS : SILENCE_MS;
    const timer = setTimeout(() => this.#silence.abort(), patience);
    try {
      return await arrival;
    } catch (error) {
      if (this.cancelled?.aborted) throw error;
      throw new ApiError(t("The server cannot be reached. Check your connection and try again."));
    } finally {
      clearTimeout(timer);
    }
  }
}

async function json(method, path, options = {}) {
  const connection = new Connection(path, options.signal);
  let text = "";
  for await (const piece of connection.text(await connection.open(method, options))) text += piece;
  options.signal?.throwIfAborted();
  return JSON.parse(text);
}

export const get = (path, options) => json("GET", path, options);
export const post = (path, body, options) => json("POST", path, { body, ...options });
export const send = (method, path, body) => new Connection(path).open(method, { body });

/** Yields each server-sent event as [name, data]. */
export async function* events(method, path, { body, signal }) {
  const connection = new Connection(path, signal);
  const headers = { Accept: "text/event-stream" };
  const parsed = [];
  const parser = createParser({
    onEvent: ({ event, data }) => parsed.push([event, JSON.parse(data)]),
  });
  for await (const piece of connection.text(await connection.open(method, { body, headers }))) {
    parser.feed(piece);
    yield* parsed.splice(0);
  }
}
