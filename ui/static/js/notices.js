// The server speaks English. The sentences that visitors meet are translated here.

import { language, t as translate } from "./words.js";

/** Only marks a phrase for the catalogue. It is translated where the server's text has it. */
const t = (english) => english;

const SENTENCES = [
  t("No model wrote this answer, because none is set."),
  t(
    "To add one, set OPENAI_API_KEY, ANTHROPIC_API_KEY, GOOGLE_API_KEY or OPENROUTER_API_KEY, or list it under [[models]] in docshell.toml.",
  ),
  t("No model wrote this answer, because none is available just now."),
  t("No model wrote this answer, because today's limit on its use has been reached."),
  t("The model's answer is not shown, because the docs do not support it."),
  t("The model is not answering, so another one is taking over."),
  t("Nothing in the docs matches well."),
  t("No passage matches."),
  t("Ask me anything about these docs."),
  t("This answer drew on a page that is no longer available, so it is not shown."),
  t("This answer drew on text that has changed since, so it is not shown."),
  t("The server stopped before the answer was complete."),
  t("The server failed. Ask again; its log has the cause."),
  t("Ask again."),
  t("The limit is {limit} questions a minute. Ask again in {wait} s."),
  t("The limit is {limit} answers at once. Wait for one."),
  t("This conversation is too long to go on with. Start a new one."),
  t("No such conversation. It may have expired or been deleted; start a new one."),
  t("No such answer. It may have expired or been deleted; start a new one."),
  t("No page or folder at {path}. Leave it out for all the docs."),
  t("Sign in to read these docs, or send a token."),
];

function pattern(english) {
  const escaped = english.replace(/[.[\]]/g, "\\$&");
  return new RegExp(escaped.replace(/\{(\w+)\}/g, "(?<$1>.+?)"));
}

export function serverText(text) {
  if (language === "en") return text;
  return SENTENCES.reduce((said, english) => {
    const found = said.match(pattern(english));
    return found ? said.replace(found[0], () => translate(english, found.groups)) : said;
  }, text);
}
