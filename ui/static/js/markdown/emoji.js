// Emoji codes. Only one that stands apart counts, since `user:key:value` and `a:b:c` are no emoji.

import EMOJI from "../../vendor/markdown-it-emoji/full.js";

const CODES = /(?<![\w:])(?::[\w+-]+:)+(?![\w:])/g;

export const withEmoji = (text) =>
  text.replace(CODES, (codes) => {
    const names = codes.slice(1, -1).split("::");
    const known = names.every((name) => Object.hasOwn(EMOJI, name));
    return known ? names.map((name) => EMOJI[name]).join("") : codes;
  });
