// The caller's earlier conversations, in the sidebar.

import { NO_PAGE, go, href, onPlace, place, plainClick } from "../address.js";
import { get, send } from "../api.js";
import { announce, byId, fill, h, iconButton, notice } from "../dom.js";

const panel = byId("chats");
let latest = null;

export async function listConversations() {
  const mine = (latest = get("conversations"));
  const content = await mine.then(
    (all) =>
      all.length ? h("ul", {}, all.map(row)) : h("p.empty", {}, "Your chats will appear here."),
    // A list that is a little behind is of more use than an error.
    (error) => panel.querySelector("ul") ?? h("p.empty", {}, error.message),
  );
  if (mine !== latest) return;
  fill(panel, content);
  markCurrent();
}

function row({ id, title }) {
  function open(event) {
    if (!plainClick(event)) return;
    event.preventDefault();
    go({ chat: id, ...NO_PAGE });
  }
  const link = h(
    "a.row",
    { href: href({ chat: id }), title, onclick: open },
    h("span", { dir: "auto" }, title),
  );
  const bin = iconButton("trash-2", `Delete “${title}”`, confirm);
  const item = h("li.conversation", {}, link, bin);

  function confirm() {
    const keep = h(
      "button.button",
      { onclick: () => (fill(item, link, bin), bin.focus()) },
      "Keep",
    );
    fill(
      item,
      h(
        "div.confirm",
        {},
        h("span", {}, "Delete?"),
        keep,
        h("button.button.danger", { onclick: remove }, "Delete"),
      ),
    );
    keep.focus();
  }

  async function remove() {
    try {
      await send("DELETE", `conversations/${encodeURIComponent(id)}`);
    } catch (error) {
      if (error.status !== 404) return fill(item, notice("error", error.message));
    }
    byId("chats-tab").focus();
    if (place().chat === id) go({ chat: null, ...NO_PAGE });
    announce("Chat deleted");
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
