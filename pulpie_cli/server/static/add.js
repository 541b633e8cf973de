// The form that adds a source. Adding goes on while other views are open.

import { call, throwUnreachable } from "./api.js";
import { hashOf, navigate } from "./history.js";
import { $, formatSource, pluralize, toast } from "./ui.js";
import { reword } from "./wording.js";

const ADDRESS_WITHOUT_SCHEME = /^[\w-]+(\.[\w-]+)+(:\d+)?\//;

let adding;

async function add(source, signal) {
  const response = await call("POST", "/api/sources", { query: { source }, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await reader.read().catch(throwUnreachable);
    if (done) throw new Error("The server stopped. Add the source again to finish.");
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const record of lines.map((line) => JSON.parse(line))) {
      if (record.error) throw new Error(reword(record.error));
      if (record.name) return record;
      if (record.done) showProgress(source, record);
    }
  }
}

function showProgress(source, { done, expected }) {
  $("add-status").textContent = `Adding ${source}: ${pluralize(done, "page")} so far.`;
  // Where the total is not known, one more page is always expected.
  if (expected > done + 1) $("add-progress").value = done / expected;
}

function setAdding(controller) {
  adding = controller;
  $("add-running").hidden = !adding;
  $("add-submit").disabled = Boolean(adding);
  $("add-progress").removeAttribute("value");
}

$("add-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = $("add-source").value.trim();
  const startedAt = location.hash;
  setAdding(new AbortController());
  $("add-status").textContent = `Adding ${typed}.`;
  try {
    const added = await add(ADDRESS_WITHOUT_SCHEME.test(typed) ? `https://${typed}` : typed, adding.signal);
    const source = formatSource({ source_name: added.name, version: added.version });
    const outcome = `Added ${source}: ${pluralize(added.pages, "page")}.`;
    $("add-status").textContent = [outcome, ...added.warnings.map(reword)].join(" ");
    $("add-source").value = "";
    if (location.hash === startedAt) navigate(hashOf("library", { source }));
    else toast(outcome);
  } catch (error) {
    $("add-status").textContent = error.name === "AbortError" ? "Stopped. Add it again to finish." : error.message;
    if ($("library-view").hidden) toast(`${typed} was not added. See Library.`);
  } finally {
    setAdding(undefined);
  }
});

$("add-stop").addEventListener("click", () => {
  adding.abort();
  $("add-source").focus();
});

addEventListener("beforeunload", (event) => adding && event.preventDefault());
