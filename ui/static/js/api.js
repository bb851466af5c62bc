// Calls to the server. Paths are relative, so the page also works under a proxy's prefix.

import { createParser } from "../vendor/eventsource-parser/index.js";
import { credentials, noteSession, noteVisitor, setToken } from "./identity.js";

const UNREACHABLE = "The server cannot be reached. Check your connection and try again.";

class ApiError extends Error {
  constructor(message, status = 0, hadToken = false) {
    super(message);
    this.status = status;
    this.hadToken = hadToken;
  }
}

async function request(method, path, { body, signal, headers } = {}) {
  const sent = {
    ...credentials(),
    ...headers,
    ...(body && { "Content-Type": "application/json" }),
  };
  let response;
  try {
    response = await fetch(path, { method, signal, headers: sent, body: JSON.stringify(body) });
  } catch (error) {
    throw signal?.aborted ? error : new ApiError(UNREACHABLE);
  }
  noteVisitor(response);
  if (!sent.Authorization) noteSession(response);
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  if (response.status === 401 && sent.Authorization === credentials().Authorization) {
    setToken(null, "Your token has expired or is not valid, so you are signed out.");
  }
  const message = typeof detail === "string" ? detail : `The server answered ${response.status}.`;
  throw new ApiError(message, response.status, Boolean(sent.Authorization));
}

export const get = async (path, options) => (await request("GET", path, options)).json();
export const post = async (path, body, options) =>
  (await request("POST", path, { body, ...options })).json();
export const send = (method, path, body) => request(method, path, { body });

/** Posts `body`, and yields each server-sent event as [name, data]. */
export async function* events(path, body, signal) {
  const headers = { Accept: "text/event-stream" };
  const response = await request("POST", path, { body, signal, headers });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const parsed = [];
  const parser = createParser({
    onEvent: ({ event, data }) => parsed.push([event, JSON.parse(data)]),
  });
  for (;;) {
    const { done, value } = await reader.read().catch((error) => {
      throw signal.aborted ? error : new ApiError(UNREACHABLE);
    });
    if (done) return;
    parser.feed(value);
    yield* parsed.splice(0);
  }
}
