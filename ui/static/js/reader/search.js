// Search as you type: titles at once, from the catalog, and passages from the server.

import { NO_PAGE, go } from "../address.js";
import { post } from "../api.js";
import { catalog } from "../catalog.js";
import { passageTitle } from "../chat/passages.js";
import { scope } from "../chat/scope.js";
import { byId, composing, fill, h, icon } from "../dom.js";
import { plainText } from "../markdown.js";
import { t } from "../words.js";

const PAUSE_MS = 100;
const TITLES = 3;
const PASSAGES = 8;
const BEFORE_MATCH = 40;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff00-\uff60ー]/u;
const HINT = t("Search titles and text. Use ↑ and ↓ to choose, and Enter to open.");

const [dialog, input, results, note] = ["search", "query", "results", "search-note"].map(byId);
let searching = new AbortController();
let pending = Promise.resolve();
let ask = null;

export function openSearch(askInChat) {
  ask = askInChat;
  dialog.showModal();
  input.select();
  pending = update();
}

export function resetSearch() {
  searching.abort();
  input.value = "";
  dialog.close();
  fill(results);
}

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** A question in Chinese or Japanese is one run of letters, which no page has whole. */
function wordsOf(query) {
  const runs = query.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  const split = (run) => [...segmenter.segment(run)].map(({ segment }) => segment);
  const words = runs.flatMap((run) => (WIDE.test(run) ? split(run) : run));
  const telling = words.filter((word) => !/^(\p{sc=Hiragana}{1,2}|[的了吗嗎是])$/u.test(word));
  return telling.length ? telling : runs;
}

/** Matches the query's words where a word starts; in scripts without spaces, anywhere. */
function matcher(query) {
  const words = wordsOf(query);
  // Short words such as "the" would mark half of the text. The last may be short because unfinished.
  const telling = words.filter(
    (word) => word.length > 3 || word === words.at(-1) || /\W/.test(word),
  );
  telling.sort((a, b) => b.length - a.length);
  const any = telling.map((word) => (/^\w/.test(word) ? `\\b${word}` : word)).join("|") || "$^";
  return new RegExp(`((?:${any})+)`, "iu");
}

const marked = (text, pattern) =>
  text.split(pattern).map((part, n) => (n % 2 ? h("mark", {}, part) : part));

/** Starts so shortly before the longest match that two lines on a phone still show it. */
function excerpt(markdown, pattern) {
  const text = plainText(markdown);
  const matches = [...text.matchAll(new RegExp(pattern, "giu"))];
  const at = matches.sort((a, b) => b[0].length - a[0].length)[0]?.index ?? 0;
  const before = [...text.slice(0, at)];
  let lead = "";
  for (let width = 0; before.length && width < BEFORE_MATCH; width += WIDE.test(lead[0]) ? 2 : 1)
    lead = before.pop() + lead;
  if (before.length) lead = `…${lead.replace(/^[!-~]* /, "")}`;
  return marked(lead + text.slice(at), pattern);
}

function option(symbol, choose, ...lines) {
  const onclick = () => (dialog.close(), choose());
  const element = h(
    "div",
    { role: "option", onclick, onpointermove: () => select(element) },
    icon(symbol),
    h("div", {}, lines),
  );
  return element;
}

function titleOptions(query, pattern) {
  const words = wordsOf(query);
  const matches = (title) =>
    words.length > 0 && words.every((word) => title.toLowerCase().includes(word));
  return [...scope.titles()]
    .filter(([, title]) => matches(title) && pattern.test(title))
    .sort(([a, first], [b, second]) => first.length - second.length || a.length - b.length)
    .slice(0, TITLES)
    .map(([page, title]) =>
      option(
        "book-open",
        () => go({ ...NO_PAGE, page }),
        h("span.title", {}, marked(title, pattern)),
        h("span.path", {}, page),
      ),
    );
}

const passageOption = ({ file, lines, digest, title, content }, pattern) =>
  option(
    "file-text",
    () => go({ ...NO_PAGE, page: file, lines, digest: digest.slice(0, 8) }),
    h("span.title", {}, marked(passageTitle(title, content), pattern)),
    h("span.excerpt", {}, excerpt(content, pattern)),
    h("span.path", {}, file),
  );

async function update() {
  searching.abort();
  const { signal } = (searching = new AbortController());
  const query = input.value.trim();
  if (!query) return show([], HINT);
  const pattern = matcher(query);
  const titles = titleOptions(query, pattern);
  const question = option(
    "message-square",
    () => ask(query),
    h("span.title", {}, t("Ask “{query}”", { query })),
  );
  question.classList.add("ask");
  if (results.hidden) show([...titles, question], t("Searching…"));
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  try {
    const found = await post("search", { query, k: PASSAGES, path: scope.path() }, { signal });
    // The passages have the corrected words, not the typed ones.
    const meant = matcher([...Object.values(found.corrected), query].join(" "));
    const options = [...titles, ...found.results.map((hit) => passageOption(hit, meant))];
    const summary = options.length
      ? t("{n} result.|{n} results.", { n: options.length })
      : t("Nothing matches “{query}”.", { query });
    return show([...options, question], `${summary} ${found.notice ?? ""}`);
  } catch (error) {
    return signal.aborted || show(titles, `${t("The search failed.")} ${error.message}`);
  }
}

function show(options, words) {
  options.forEach((element, n) => (element.id = `result-${n}`));
  fill(results, options).hidden = !options.length;
  input.ariaExpanded = options.length > 0;
  note.textContent = words;
  results.scrollTop = 0;
  select(options[0]);
}

function select(chosen) {
  for (const element of results.children) element.ariaSelected = element === chosen;
  if (chosen) input.setAttribute("aria-activedescendant", chosen.id);
  else input.removeAttribute("aria-activedescendant");
}

const selected = () => results.querySelector("[aria-selected=true]");

// The results may quote a page that has since been edited or hidden.
catalog.addEventListener("change", () => {
  fill(results).hidden = true;
  if (dialog.open) pending = update();
});
input.addEventListener("input", () => (pending = update()));
input.addEventListener("keydown", async (event) => {
  if (composing(event) || !["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
  event.preventDefault();
  // A fast typist's Enter is meant for the results of the whole query.
  await pending;
  if (event.key === "Enter") return selected()?.click();
  const options = [...results.children];
  const step = event.key === "ArrowDown" ? 1 : -1;
  select(options.at((options.indexOf(selected()) + step) % options.length));
  return selected()?.scrollIntoView({ block: "nearest" });
});
dialog.querySelector("button").addEventListener("click", () => dialog.close());
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
