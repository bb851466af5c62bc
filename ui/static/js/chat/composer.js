// The question box.

import { byId, composing } from "../dom.js";
import { caller, keyOf } from "../identity.js";
import { recall, remember } from "../storage.js";
import { t } from "../words.js";

const DOUBLE_CLICK_MS = 500;

const form = byId("composer");
const box = byId("question");
let longest = Infinity;

const busy = () => !byId("stop").hidden;

function refresh() {
  byId("send").disabled = !box.value.trim();
  // A `maxlength` would cut a pasted question short without a word.
  const over = [...box.value.trim()].length > longest;
  box.setCustomValidity(
    over ? t("A question can have at most {n} characters.", { n: longest }) : "",
  );
  box.style.height = "";
  if (box.value) box.style.height = `${box.scrollHeight}px`;
}

function write(text) {
  if (text !== box.value) box.value = text;
  const draft = JSON.stringify([text, caller.anonymous ? null : keyOf(caller)]);
  remember("sessionStorage", "draft", text ? draft : null);
  refresh();
}

export const composer = {
  start({ ask, stop }) {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const question = box.value.trim();
      if (!question || busy()) return;
      write("");
      ask(question);
    });
    box.addEventListener("input", () => write(box.value));
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
      event.preventDefault();
      form.requestSubmit();
    });
    // Send and Stop take each other's place, so a double click would press both.
    byId("send").addEventListener("click", (event) => {
      if (event.detail > 1) return event.preventDefault();
      byId("stop").disabled = event.detail === 1;
      setTimeout(() => (byId("stop").disabled = false), DOUBLE_CLICK_MS);
    });
    byId("stop").addEventListener("click", ({ detail }) => detail > 1 || stop());
    box.readOnly = false;
    refresh();
  },

  /** Puts a question into the box, after what is there. */
  offer(question) {
    write(
      !question || box.value.includes(question) ? box.value : `${box.value}\n${question}`.trim(),
    );
  },

  /** A draft outlasts a reload, and the trip to the identity provider. */
  restoreDraft() {
    const [text, owner] = JSON.parse(recall("sessionStorage", "draft")) ?? [];
    composer.offer(!owner || owner === keyOf(caller) ? text : null);
  },

  clear: () => write(""),

  limit(characters) {
    longest = characters;
    refresh();
  },

  setBusy(answering) {
    if (document.activeElement.matches("#send, #stop")) box.focus();
    byId("stop").hidden = !answering;
    byId("send").hidden = answering;
  },

  setFollowUp(followUp) {
    box.placeholder = followUp ? t("Ask a follow-up…") : t("Ask a question…");
  },

  /** On a touch screen the keyboard would cover half of the page. */
  focus() {
    if (!matchMedia("(pointer: coarse)").matches) box.focus();
  },
};
