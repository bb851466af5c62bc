// Building elements. A string is always added as text, never as HTML.

export const byId = (id) => document.getElementById(id);

/** `h("a.row", {href, onclick}, "text", child)`. Absent and false values are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

export function icon(name) {
  const SVG = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(SVG, "svg");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}

export const iconButton = (name, label, onclick) =>
  h(
    "button.icon-button",
    { type: "button", "aria-label": label, title: label, onclick },
    icon(name),
  );

/** `kind` is "info", "warning" or "error". */
export const notice = (kind, ...children) =>
  h(
    `div.notice.${kind}`,
    { role: kind === "error" && "alert" },
    icon(kind === "info" ? "info" : "circle-alert"),
    h("div", {}, children),
  );

/** Says something to a screen reader. */
export function announce(text) {
  byId("announcer").textContent = text;
}

/** Safari ends a composition before the keydown that confirms it, and marks that key with 229. */
export const composing = (event) => event.isComposing || event.keyCode === 229;
