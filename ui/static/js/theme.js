// Light or dark: the visitor's choice, else the system's.

import { byId, fill, icon } from "./dom.js";
import { plateLogo } from "./logo.js";
import { recall, remember } from "./storage.js";
import { t } from "./words.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const button = byId("theme");
let chosen = null;

const other = () => ((chosen ? chosen === "dark" : system.matches) ? "light" : "dark");

export function setTheme(theme) {
  chosen = ["light", "dark"].includes(theme) ? theme : recall("localStorage", "theme");
  document.documentElement.style.colorScheme = chosen ?? "";
  button.ariaLabel = button.title =
    other() === "dark" ? t("Switch to the dark theme") : t("Switch to the light theme");
  fill(button, icon(other() === "dark" ? "moon" : "sun"));
  plateLogo(other() === "light");
}

button.addEventListener("click", () => {
  const theme = other();
  remember("localStorage", "theme", theme);
  setTheme(theme);
});
system.addEventListener("change", () => setTheme(chosen));
setTheme(null);
