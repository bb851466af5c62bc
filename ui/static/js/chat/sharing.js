// The box that makes a link to a conversation, and takes it back.

import { href } from "../address.js";
import { get, send } from "../api.js";
import { copyButton } from "../copy.js";
import { fill, h, notice } from "../dom.js";
import { t } from "../words.js";

export function openSharing(conversation) {
  const route = `conversations/${encodeURIComponent(conversation)}`;
  const [state, problem] = [h("div.stack"), h("div")];
  const button = (label, onclick, kind = "") => h(`button.button${kind}`, { onclick }, label);
  const close = () => button(t("Close"), () => dialog.close());

  async function show(method) {
    try {
      if (method) await send(method, `${route}/share`);
      const { share, turns } = await get(route);
      fill(problem);
      draw(share, turns.at(-1)?.answer_id);
    } catch (error) {
      fill(problem, notice("error", error.message));
    }
  }

  function draw(share, last) {
    const url = share && new URL(`./${href({ share: share.id })}`, location).href;
    const link = h("input", { value: url, readonly: true, "aria-label": t("Link") });
    const copy = copyButton(t("Copy the link"), () => url);
    const make = share ? t("Add the newer answers") : t("Create a link");
    const buttons = [
      close(),
      share && button(t("Stop sharing"), () => show("DELETE"), ".danger"),
      share?.until !== last && button(make, () => show("PUT"), ".primary"),
    ];
    fill(state, share && h("div.link", {}, link, copy), h("div.buttons", {}, buttons));
    (share ? link : state.querySelector(".buttons > :last-child")).focus();
    link.select();
  }

  const title = t("Share this chat");
  const about = t(
    "Anyone with the link sees the questions and answers so far, except those that draw on pages which they may not read.",
  );
  const dialog = h(
    "dialog.sheet.sharing",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", {}, title),
    h("div.stack", {}, h("p", {}, about), problem, fill(state, h("div.buttons", {}, close()))),
  );
  document.body.append(dialog);
  dialog.showModal();
  show();
}
