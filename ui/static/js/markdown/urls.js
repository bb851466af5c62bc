// Where a bare URL ends in Chinese, Japanese and Korean, which put no space after it.

const WORD = String.raw`\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}ー`;
const OTHER = String.raw`\p{sc=Hiragana}\u3000-\u303f\uff00-\uffef“”‘’…・`;
const ASCII = `[^\\s${WORD}${OTHER}]`;
// Such a word belongs to the URL only as a value, an anchor or a name in a folder, as in /wiki/東京.
const NAME = `(?<=[=#]|[^/]/[^/\\s]{1,99}/|[${WORD}][_-])[${WORD}]+`;
const URL_TEXT = new RegExp(`(https?://(?:${ASCII}+|${NAME})*)([${WORD}${OTHER}])?`, "giu");

/** Of the same length, with a space in place of the character that follows each URL. */
const spaced = (text) =>
  text.replace(URL_TEXT, (all, url, next = "") => url + " ".repeat(next.length));

export function bareUrls({ linkify }) {
  linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  for (const name of ["match", "matchAtStart"]) {
    const find = linkify[name].bind(linkify);
    linkify[name] = (text) => find(spaced(text));
  }
}
