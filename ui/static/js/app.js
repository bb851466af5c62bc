// The chat page: joins the parts, and starts afresh whenever the caller changes.

import { loadCaller, lockedCard, signInForm } from "./account.js";
import { NO_PAGE, go, onPlace, place, record } from "./address.js";
import { get } from "./api.js";
import { catalog, clearCatalog } from "./catalog.js";
import { composer } from "./chat/composer.js";
import { clearConversations, listConversations } from "./chat/conversations.js";
import { scope } from "./chat/scope.js";
import { ask, clearThread, openConversation, stop, unanswered } from "./chat/thread.js";
import { describeChat, showStarters } from "./chat/welcome.js";
import { byId, composing, fill, h, notice } from "./dom.js";
import { framed, onHost, tellHost } from "./frame.js";
import { caller, identity, setToken, takeTokenFromAddress } from "./identity.js";
import { closeReader, readerIsOpen, showPlace } from "./reader/reader.js";
import { openSearch, resetSearch } from "./reader/search.js";
import "./reader/tree.js";
import { drawerIsOpen, selectTab, setDrawer } from "./sidebar.js";
import { followStatus } from "./status.js";
import { recall, remember } from "./storage.js";
import { setTheme } from "./theme.js";
import { phrase, t } from "./words.js";

const RETRY_MS = 2000;

// A question waits until it is known who is asking.
const started = Promise.withResolvers();
let loaded = started.promise;
let isPlaceShown = false;
let retry = null;

const nothingToRead = () => caller.anonymous && catalog.revision && !catalog.titles.size;

/** The first call goes alone, since its reply names a new visitor. */
async function load(reason) {
  clearTimeout(retry);
  try {
    const { admin, anonymous, required } = await loadCaller();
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
    if (!isPlaceShown) {
      isPlaceShown = true;
      composer.restoreDraft();
      await show([]);
    }
    if (reason) byId("turns").append(notice("warning", reason));
  } catch (error) {
    // A refused token has been dropped, which starts another load.
    if (error.status === 401) return error.hadToken || lock(error.message);
    followStatus();
    retry = setTimeout(() => (loaded = load(reason)), RETRY_MS);
  }
}

/** Offers to sign in, in place of a chat that has nothing for a visitor. */
function lock(reason) {
  const link = h("a", { href: "./", target: "_blank" }, t("open the docs"));
  // In the widget, the site decides who is signed in.
  const body = framed
    ? h("p", {}, phrase("Sign in on this site, or {link}.", { link }))
    : signInForm("docshell token");
  setLocked(lockedCard(t("Sign in to read these docs"), reason, body));
}

function setLocked(card) {
  fill(byId("locked"), card).hidden = !card;
  document.body.classList.toggle("locked", Boolean(card));
}

/** Nothing that the last caller could see may stay on the screen. */
function forget({ detail: { wasVisitor, expired } }) {
  // Someone who signs in, or is signed out unasked, is the same person and still wants their answer.
  if (!wasVisitor && !expired) composer.clear();
  else if (expired) composer.offer(unanswered());
  if (!wasVisitor)
    remember(
      "sessionStorage",
      "left",
      window.navigation
        ?.entries()
        .map(({ id }) => id)
        .join(),
    );
  record({ chat: null, ...(!wasVisitor && NO_PAGE) }, { replace: true });
  isPlaceShown = false;
  for (const dialog of document.querySelectorAll("dialog.sheet")) dialog.close();
  showPlace({}, []);
  clearThread();
  clearCatalog();
  resetSearch();
  clearConversations();
  scope.choose(null);
  for (const id of ["account", "announcer"]) fill(byId(id));
  document.body.dataset.starters = "[]";
  showStarters(askInChat);
}

function show(citations) {
  // Back leads through the addresses that the last caller had open.
  const isLeft = recall("sessionStorage", "left")
    ?.split(",")
    .includes(window.navigation?.currentEntry?.id);
  if (isLeft) record({ chat: null, ...NO_PAGE }, { replace: true });
  const where = place();
  setDrawer(false);
  openConversation(where);
  return showPlace(where, citations);
}

function start() {
  identity.addEventListener("leave", forget);
  identity.addEventListener("change", ({ detail: reason }) => (loaded = load(reason)));
  if (place().page && !place().chat && !place().share) selectTab(byId("tree-tab"));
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
  go({ chat: null, share: null, ...NO_PAGE });
  composer.focus();
}

function search() {
  setDrawer(false);
  openSearch(askInChat);
}

function onKey(event) {
  if (composing(event) || document.querySelector("dialog[open]")) return;
  const typing = event.target.matches("input, textarea, select");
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
onPlace((_, citations) => show(citations));
scope.addEventListener("change", () => showStarters(askInChat));
catalog.addEventListener("change", () => {
  const locked = !byId("locked").hidden;
  if (nothingToRead() && !locked) lock(null);
  else if (caller.anonymous && catalog.titles.size && locked) loaded = load(null);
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
  onHost("options", ({ token, theme, path, page }) => {
    scope.followSite({ path, page });
    setTheme(theme);
    setToken(token);
    if (loaded !== started.promise) return;
    record({ chat: recall("sessionStorage", "chat") });
    start();
  });
  onHost("signOut", () => composer.clear());
  onHost("open", ({ question }) => (question ? askInChat(question) : composer.focus()));
  tellHost("ready");
} else {
  takeTokenFromAddress();
  start();
  composer.focus();
}
