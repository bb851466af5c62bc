// The caller's earlier conversations, in the sidebar.

import { NO_PAGE, go, href, onPlace, place, plainClick } from "../address.js";
import { get, send } from "../api.js";
import { announce, byId, fill, h, iconButton, notice } from "../dom.js";
import { t } from "../words.js";

const RETRY_MS = 3000;

const panel = byId("chats");
let latest = null;

export async function listConversations() {
  const mine = (latest = get("conversations"));
  const content = await mine.then(
    (all) =>
      all.length ? h("ul", {}, all.map(row)) : h("p.empty", {}, t("Your chats will appear here.")),
    // A list that is a little behind is of more use than an error.
    (error) => {
      if (error.status !== 401) setTimeout(() => mine === latest && listConversations(), RETRY_MS);
      return panel.querySelector("ul") ?? h("p.empty", {}, error.message);
    },
  );
  if (mine !== latest) return;
  fill(panel, content);
  markCurrent();
}

export function clearConversations() {
  latest = null;
  fill(panel);
}

function row({ id, title }) {
  function open(event) {
    if (!plainClick(event)) return;
    event.preventDefault();
    go({ chat: id, share: null, ...NO_PAGE });
  }
  const link = h(
    "a.row",
    { href: href({ chat: id }), title, onclick: open },
    h("span", { dir: "auto" }, title),
  );
  const bin = iconButton("trash-2", t("Delete “{title}”", { title }), confirm);
  const item = h("li.conversation", {}, link, bin);

  function confirm() {
    const keep = h(
      "button.button",
      { onclick: () => (fill(item, link, bin), bin.focus()) },
      t("Keep"),
    );
    fill(
      item,
      h(
        "div.confirm",
        {},
        h("span", {}, t("Delete?")),
        keep,
        h("button.button.danger", { onclick: remove }, t("Delete")),
      ),
    );
    keep.focus();
  }

  async function remove() {
    try {
      await send("DELETE", `conversations/${encodeURIComponent(id)}`);
    } catch (error) {
      if (error.status !== 404) {
        fill(item, link, bin, notice("error", t("This chat was not deleted."), " ", error.message));
        return bin.focus();
      }
    }
    byId("chats-tab").focus();
    if (place().chat === id) go({ chat: null, ...NO_PAGE });
    announce(t("Chat deleted"));
    return listConversations();
  }
  return item;
}

function markCurrent() {
  const current = href({ chat: place().chat });
  for (const link of panel.querySelectorAll("a"))
    link.ariaCurrent = link.hash === current ? "page" : null;
}

onPlace(markCurrent);
