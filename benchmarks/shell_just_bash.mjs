// Times commands in just-bash, with the files in memory: node THIS PREFIX DOCS COMMAND...
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";

const [prefix, docs, ...commands] = process.argv.slice(2);
const { Bash } = createRequire(join(prefix, "index.js"))("just-bash");
const files = {};
for (const entry of readdirSync(docs, { recursive: true, withFileTypes: true })) {
  const path = join(entry.parentPath ?? entry.path, entry.name);
  if (entry.isFile()) files[join("/docs", relative(docs, path))] = readFileSync(path, "utf8");
}
const bash = new Bash({ files, cwd: "/docs" });
for (const command of commands) {
  let best = Infinity;
  let result;
  for (let run = 0; run < 3 && !(run && best > 1000); run++) {
    const start = performance.now();
    result = await bash.exec(command);
    best = Math.min(best, performance.now() - start);
  }
  console.log(JSON.stringify({ ms: best, status: result.exitCode }));
}
