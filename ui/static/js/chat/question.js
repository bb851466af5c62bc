// A question as it was asked. A long one is folded, so that its answer stays in sight.

import { fill, h } from "../dom.js";
import { t } from "../words.js";

export function questionBubble(question) {
  const text = h("span", {}, question);
  const more = h("button.more", {
    hidden: true,
    onclick: () => unfold(more.ariaExpanded !== "true"),
  });
  function unfold(open) {
    text.classList.toggle("folded", !open);
    fill(more, open ? t("Show less") : t("Show all")).ariaExpanded = open;
  }
  unfold(false);
  // Whether it is cut depends on the width, which changes when a page opens beside the chat.
  new ResizeObserver(() => {
    if (more.ariaExpanded === "false") more.hidden = text.scrollHeight <= text.clientHeight + 1;
  }).observe(text);
  return h("div.asked", {}, h("h2.question", { dir: "auto" }, text), more);
}
