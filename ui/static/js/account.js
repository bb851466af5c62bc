// The sign-in box, and the button that opens it.

import { get } from "./api.js";
import { byId, fill, h, icon, notice } from "./dom.js";
import { setToken, tokenText } from "./identity.js";

let caller = { anonymous: true };

/** A token made without a user has a random id, which tells its holder nothing. */
const callerName = () => (/^[0-9a-f]{24}$/.test(caller.id) ? null : caller.id);

/** Asks the server who the token is for, and shows it. */
export async function loadCaller() {
  caller = await get("me");
  const label = h("span", {}, caller.anonymous ? "Sign in" : (callerName() ?? "Signed in"));
  fill(byId("account"), icon(caller.anonymous ? "log-in" : "user"), label);
  return caller;
}

export function signInForm(command) {
  const input = h("input", { type: "password", autocomplete: "off", required: true });
  const problem = h("div");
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
    h("label", {}, "Token", input),
    h("p.muted", {}, "The owner of these docs makes one with ", h("code", {}, command), "."),
    problem,
    h("div.buttons", {}, h("button.button.primary", {}, "Sign in")),
  );
  return form;
}

function signedIn(close) {
  const signOut = () => (close(), setToken(null));
  return h(
    "div.stack",
    {},
    h("p", {}, "You are signed in", callerName() && [" as ", h("strong", {}, caller.id)], "."),
    h("p.muted", {}, `Groups: ${caller.groups.join(", ") || "public"}`),
    h("div.buttons", {}, h("button.button.primary", { onclick: signOut }, "Sign out")),
  );
}

byId("account").addEventListener("click", () => {
  const title = caller.anonymous ? "Sign in" : "Account";
  const dialog = h("dialog.sheet", { "aria-label": title, onclose: () => dialog.remove() });
  const close = () => dialog.close();
  const body = caller.anonymous ? signInForm("docshell token") : signedIn(close);
  body
    .querySelector(".buttons")
    .prepend(h("button.button", { type: "button", onclick: close }, "Cancel"));
  document.body.append(fill(dialog, h("h2", {}, title), body));
  dialog.showModal();
});
