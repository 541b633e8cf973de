// Drives pulpie with the official TypeScript client. An assertion that fails ends it with status 1.
// node client.mjs SITE DIRECTORY (URL | COMMAND ARGUMENT...)

import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const [site, directory, command, ...args] = process.argv.slice(2);
const transport = command.startsWith("http://")
  ? new StreamableHTTPClientTransport(new URL(command))
  : new StdioClientTransport({ command, args, env: process.env });

const client = new Client({ name: "test", version: "1" });
// Called for a line that is not JSON-RPC, and for a reply or progress that belongs to no request.
const protocolErrors = [];
client.onerror = (error) => protocolErrors.push(error.message);
await client.connect(transport);
assert.equal(client.getServerVersion().name, "pulpie");
assert.match(client.getInstructions(), /untrusted/);
await client.ping();

const { tools } = await client.listTools();
const uncalled = new Set(tools.map((tool) => tool.name));
const validator = new AjvJsonSchemaValidator();

async function expectReply(expected, name, given, { isError = false, ...options } = {}) {
  const schema = tools.find((tool) => tool.name === name).inputSchema;
  assert.ok(validator.getValidator(schema)(given).valid, `${name}'s schema refuses the call`);
  const result = await client.callTool({ name, arguments: given }, undefined, options);
  assert.match(result.content[0].text, expected);
  assert.equal(result.isError, isError);
  uncalled.delete(name);
}

const url = `${site}/docs/queues`;
await expectReply(/^# Queues ☕\n/, "fetch_markdown", { url });
await expectReply(/answered 404/, "fetch_markdown", { url: `${site}/gone` }, { isError: true });
await expectReply(/# Queues[^]*# Home/, "fetch_many", { urls: [url, `${site}/docs/`] });
await expectReply(/\| 1 \| é \|/, "convert_content", { content: "a,b\n1,é\n", content_type: "text/csv" });
await expectReply(/^Added: /, "save_markdown", { url });

// The site blocks one page until /release is requested, so the crawl ends only if
// progress is reported.
const onprogress = () => fetch(`${site}/release`, { method: "HEAD" });
await expectReply(/^3 added/, "crawl_docs", { url: `${site}/docs/`, directory }, { onprogress });

await expectReply(/Home/, "list_library", { directory });
await expectReply(/Call join/, "search_library", { query: "join" });
await expectReply(/^## Joining/, "read_saved", { page: url, section: "Joining" });
await expectReply(/^Removed 1 page/, "remove_saved", { pages: [`${site}/docs/`], directory });
await expectReply(/^docs: 3 pages/, "add_docs", { source: `${site}/docs/`, name: "docs" });
assert.deepEqual([...uncalled], []);

await assert.rejects(client.callTool({ name: "absent" }), { code: ErrorCode.InvalidParams });
assert.deepEqual(protocolErrors, []);
await client.close();
