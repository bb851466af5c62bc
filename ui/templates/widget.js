// Adds an "Ask the docs" button to a site. The chat runs in a frame, on docshell's own origin.
(() => {
  if (window.docshell?.setToken) return;
  const brand = $BRAND;
  const script = document.currentScript;
  const home = new URL("./?widget", script.src);
  const label = script.dataset.label || "Ask the docs";
  const options = { token: script.dataset.token || null, theme: script.dataset.theme || null };

  const host = document.createElement("docshell-widget");
  const root = host.attachShadow({ mode: "open" });
  // Unlike a <style> element, a constructed sheet is allowed under the site's own security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { all: initial; font: 500 14px/20px system-ui, sans-serif; }
    [hidden] { display: none !important; }
    button, .panel { position: fixed; right: 20px; z-index: 2147483000; }
    button {
      bottom: 20px; display: flex; align-items: center; gap: 8px; padding: 12px 18px 12px 15px;
      border: 0; border-radius: 22px; font: inherit; cursor: pointer;
      color: ${brand.ink}; background: ${brand.accent}; box-shadow: 0 4px 16px #0003;
    }
    button:focus-visible { outline: 2px solid ${brand.accent}; outline-offset: 3px; }
    svg { width: 18px; fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
    .panel {
      bottom: 76px; width: 440px; height: min(720px, 100dvh - 96px); overflow: hidden;
      border-radius: 16px; color: #18181b; background: #fff;
      box-shadow: 0 0 0 1px #8884, 0 16px 48px #0004;
    }
    .panel:has(p) { width: min(320px, 100vw - 40px); height: auto; }
    p { margin: 16px; font-weight: 400; overflow-wrap: anywhere; }
    iframe { display: block; width: 100%; height: 100%; border: 0; }
    @media (max-width: 520px) {
      .panel.ready { inset: 0; width: auto; height: auto; border-radius: 0; }
      .panel:not(.ready) { max-width: calc(100vw - 40px); }
    }
    @media print { :host { display: none; } }`);
  root.adoptedStyleSheets = [sheet];

  const SVG = "http://www.w3.org/2000/svg";
  const icon = document.createElementNS(SVG, "svg");
  icon.setAttribute("viewBox", "0 0 24 24");
  icon.setAttribute("aria-hidden", "true");
  const bubble = icon.appendChild(document.createElementNS(SVG, "path"));
  bubble.setAttribute("d", "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3H9l-6 4V7a3 3 0 0 1 3-3z");
  const button = root.appendChild(document.createElement("button"));
  button.append(icon, label);
  button.setAttribute("aria-expanded", "false");
  const panel = root.appendChild(document.createElement("div"));
  Object.assign(panel, { className: "panel", hidden: true, role: "dialog", ariaLabel: label });

  let frame = null;
  let waiting = null;
  const ready = () => panel.classList.contains("ready");
  const send = (message) => frame.contentWindow.postMessage(message, home.origin);

  function load() {
    frame = document.createElement("iframe");
    Object.assign(frame, { src: home.href, title: label, allow: "clipboard-write" });
    // A browser does not say that a frame was refused. The sign is a frame that never speaks.
    frame.addEventListener("load", () => setTimeout(() => ready() || refused(), 2000));
    panel.replaceChildren(frame);
  }

  function refused() {
    frame = null;
    const note = Object.assign(document.createElement("p"), { role: "alert" });
    note.textContent =
      `The chat did not load. Check that ${home.origin} is running, ` +
      `and that its [server] origins lists ${location.origin}.`;
    panel.replaceChildren(note);
  }

  function open(question) {
    if (!frame) load();
    panel.hidden = false;
    button.setAttribute("aria-expanded", "true");
    waiting = { type: "open", question: typeof question === "string" ? question : null };
    flush();
  }

  function flush() {
    if (!ready() || !waiting) return;
    frame.focus();
    send(waiting);
    waiting = null;
  }

  function close() {
    panel.hidden = true;
    waiting = null;
    button.setAttribute("aria-expanded", "false");
    button.focus();
  }

  function configure(changes) {
    Object.assign(options, changes);
    if (ready()) send({ type: "options", ...options });
  }

  // Browsers often deny storage to a frame on another site, so the chat keeps these here.
  const KEPT = { visitor: "localStorage", theme: "localStorage", chat: "sessionStorage" };

  function withStorage(key, use) {
    try {
      return use(window[KEPT[key]], `docshell.${key}@${home.host}`);
    } catch {
      return null;
    }
  }

  addEventListener("message", ({ source, origin, data }) => {
    if (!frame || source !== frame.contentWindow || origin !== home.origin) return;
    if (data?.type === "close") close();
    if (data?.type === "save" && Object.hasOwn(KEPT, data.key)) {
      withStorage(data.key, (area, name) => area.setItem(name, data.value ?? ""));
    }
    if (data?.type === "ready") {
      panel.classList.add("ready");
      const read = (key) => [key, withStorage(key, (area, name) => area.getItem(name)) || null];
      send({ type: "saved", values: Object.fromEntries(Object.keys(KEPT).map(read)) });
      configure({});
      flush();
    }
  });
  button.addEventListener("click", () => (panel.hidden ? open() : close()));

  window.docshell = {
    open,
    close,
    setToken: (token) => configure({ token: token || null }),
    setTheme: (theme) => configure({ theme }),
  };
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => document.body.append(host));
})();
