// The sign-in box, and the button that opens it.

import { get, send } from "./api.js";
import { byId, fill, h, icon, notice } from "./dom.js";
import {
  caller,
  isShown,
  leaveSession,
  recheck,
  setCaller,
  setToken,
  tokenText,
} from "./identity.js";
import { phrase, t } from "./words.js";

let latest = null;

/** A token made without a user has a random id, which tells its holder nothing. */
const callerName = () => caller.name ?? (/^[0-9a-f]{24}$/.test(caller.id) ? null : caller.id);

/** Asks the server who is signed in, and shows it. */
export async function loadCaller() {
  const mine = (latest = get("me").catch((error) => error));
  const reply = await mine;
  // The reply to credentials that have since been replaced must not count.
  if (mine !== latest)
    return latest.then((last) => (last instanceof Error ? Promise.reject(last) : last));
  setCaller(reply instanceof Error ? null : reply);
  if (reply instanceof Error) throw reply;
  const label = h("span", {}, caller.anonymous ? t("Sign in") : (callerName() ?? t("Signed in")));
  fill(byId("account"), icon(caller.anonymous ? "log-in" : "user"), label);
  return caller;
}

// A session is shared by all tabs, and may have ended or changed hands in another.
async function confirmCaller() {
  if (document.hidden || !isShown(caller)) return;
  const now = await get("me").catch(() => null);
  if (now && isShown(caller) && !isShown(now)) recheck();
}
addEventListener("focus", confirmCaller);
document.addEventListener("visibilitychange", confirmCaller);

/** Leaves for the identity provider, which sends the browser back to this same place. */
function signInWithProvider() {
  // A token would be used in place of the new session.
  setToken(null);
  const here = location.href.slice(new URL(".", location.href).href.length);
  location.assign(`login?${new URLSearchParams({ next: here })}`);
}

/** `command` makes the kind of token that is needed. */
export function signInForm(command) {
  if (!caller.login) return tokenForm(command);
  const form = Object.assign(tokenForm(command, t("Use token")), { hidden: true });
  function showForm() {
    [choice.hidden, form.hidden] = [true, false];
    form.querySelector("input").focus();
  }
  const choice = h(
    "div.stack",
    {},
    h("p", {}, t("Sign in with your organisation's account.")),
    h(
      "div.buttons",
      {},
      h("button.button", { onclick: showForm }, t("Use a token")),
      h("button.button.primary", { onclick: signInWithProvider }, t("Sign in")),
    ),
  );
  return h("div", {}, choice, form);
}

/** What stands in for a page that the caller may not use. */
export const lockedCard = (title, reason, ...body) =>
  h("div.card.sheet.stack", {}, h("h2", {}, title), reason && notice("warning", reason), body);

function tokenForm(command, label = t("Sign in")) {
  const input = h("input", { type: "password", autocomplete: "off", required: true });
  const [problem, code] = [h("div"), h("code", {}, command)];
  async function onsubmit(event) {
    event.preventDefault();
    const token = tokenText(input.value);
    try {
      await get("me", { headers: { Authorization: `Bearer ${token}` } });
      form.closest("dialog")?.close();
      setToken(token);
    } catch (error) {
      fill(problem, notice("error", error.message));
    }
  }
  const form = h(
    "form.stack",
    { onsubmit },
    h("label", {}, t("Token"), input),
    h(
      "p.muted",
      {},
      phrase("The owner of these docs makes one with {command}.", { command: code }),
    ),
    problem,
    h("div.buttons", {}, h("button.button.primary", {}, label)),
  );
  return form;
}

function signedIn(close) {
  const problem = h("div");
  async function signOut() {
    try {
      if (caller.via === "session") await send("POST", "logout").then(() => leaveSession());
      else setToken(null);
      close();
    } catch (error) {
      fill(problem, notice("error", t("You are still signed in."), " ", error.message));
    }
  }
  // A gateway signs in every request anew, so only the gateway can sign its user out.
  const canSignOut = caller.via !== "gateway";
  const name = h("strong", {}, callerName());
  return h(
    "div.stack",
    {},
    h(
      "p",
      {},
      callerName() ? phrase("You are signed in as {name}.", { name }) : t("You are signed in."),
    ),
    h("p.muted", {}, t("Groups: {groups}", { groups: caller.groups.join(", ") || "public" })),
    problem,
    h(
      "div.buttons",
      {},
      canSignOut && h("button.button.primary", { onclick: signOut }, t("Sign out")),
    ),
  );
}

byId("account").addEventListener("click", () => {
  const title = caller.anonymous ? t("Sign in") : t("Account");
  const dialog = h("dialog.sheet", { "aria-label": title, onclose: () => dialog.remove() });
  const close = () => dialog.close();
  const body = caller.anonymous ? signInForm("docshell token") : signedIn(close);
  for (const buttons of body.querySelectorAll(".buttons"))
    buttons.prepend(h("button.button", { type: "button", onclick: close }, t("Cancel")));
  document.body.append(fill(dialog, h("h2", {}, title), body));
  dialog.showModal();
});
