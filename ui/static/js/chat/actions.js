// Under an answer: copy, thumbs and a comment, the receipt, and asking again.

import { get, send } from "../api.js";
import { copyButton } from "../copy.js";
import { announce, fill, h, iconButton, notice } from "../dom.js";
import { t } from "../words.js";

const LONGEST_COMMENT = 2000;

/** Without `retry` the answer is someone else's, and can only be copied. */
export function answerActions(reply, retry) {
  const copy = copyButton(t("Copy the answer"), () => withFullLinks(reply));
  if (!retry) return h("div.actions", {}, copy);
  const below = h("div.below");
  const failed = (error) => fill(below, notice("error", error.message));
  const again = iconButton("rotate-ccw", t("Ask again"), retry);
  again.classList.add("again");
  return h(
    "div",
    {},
    h(
      "div.actions",
      {},
      copy,
      thumbs(reply, below, failed),
      iconButton("download", t("Download the receipt"), () =>
        downloadReceipt(reply.answer_id).catch(failed),
      ),
      again,
    ),
    below,
  );
}

/** Pasted elsewhere, a link to this server needs its host. */
const withFullLinks = ({ answer }) =>
  answer.replaceAll("](/pages/", `](${new URL("pages/", location)}`);

async function downloadReceipt(id) {
  const receipt = await get(`answers/${encodeURIComponent(id)}/receipt`);
  const file = new Blob([JSON.stringify(receipt, null, 2)], { type: "application/json" });
  const link = h("a", { href: URL.createObjectURL(file), download: `receipt-${id}.json` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The comment stays with the answer, whichever way the thumb is turned. */
function thumbs(reply, below, failed) {
  const buttons = new Map([
    [1, iconButton("thumbs-up", t("Helpful"), () => choose(1).catch(failed))],
    [-1, iconButton("thumbs-down", t("Not helpful"), () => choose(-1).catch(failed))],
  ]);
  const input = h("input", { maxlength: LONGEST_COMMENT, value: reply.comment });
  const form = h("form.comment", { onsubmit }, input, h("button.button", {}, t("Send comment")));

  async function save(changes) {
    const { answer_id, vote = 0, comment } = { ...reply, ...changes };
    await send("POST", "feedback", { answer_id, vote, comment });
    Object.assign(reply, changes);
  }

  function show(withForm, note) {
    buttons.forEach((button, value) => (button.ariaPressed = value === reply.vote));
    const prompt = reply.vote < 0 ? t("What was wrong or missing?") : t("Anything to add?");
    Object.assign(input, { ariaLabel: prompt, placeholder: prompt, required: !reply.comment });
    fill(below, withForm && form, note);
  }

  async function choose(value) {
    await save({ vote: value === reply.vote ? 0 : value });
    show(Boolean(reply.vote || reply.comment));
    if (reply.vote < 0) input.focus();
    below.scrollIntoView({ block: "nearest" });
  }

  async function onsubmit(event) {
    event.preventDefault();
    try {
      await save({ comment: input.value.trim() || null });
    } catch (error) {
      return show(true, notice("error", error.message));
    }
    show(true, h("p.muted", {}, t("Thank you. Your comment was saved.")));
    announce(t("Comment saved"));
    return input.focus();
  }

  show(Boolean(reply.comment));
  return [...buttons.values()];
}
