// Follows the server: shows how far the first sync has come, and notices each new revision.

import { get } from "./api.js";
import { catalog, loadCatalog } from "./catalog.js";
import { byId, fill, h } from "./dom.js";
import { renderLine } from "./markdown.js";
import { t } from "./words.js";

const BUSY_MS = 1000;
const IDLE_MS = 15_000;

const bar = byId("status");
let timer = null;

function progressBar(progress) {
  const attributes = progress?.total ? { max: progress.total, value: progress.done } : {};
  return h("progress", { "aria-label": t("Indexing"), ...attributes });
}

function show({ semantic, progress }) {
  bar.hidden = semantic;
  bar.classList.remove("failed");
  const share = progress?.total
    ? t("Indexing {percent}%", { percent: Math.floor((100 * progress.done) / progress.total) })
    : t("Indexing has not finished.");
  const words = h("span", {}, h("strong", {}, share), " ", t("You can ask and search already."));
  fill(bar, words, progressBar(progress));
}

export async function followStatus() {
  let settled = false;
  try {
    const health = await get("health");
    show(health);
    if (health.revision !== catalog.revision) await loadCatalog();
    settled = health.semantic;
  } catch (error) {
    // The page offers to sign in, and follows the server again once someone has.
    if (error.status === 401) return;
    bar.hidden = false;
    // The server answers 503 until it has pages.
    const starting = error.status === 503;
    bar.classList.toggle("failed", !starting);
    fill(bar, h("span", {}, renderLine(error.message)), starting && progressBar(null));
  }
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(followStatus, settled ? IDLE_MS : BUSY_MS);
}

document.addEventListener("visibilitychange", () => document.hidden || (timer && followStatus()));
