// Defuddle behind pulpie's `get --json` interface. Copy it beside node_modules to run it.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Defuddle } from "defuddle/node";
import { parseHTML } from "linkedom";

const { values, positionals } = parseArgs({
  options: { json: { type: "boolean" }, url: { type: "string" } },
  allowPositionals: true,
});
console.log = console.warn = console.error = () => {};

for (const input of positionals.slice(1)) {
  let row;
  try {
    const { document } = parseHTML(readFileSync(input, "utf8"));
    // useAsync would let it fetch from other sites.
    const options = { markdown: true, useAsync: false };
    const page = await Defuddle(document, values.url ?? "https://example.com/", options);
    row = { input, markdown: `# ${page.title}\n\n${page.content}` };
  } catch (error) {
    row = { input, error: String(error) };
  }
  process.stdout.write(JSON.stringify(row) + "\n");
}
