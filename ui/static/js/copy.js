// A button that copies text.

import { announce, fill, h, icon, iconButton } from "./dom.js";
import { t } from "./words.js";

export function copyButton(label, text) {
  const button = iconButton("copy", label, async () => {
    const copied = await copy(text(), button);
    announce(copied ? t("Copied") : t("The browser refused to copy"));
    fill(button, icon(copied ? "check" : "circle-alert"));
    setTimeout(() => fill(button, icon("copy")), 1500);
  });
  return button;
}

function copy(text, button) {
  if (isSecureContext)
    return navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    );
  // An intranet served over plain HTTP has no Clipboard API.
  const field = h("textarea.unseen", {}, text);
  button.after(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  button.focus();
  return copied;
}
