// The page's own words, in the browser's language. The English phrase is the key to the catalogues.

import chat from "./words/chat.js";
import reader from "./words/reader.js";

// The order of a phrase's translations in a catalogue.
const TRANSLATED = ["zh-Hans", "zh-Hant", "ja"];
const ATTRIBUTES = ["aria-label", "placeholder", "title"];

export const catalogue = new Map(Object.entries({ ...reader, ...chat }));

/** "zh-TW" as "zh-Hant", and "ja-JP" as "ja". */
function written(tag) {
  try {
    const { language, script } = new Intl.Locale(tag).maximize();
    return language === "zh" ? `zh-${script}` : language;
  } catch {
    return null;
  }
}

const root = document.documentElement;
const wanted = "english" in root.dataset ? [] : navigator.languages.map(written);

/** The locale to give to `Intl`. */
export const language = wanted.find((one) => one === "en" || TRANSLATED.includes(one)) ?? "en";

const plurals = new Intl.PluralRules(language);

/** As `t`, but returns the pieces for `h`, so that a value may be an element. */
export function phrase(english, values = {}) {
  const forms = (catalogue.get(english)?.[TRANSLATED.indexOf(language)] ?? english).split("|");
  const form = forms.at(plurals.select(values.n) === "one" ? 0 : -1);
  return form.split(/\{(\w+)\}/).map((piece, n) => {
    const value = n % 2 ? values[piece] : piece;
    return typeof value === "number" ? value.toLocaleString(language) : value;
  });
}

/** Translates a phrase and fills in each `{name}`. In "{n} page|{n} pages", `n` picks the form. */
export const t = (english, values) => phrase(english, values).join("");

/** Runs before any other script adds to the page, so it meets only the template's words. */
function translateTemplate() {
  const translated = (text) => (catalogue.has(text.trim()) ? t(text.trim()) : text);
  for (const element of document.body.querySelectorAll(":not(.brand *)")) {
    for (const name of ATTRIBUTES.filter((one) => element.hasAttribute(one)))
      element.setAttribute(name, translated(element.getAttribute(name)));
    for (const node of element.childNodes)
      if (node.nodeType === Node.TEXT_NODE) node.data = translated(node.data);
  }
}

root.lang = language;
if (language !== "en") translateTemplate();
