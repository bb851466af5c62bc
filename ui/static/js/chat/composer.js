// The question box.

import { byId, composing } from "../dom.js";

const form = byId("composer");
const box = byId("question");
let longest = Infinity;

const busy = () => !byId("stop").hidden;

function refresh() {
  byId("send").disabled = !box.value.trim();
  // A `maxlength` would cut a pasted question short without a word.
  const over = [...box.value.trim()].length > longest;
  box.setCustomValidity(
    over ? `A question can have at most ${longest.toLocaleString("en")} characters.` : "",
  );
  box.style.height = "";
  if (box.value) box.style.height = `${box.scrollHeight}px`;
}

export const composer = {
  start({ ask, stop }) {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const question = box.value.trim();
      if (!question || busy()) return;
      box.value = "";
      refresh();
      ask(question);
    });
    box.addEventListener("input", refresh);
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
      event.preventDefault();
      form.requestSubmit();
    });
    byId("stop").addEventListener("click", stop);
    box.readOnly = false;
    refresh();
  },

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
    box.placeholder = followUp ? "Ask a follow-up…" : "Ask a question…";
  },

  /** On a touch screen the keyboard would cover half of the page. */
  focus() {
    if (!matchMedia("(pointer: coarse)").matches) box.focus();
  },
};
