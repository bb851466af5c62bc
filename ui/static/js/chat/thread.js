// The open conversation.

import { record } from "../address.js";
import { events, get } from "../api.js";
import { announce, byId, fill, notice } from "../dom.js";
import { count } from "../format.js";
import { framed } from "../frame.js";
import { composer } from "./composer.js";
import { listConversations } from "./conversations.js";
import { Turn } from "./turn.js";

const turns = byId("turns");
let session = null;
/** Ends whatever is arriving: an answer, or an earlier conversation. */
let arriving = new AbortController();

export const stop = () => arriving.abort();

function begin() {
  stop();
  arriving = new AbortController();
  return arriving.signal;
}

function layOut(empty) {
  byId("chat").classList.toggle("started", !empty);
  composer.setFollowUp(!empty);
}

function addTurn(question) {
  const turn = new Turn(question, () => {
    if (turn.element.classList.contains("abandoned")) turn.element.remove();
    ask(question);
    composer.focus();
  });
  turns.append(turn.element);
  return turn;
}

export async function ask(message) {
  const signal = begin();
  const turn = addTurn(message);
  layOut(false);
  composer.setBusy(true);
  turn.element.ariaBusy = "true";
  turn.steps.working("Thinking");
  // The question goes to the top and stays there, so that the answer can be read as it is written.
  turn.element.scrollIntoView({ block: "start" });
  try {
    const reply = await follow(turn, { message, session_id: session }, signal);
    turn.finish(reply);
    announce(`Answered, with ${count(reply.citations.length, "source")}.`);
  } catch (error) {
    if (error.status === 404) setSession(null);
    turn.abandon(signal.aborted ? null : error.message);
  }
  turn.element.ariaBusy = "false";
  if (signal === arriving.signal) composer.setBusy(false);
  listConversations();
}

async function follow(turn, body, signal) {
  for await (const [name, data] of events("query", body, signal)) {
    signal.throwIfAborted();
    if (name === "start") setSession(data.session_id);
    if (name === "step") turn.steps.add(data);
    if (name === "passages") turn.steps.found(data.passages);
    // With no model the text is the passages, which are shown another way once they are whole.
    if (name === "token" && byId("chat").dataset.model) turn.write(data.text);
    if (name === "restart") turn.restart(data);
    if (name === "error") throw new Error(data.detail);
    if (name === "done") return data;
  }
  throw new Error("The connection closed before the answer was complete.");
}

function setSession(id) {
  session = id;
  record({ chat: id }, { replace: true });
}

export function clearThread() {
  const signal = begin();
  session = null;
  fill(turns);
  layOut(true);
  composer.setBusy(false);
  return signal;
}

/** Shows a stored conversation, or a new one for null. */
export async function openConversation(id) {
  if (id === session) return;
  const signal = clearThread();
  if (!id) return;
  session = id;
  layOut(false);
  try {
    const stored = await get(`conversations/${encodeURIComponent(id)}`, { signal });
    for (const reply of stored.turns) {
      const turn = addTurn(reply.question);
      for (const step of reply.steps) turn.steps.add(step);
      turn.finish(reply);
    }
    layOut(!stored.turns.length);
    turns.lastElementChild?.scrollIntoView({ block: "start" });
  } catch (error) {
    if (signal.aborted) return;
    if (error.status === 404) setSession(null);
    // The widget reopens its last chat unasked, so finding it gone is no error.
    if (error.status === 404 && framed) return layOut(true);
    const gone = "This chat was deleted, has expired or is someone else's.";
    fill(turns, notice("error", error.status === 404 ? gone : error.message));
  }
}
