// An answer that the server is making. It goes on there whatever happens here, until it is stopped.

import { events, send } from "../api.js";
import { byId } from "../dom.js";
import { t } from "../words.js";

const RETRY_MS = 2000;

const mayPass = ({ status }) => status === 0 || status === 429 || status >= 500;

export class Answering {
  #turn;
  #closed;
  #ended = new AbortController();
  #wantsStop = false;

  /** `closed` is aborted when the turn leaves the screen. */
  constructor(turn, closed) {
    this.#turn = turn;
    this.#closed = closed;
  }

  /** As `follow`, for a new question. `onStart` gets its conversation's id. */
  async ask(body, onStart) {
    try {
      const sent = { body: { ...body, background: true }, signal: this.#ended.signal };
      return await this.#show(events("POST", "query", sent), onStart);
    } catch (error) {
      if (!this.#turn.id) throw error;
      return this.#recover(error);
    }
  }

  /** The reply; or null if the answer was stopped, or has left the screen. */
  async follow() {
    const signal = AbortSignal.any([this.#ended.signal, this.#closed]);
    try {
      return await this.#show(events("GET", `${this.#route}/events`, { signal }));
    } catch (error) {
      return this.#recover(error);
    }
  }

  async stop() {
    this.#wantsStop = true;
    if (!this.#turn.id) return;
    try {
      await send("POST", `${this.#route}/stop`);
    } catch (error) {
      // With 409 the answer is whole, and on its way.
      if (error.status === 409) return;
      if (error.status !== 404) return this.#turn.warn(t("The answer could not be stopped."));
    }
    this.#ended.abort();
  }

  get #route() {
    return `answers/${encodeURIComponent(this.#turn.id)}`;
  }

  async #recover(error) {
    if (this.#ended.signal.aborted || this.#closed.aborted || error.status === 404) return null;
    if (!mayPass(error)) throw error;
    this.#turn.warn(t("The connection was lost. The answer goes on, and will appear here."));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    return this.follow();
  }

  async #show(stream, onStart) {
    const turn = this.#turn;
    let isFirst = true;
    for await (const [name, data] of stream) {
      if (name === "start") {
        turn.id = data.answer_id;
        onStart(data.session_id);
        if (this.#wantsStop) this.stop();
        this.#closed.addEventListener("abort", () => this.#ended.abort());
      }
      if (this.#closed.aborted || name === "stopped") return null;
      if (name === "error") throw new Error(data.detail);
      // Each stream tells the answer from its beginning.
      if (isFirst) turn.begin();
      isFirst = false;
      if (name === "step") turn.steps.add(data);
      if (name === "passages") turn.steps.found(data.passages);
      // With no model the text is the passages, which are shown another way once they are whole.
      if (name === "token" && byId("chat").dataset.model) turn.write(data.text);
      if (name === "restart") turn.restart(data);
      if (name === "done") return data;
    }
    const message = t("The connection closed before the answer was complete.");
    throw Object.assign(new Error(message), { status: 0 });
  }
}
