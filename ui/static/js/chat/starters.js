// Questions to offer on an empty chat, made from the titles of the caller's own pages.

const HOW_MANY = 4;
const VERBS =
  "add authenticate build change choose configure connect contribute create customize debug deploy " +
  "enable find get handle install integrate manage migrate monitor publish run secure send serve " +
  "set troubleshoot upgrade use write";
const NOT_A_TOPIC =
  /\b(index|readme|change ?log|changes|release notes|licen[sc]e|conduct|credits|blog|overview|introduction|home|welcome|404)\b/i;

// "Setting", "Writing" and "Installing" all lead back to their verb.
const verbs = new Map(
  VERBS.split(" ").flatMap((verb) =>
    [verb, `${verb.replace(/e$/, "")}ing`, `${verb}${verb.at(-1)}ing`].map((form) => [form, verb]),
  ),
);

/** A question for a title, and its rank: those that read most naturally come first. */
function phrase(title) {
  if (/^(quick ?start|get(ting)? started|first steps)$/i.test(title))
    return ["How do I get started?", 0];
  if (/^install(ation|ing)?$/i.test(title)) return ["How do I install it?", 0];
  if (/[?？]$/.test(title)) return [title, 1];
  if (/^how to \w/i.test(title)) return [`How do I ${title.slice(7)}?`, 1];
  const [first, ...rest] = title.split(" ");
  const verb = verbs.get(first.toLowerCase());
  // In "Build options" the first word is a noun. An "-ing" or a small second word marks a verb.
  const acts = /ing$/.test(first) || /^(an?|the|your|to|from|with|up|on|started)$/i.test(rest[0]);
  if (verb && rest.length && acts && !/ (and|or|for) |:|^us\w+ with /i.test(title)) {
    return [`How do I ${verb} ${rest.join(" ")}?`, 1];
  }
  if (first === "The") return [`Tell me about the ${rest.join(" ")}`, 2];
  return [/^[ -~]+$/.test(title) ? `Tell me about “${title}”` : title, 2];
}

export function starterQuestions(titles) {
  const candidates = [];
  for (const [file, title] of titles) {
    if (
      title.length > 56 ||
      NOT_A_TOPIC.test(title) ||
      /^\/(index|readme)\.\w+$|\/_[^/]*$/i.test(file)
    )
      continue;
    const [question, rank] = phrase(title);
    const folders = file.split("/").slice(1, -1);
    candidates.push({ question, section: folders[0] ?? file, order: rank * 3 + folders.length });
  }
  candidates.sort((a, b) => a.order - b.order);
  const sections = new Set();
  const spread = candidates.filter(
    ({ section }) => !sections.has(section) && sections.add(section),
  );
  return [...new Set([...spread, ...candidates].map(({ question }) => question))].slice(
    0,
    HOW_MANY,
  );
}
