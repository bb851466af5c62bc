// The chat page: joins the parts, and starts afresh whenever the caller changes.

import { loadCaller, lockedCard, signInForm } from "./account.js";
import { NO_PAGE, go, onPlace, place, record } from "./address.js";
import { get } from "./api.js";
import { catalog, clearCatalog } from "./catalog.js";
import { composer } from "./chat/composer.js";
import { listConversations } from "./chat/conversations.js";
import { ask, clearThread, openConversation, stop } from "./chat/thread.js";
import { describeChat, showStarters } from "./chat/welcome.js";
import { byId, composing, fill, h, notice } from "./dom.js";
import { framed, onHost, tellHost } from "./frame.js";
import { identity, setToken, takeTokenFromAddress } from "./identity.js";
import { closeReader, readerIsOpen, showPlace } from "./reader/reader.js";
import { openSearch, resetSearch } from "./reader/search.js";
import "./reader/tree.js";
import { drawerIsOpen, selectTab, setDrawer } from "./sidebar.js";
import { followStatus } from "./status.js";
import { recall } from "./storage.js";
import { setTheme } from "./theme.js";

const RETRY_MS = 2000;

// A question waits until it is known who is asking.
const started = Promise.withResolvers();
let loaded = started.promise;
let caller = null;
let isVisitor = false;

const nothingToRead = () => isVisitor && catalog.revision && !catalog.titles.size;

/** The first call goes alone, since its reply names a new visitor. */
async function load(reason) {
  try {
    const { id, groups, admin, anonymous, required } = await loadCaller();
    const previous = caller;
    caller = JSON.stringify([id, groups]);
    isVisitor = anonymous;
    // A site may renew a token in the middle of an answer. Only a new caller starts afresh.
    if (previous && previous !== caller) forget();
    byId("admin-link").hidden = !admin || framed;
    if (anonymous && required) return lock(reason);
    const [chat, starters] = await Promise.all([
      get("chat"),
      get("starters"),
      followStatus(),
      listConversations(),
    ]);
    if (nothingToRead()) return lock(reason);
    setLocked(null);
    document.body.dataset.starters = JSON.stringify(starters);
    showStarters(askInChat);
    describeChat(chat);
    composer.limit(chat.max_message);
    if (previous !== caller) await show(place(), []);
    if (reason) byId("turns").append(notice("warning", reason));
  } catch (error) {
    // A refused token has been dropped, which starts another load.
    if (error.status === 401) return error.hadToken || lock(error.message);
    if (caller) forget();
    caller = null;
    followStatus();
    setTimeout(() => (loaded = load(reason)), RETRY_MS);
  }
}

/** Offers to sign in, in place of a chat that has nothing for a visitor. */
function lock(reason) {
  const link = h("a", { href: "./", target: "_blank" }, "open the docs");
  // In the widget, the site decides who is signed in.
  const body = framed
    ? h("p", {}, "Sign in on this site, or ", link, ".")
    : signInForm("docshell token");
  setLocked(lockedCard("Sign in to read these docs", reason, body));
}

function setLocked(card) {
  fill(byId("locked"), card).hidden = !card;
  document.body.classList.toggle("locked", Boolean(card));
}

/** Nothing that the last caller could see may stay on the screen. */
function forget() {
  record({ chat: null }, { replace: true });
  showPlace({}, []);
  clearThread();
  clearCatalog();
  resetSearch();
  fill(byId("chats"));
}

function show(where, citations) {
  setDrawer(false);
  return Promise.all([openConversation(where.chat ?? null), showPlace(where, citations)]);
}

function start() {
  identity.addEventListener("change", ({ detail: reason }) => (loaded = load(reason)));
  if (place().page && !place().chat) selectTab(byId("tree-tab"));
  started.resolve((loaded = load()));
}

async function askInChat(question) {
  await loaded;
  if (!byId("chat").checkVisibility()) closeReader();
  ask(question);
  composer.focus();
}

function newChat() {
  clearThread();
  go({ chat: null, ...NO_PAGE });
  composer.focus();
}

function search() {
  setDrawer(false);
  openSearch(askInChat);
}

function onKey(event) {
  if (composing(event) || document.querySelector("dialog[open]")) return;
  const typing = event.target.matches("input, textarea");
  if ((event.key === "k" && (event.ctrlKey || event.metaKey)) || (event.key === "/" && !typing)) {
    event.preventDefault();
    search();
  } else if (event.key === "Escape") {
    if (drawerIsOpen()) setDrawer(false);
    else if (readerIsOpen()) closeReader();
    else if (framed) tellHost("close");
  }
}

composer.start({ ask: askInChat, stop });
onPlace(show);
catalog.addEventListener("change", () => {
  showStarters(askInChat);
  const locked = !byId("locked").hidden;
  if (nothingToRead() && !locked) lock(null);
  else if (isVisitor && catalog.titles.size && locked) loaded = load(null);
});
addEventListener("keydown", onKey);
for (const button of document.querySelectorAll("[data-action]")) {
  button.addEventListener("click", { new: newChat, search }[button.dataset.action]);
}
byId("skip").addEventListener("click", () => {
  if (!byId("chat").checkVisibility()) closeReader();
  byId("question").focus();
});

if (framed) {
  byId("account").hidden = true;
  byId("close-widget").hidden = false;
  byId("close-widget").addEventListener("click", () => tellHost("close"));
  onHost("options", ({ token, theme }) => {
    setTheme(theme);
    setToken(token);
    if (loaded !== started.promise) return;
    record({ chat: recall("sessionStorage", "chat") });
    start();
  });
  onHost("open", ({ question }) => (question ? askInChat(question) : composer.focus()));
  tellHost("ready");
} else {
  takeTokenFromAddress();
  start();
  composer.focus();
}
