// Adds an "Ask the docs" button to a site. The chat runs in a frame, on docshell's own origin.
(() => {
  // A site that swaps its pages without loading them may run the tag again.
  if (window.docshell?.setToken) return window.docshell.readTag(document.currentScript);
  const brand = $BRAND;
  const script = document.currentScript;
  const home = new URL("./?widget", script.src);
  const label = script.dataset.label || ownLabel();
  const options = attributes(script);
  let lastTag = attributes(script);

  function attributes({ dataset: { token, theme, path, page } }) {
    return { token: token || null, theme: theme || null, path: path || null, page: page || null };
  }

  function ownLabel() {
    const known = navigator.languages.find((tag) => /^(en|zh|ja)\b/i.test(tag)) ?? "en";
    if (/^zh/i.test(known)) return /-(Hant|TW|HK|MO)/i.test(known) ? "向文件提問" : "向文档提问";
    return /^ja/i.test(known) ? "ドキュメントに質問" : "Ask the docs";
  }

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
  let silence = null;
  const ready = () => panel.classList.contains("ready");
  const send = (message) => frame.contentWindow.postMessage(message, home.origin);

  function load() {
    frame = document.createElement("iframe");
    Object.assign(frame, { src: home.href, title: label, allow: "clipboard-write" });
    // A browser does not say that a frame was refused. The sign is a frame that never speaks.
    frame.addEventListener("load", () => {
      if (!ready()) silence = setTimeout(refused, 2000);
    });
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
    configure({});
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
    // A query may hold anything, and names no page. A fragment does only if it is a route.
    const here = location.origin + location.pathname + (/^#!?\/[^?]*/.exec(location.hash) ?? "");
    if (ready()) send({ type: "options", ...options, page: (options.page ?? here).slice(0, 2000) });
  }

  function readTag(tag) {
    const [before, now] = [lastTag, (lastTag = attributes(tag))];
    configure(Object.fromEntries(Object.entries(now).filter(([key, is]) => is !== before[key])));
  }

  // The browser may keep this page whole for Back, token and all, while the visitor signs out on
  // another. So each sign-out is noted in the tab's storage.
  const lastSignOut = () => withStorage("signOut", (area, name) => area.getItem(name));
  const noteSignOut = () => withStorage("signOut", (area, name) => area.setItem(name, Date.now()));
  let knownSignOut = null;

  function setToken(token) {
    if (!token) noteSignOut();
    if (!token && options.token && ready()) send({ type: "signOut" });
    configure({ token: token || null });
  }

  addEventListener("pagehide", () => {
    if (!options.token) noteSignOut();
    knownSignOut = lastSignOut();
  });
  addEventListener("pageshow", ({ persisted }) => {
    // The page that was just left may note its sign-out only after this one is shown.
    const check = () => lastSignOut() === knownSignOut || setToken(null);
    if (!persisted || !options.token) return;
    check();
    setTimeout(check, 200);
  });

  // Browsers often deny storage to a frame on another site, so the chat keeps these here.
  const KEPT = { visitor: "localStorage", theme: "localStorage", chat: "sessionStorage" };
  const areaOf = (key) => window[KEPT[key] ?? "sessionStorage"];

  function withStorage(key, use) {
    try {
      return use(areaOf(key), `docshell.${key}@${home.host}`);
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
      clearTimeout(silence);
      panel.classList.add("ready");
      const read = (key) => [key, withStorage(key, (area, name) => area.getItem(name)) || null];
      send({ type: "saved", values: Object.fromEntries(Object.keys(KEPT).map(read)) });
      configure({});
      flush();
    }
  });
  button.addEventListener("click", () => (panel.hidden ? open() : close()));

  for (const name of ["popstate", "hashchange", "blur"])
    addEventListener(name, () => configure({}));
  window.navigation?.addEventListener("currententrychange", () => configure({}));

  window.docshell = {
    open,
    close,
    readTag,
    setToken,
    setTheme: (theme) => configure({ theme }),
    setPath: (path) => configure({ path: path || null }),
    setPage: (page) => configure({ page: page || null }),
  };

  // Beside the body, the chat outlasts a site that replaces that. If it is removed all the same,
  // it is put back, which loads its frame anew.
  const watcher = new MutationObserver(mount);
  function mount() {
    if (host.isConnected || !document.documentElement) return;
    clearTimeout(silence);
    panel.classList.remove("ready");
    document.documentElement.append(host);
    for (const parent of [document, document.documentElement])
      watcher.observe(parent, { childList: true });
  }
  if (document.body) mount();
  else addEventListener("DOMContentLoaded", mount);
})();
