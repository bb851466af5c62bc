// The approved changes, and the patch that is made of them.

import { get } from "../api.js";
import { fill, h, icon, notice } from "../dom.js";
import { count } from "../format.js";
import { decide, reload } from "./changes.js";
import { actionButton, rows, section } from "./parts.js";

function approved({ id, file, answer, broken_link: link, place }) {
  const problem = h("div.problem");
  const undo = actionButton("Take out", problem, async () => {
    await decide(id, "rejected");
    reload();
  });
  const what = h("span.muted.excerpt", { dir: "auto" }, answer || `${link} → ${place.page}`);
  return [h("div.line.approved-change", {}, h("p", {}, h("code", {}, file), what), undo), problem];
}

function saved({ repository, changes, patch }, n) {
  const name = n ? `docs-${n + 1}.patch` : "docs.patch";
  const file = new Blob([patch], { type: "text/x-diff" });
  const link = h("a.link", { href: URL.createObjectURL(file), download: name }, name);
  link.click();
  const where = [h("code", {}, repository), ", run ", h("code", {}, `git apply ${name}`)];
  return notice("info", link, ` has ${count(changes.length, "change")}. At the top of `, where, ".");
}

export function patchSection(changes) {
  const result = h("div.stack", { role: "status" });
  const button = actionButton([icon("download"), "Download the patch"], result, async () => {
    const { patches, left_out: leftOut } = await get("admin/gaps/patches");
    const reasons = leftOut.map(({ reason }) => notice("warning", `Left out: ${reason}`));
    fill(result, patches.map(saved), reasons);
  });
  return section(
    "Approved changes",
    changes.length,
    "docshell never writes to your docs. Apply the patch, and the next sync closes these gaps.",
    rows(changes, approved, "No approved change is waiting."),
    changes.length > 0 && h("div.patch.stack", {}, button, result),
  );
}
