// Under an answer: copy, thumbs and a comment, the receipt, and asking again.

import { get, send } from "../api.js";
import { copyButton } from "../copy.js";
import { announce, fill, h, iconButton, notice } from "../dom.js";

const LONGEST_COMMENT = 2000;

export function answerActions(reply, retry) {
  const below = h("div.below");
  const failed = (error) => fill(below, notice("error", error.message));
  const again = iconButton("rotate-ccw", "Ask again", retry);
  again.classList.add("again");
  return h(
    "div",
    {},
    h(
      "div.actions",
      {},
      copyButton("Copy the answer", () => withFullLinks(reply)),
      thumbs(reply, below, failed),
      iconButton("download", "Download the receipt", () =>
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

function thumbs({ answer_id, vote: stored }, below, failed) {
  let vote = stored ?? 0;
  const buttons = new Map([
    [1, iconButton("thumbs-up", "Helpful", () => choose(1).catch(failed))],
    [-1, iconButton("thumbs-down", "Not helpful", () => choose(-1).catch(failed))],
  ]);
  const show = () => buttons.forEach((button, value) => (button.ariaPressed = value === vote));

  async function choose(value) {
    const next = value === vote ? 0 : value;
    await send("POST", "feedback", { answer_id, vote: next });
    vote = next;
    show();
    fill(below, vote !== 0 && commentForm());
    if (vote < 0) below.querySelector("input").focus();
    below.scrollIntoView({ block: "nearest" });
  }

  function commentForm() {
    const prompt = vote < 0 ? "What was wrong or missing?" : "Anything to add?";
    const input = h("input", {
      "aria-label": prompt,
      placeholder: prompt,
      maxlength: LONGEST_COMMENT,
      required: true,
    });
    async function onsubmit(event) {
      event.preventDefault();
      try {
        await send("POST", "feedback", { answer_id, vote, comment: input.value });
      } catch (error) {
        return fill(below, event.target, notice("error", error.message));
      }
      fill(below, h("p.muted", {}, "Thank you. Your comment was saved."));
      announce("Comment saved");
      return buttons.get(vote).focus();
    }
    return h("form.comment", { onsubmit }, input, h("button.button", {}, "Send comment"));
  }

  show();
  return [...buttons.values()];
}
