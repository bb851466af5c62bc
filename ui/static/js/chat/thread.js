// The owner of the open chat. It follows the address and the server's revisions, and alone fills
// the thread. Closing a chat ends all that was under way for it here, and nothing on the server.

import { place, record } from "../address.js";
import { get } from "../api.js";
import { catalog } from "../catalog.js";
import { announce, byId, fill, notice } from "../dom.js";
import { framed } from "../frame.js";
import { t } from "../words.js";
import { Answering } from "./answering.js";
import { composer } from "./composer.js";
import { listConversations } from "./conversations.js";
import { scope } from "./scope.js";
import { openSharing } from "./sharing.js";
import { Turn } from "./turn.js";

const RETRY_MS = 3000;

const thread = byId("turns");

class OpenChat {
  turns = [];
  answering = null;
  #closing = new AbortController();
  #closed = this.#closing.signal;

  /** `share` names a link to someone's conversation. With neither, the chat is new. */
  constructor(id = null, share = null) {
    this.id = id;
    this.share = share;
    fill(thread);
    composer.setBusy(false);
    byId("chat").classList.toggle("shared", Boolean(share));
    layOut(!id && !share);
    this.ready = id || share ? this.#load() : Promise.resolve();
  }

  close() {
    this.#closing.abort();
  }

  async ask(message) {
    await this.ready;
    if (this.#closed.aborted) return;
    // Only Stop stops an answer, so a second question waits in the box.
    if (this.answering) return message === this.turns.at(-1).question || composer.offer(message);
    const body = { message, session_id: this.id, ...scope.forQuestion() };
    const onStart = (id) => (this.#name(id), listConversations());
    await this.#answer(this.#add(message), (answering) => answering.ask(body, onStart));
  }

  /** Brings the answers on screen up to what their reader may see now. */
  async refresh() {
    await this.ready;
    if (this.#closed.aborted) return;
    for (const turn of this.turns) turn.forgetUnlisted(catalog.titles);
    if (!this.turns.some((turn) => turn.reply)) return;
    try {
      for (const [n, reply] of (await this.#fetch()).turns.entries())
        (this.share ? this.turns[n] : this.turns.find(({ id }) => id === reply.answer_id))?.update(
          reply,
        );
    } catch (error) {
      if (error.status === 404) this.#gone();
      else if (!this.#closed.aborted) setTimeout(() => this.refresh(), RETRY_MS);
    }
  }

  #fetch() {
    const route = this.share ? "shared" : "conversations";
    return get(`${route}/${encodeURIComponent(this.share ?? this.id)}`, { signal: this.#closed });
  }

  async #load() {
    let stored;
    while (!stored) {
      try {
        stored = await this.#fetch();
      } catch (error) {
        if (this.#closed.aborted) return;
        if (error.status === 404) return this.#gone();
        fill(thread, notice("error", error.message, " ", t("Trying again…")));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    const { turns, pending = [] } = stored;
    const shared = t("This chat was shared with you. It shows only what you may read.");
    fill(thread, this.share && notice("info", shared));
    for (const reply of turns) this.#add(reply.question).finish(reply);
    layOut(!turns.length && !pending.length);
    if (this.share) return;
    scope.choose([...turns, ...pending].at(-1)?.path);
    thread.lastElementChild?.scrollIntoView({ block: "start" });
    this.#resume(pending);
  }

  async #resume(pending) {
    for (const { question, answer_id: id } of pending) {
      if (this.#closed.aborted) return;
      await this.#answer(Object.assign(this.#add(question), { id }), (one) => one.follow());
    }
  }

  #gone() {
    if (this.#closed.aborted) return;
    const problem = this.share
      ? t("This chat is no longer shared.")
      : t("This chat was deleted, has expired or is someone else's.");
    // A link that names a page is meant for that page, and the widget reopens its chat unasked.
    const isQuiet = !this.share && !this.turns.length && (framed || place().page);
    record({ chat: null, share: null }, { replace: true });
    clearThread();
    if (isQuiet) return;
    layOut(false);
    fill(thread, notice("error", problem));
  }

  #name(id) {
    if (this.#closed.aborted) return;
    this.id = id;
    record({ chat: id }, { replace: true });
  }

  #add(question) {
    const retry = () => {
      if (this.answering) return;
      if (!turn.reply) {
        turn.element.remove();
        this.turns = this.turns.filter((other) => other !== turn);
      }
      this.ask(question);
      composer.focus();
    };
    const turn = new Turn(question, this.share ? null : retry);
    this.turns.push(turn);
    thread.append(turn.element);
    return turn;
  }

  async #answer(turn, run) {
    const { revision } = catalog;
    this.answering = new Answering(turn, this.#closed);
    layOut(false);
    composer.setBusy(true);
    turn.begin();
    // The question goes to the top and stays there, so that the answer can be read as it is written.
    turn.element.scrollIntoView({ block: "start" });
    const outcome = await run(this.answering).catch((error) => error);
    if (this.#closed.aborted) return;
    this.answering = null;
    composer.setBusy(false);
    if (outcome && !(outcome instanceof Error)) {
      turn.finish(outcome);
      const n = outcome.citations.length;
      announce(t("Answered, with {n} source.|Answered, with {n} sources.", { n }));
      if (revision !== catalog.revision) this.refresh();
    } else {
      turn.abandon(outcome?.message);
      // A stopped question is not kept, so a conversation that had no other is gone.
      if (outcome ? outcome.status === 404 : !this.turns.some((one) => one.reply)) this.#name(null);
    }
    listConversations();
  }
}

let open = new OpenChat();

function layOut(empty) {
  byId("chat").classList.toggle("started", !empty);
  composer.setFollowUp(!empty);
}

/** Shows the conversation that the address names, or a new one. */
export function openConversation({ chat = null, share = null }) {
  if (chat !== open.id || share !== open.share) {
    open.close();
    open = new OpenChat(chat, share);
  }
}

export function clearThread() {
  open.close();
  open = new OpenChat();
}

export function ask(message) {
  if (open.share) {
    record({ chat: null, share: null });
    clearThread();
  }
  return open.ask(message);
}

export const stop = () => open.answering?.stop();

/** The last question, if it has no answer. */
export const unanswered = () => (open.turns.at(-1)?.reply ? null : open.turns.at(-1)?.question);

byId("share").addEventListener("click", () => openSharing(open.id));
catalog.addEventListener("change", () => catalog.revision && open.refresh());
