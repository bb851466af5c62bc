// What a site shows of a fenced block: its title, and its code without the marks meant for the site.

const NAMED = /(?<![\w-])(?:title|filename|file|caption)=(?:"([^"]*)"|'([^']*)'|([^\s,}]+))/;
const BRACKETED = /(?:^|[\s}])\[(.+)\]/;
const OPTIONS = /[\w-]+=(?:"[^"]*"|'[^']*'|\S+)|\{.*\}|\S*:\S+/g;
const FLAGS =
  /(?<!\S)(?:tab|twoslash|npm2yarn|showLineNumbers|lines|linenums|wrap|expandable|copy|nocopy|live|noInline|ignore|no_run|should_panic|compile_fail)(?!\S)/g;
const NUMBERED = {
  added: /added-lines=\{([\d,]+)/,
  removed: /removed-lines=\{([\d,]+)/,
  stressed: /(?:(?<!-lines=)\{(?=[\d, -]+\})|hl_lines=["[]|highlight=\{)([\d, "-]+)/,
};

const DIRECTIVE =
  /^\s*(?:\/\/|#|--|%|\{?\/\*|<!--)\s*highlight-(next-line|start|end)\s*(?:\*\/\}?|-->)?\s*$/;
const NOTATION = /\s*(?:\/\/|#|<!--) \[!code (\+\+|--|highlight|hl|focus|error|warning)(?::\d+)?\](?: -->)?/;
const TONES = { "++": "added", "--": "removed", error: "removed" };

const ESCAPES = /\x1b\[[\d;]*m/g;
const COLOURED = /<font color="#|<span style="(?:background-)?color:/;
const COLOUR_TAGS = /<\/?(?:font|span|[biu])(?: (?:color|style)="[^"]*")?>/g;
const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** A terminal's output, copied with its colours. Output that is itself HTML has other tags too. */
export function withoutColours(text) {
  const bare = text.replace(COLOUR_TAGS, "");
  if (!COLOURED.test(text) || /<\/\w+>/.test(bare)) return text;
  return bare.replace(/&(lt|gt|amp|quot|apos);/g, (all, name) => ENTITIES[name]);
}

function titleOf(info) {
  const named = info.match(NAMED);
  if (named) return named[1] ?? named[2] ?? named[3];
  const rest = info.replace(/^[\w+#,.-]+(?![\w=-])/, "");
  const title = rest.match(BRACKETED)?.[1] ?? rest.match(/^:(\S+\.\w+)/)?.[1];
  return title ?? rest.replace(OPTIONS, "").replace(FLAGS, "").trim();
}

function isListed(info, number, tone) {
  const listed = info.match(NUMBERED[tone])?.[1].match(/\d+(-\d+)?/g) ?? [];
  return listed
    .map((range) => range.split("-").map(Number))
    .some(([first, last = first]) => first <= number && number <= last);
}

/** Each row has its `text`, its `offset` among the written lines, and a `tone` if it stands out. */
export function readFence(text, info) {
  const language = info.match(/^(?:\{ *\.)?([\w+#-]+)(?![\w=-])/)?.[1].toLowerCase() ?? "";
  const plain = text.replace(ESCAPES, "").replace(/\n$/, "");
  const lines = (language === "console" ? withoutColours(plain) : plain).split("\n");
  // A block with a fence in it teaches how to write these marks.
  const hasMarks = !/^\s*(```|~~~)/m.test(text);
  const rows = [];
  let within = null;
  for (const [offset, line] of lines.entries()) {
    const directive = hasMarks && line.match(DIRECTIVE)?.[1];
    if (directive) {
      within = directive === "end" ? null : directive;
      continue;
    }
    const notation = hasMarks && line.match(NOTATION);
    const listed = Object.keys(NUMBERED).find((tone) => isListed(info, rows.length + 1, tone));
    const tone = notation || within ? (TONES[notation?.[1]] ?? "stressed") : listed;
    rows.push({ text: notation ? line.replace(NOTATION, "") : line, offset, tone });
    if (within === "next-line") within = null;
  }
  return { language, title: titleOf(info), rows };
}
