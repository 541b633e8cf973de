// The form that takes a URL or a file.

import { json } from "./api.js";
import { $, load } from "./ui.js";
import * as viewer from "./viewer.js";

let lastResult;
let droppedFile;

/** Open this view, and restore its last result. */
export async function open(_, signal) {
  const file = droppedFile;
  droppedFile = undefined;
  if (file) return convertFile(file);
  $("url").focus();
  if (lastResult) await viewer.show(lastResult.page, { request: lastResult.request, signal });
}

function convert(method, source, body) {
  const request = { query: { ...Object.fromEntries(new FormData($("convert-form"))), ...source }, body };
  return load(async (signal) => {
    const query = { ...request.query, format: "json" };
    const page = await json(method, "/api", { query, body, signal }).catch((error) => {
      if (!signal.aborted) viewer.hide();
      throw error;
    });
    lastResult = { page, request };
    await viewer.show(page, { request, signal });
  });
}

function convertFile(file) {
  const form = new FormData();
  // slice() drops the media type, since Windows labels a CSV file as Excel. The server detects it.
  form.append("file", file.slice(), file.name);
  $("url").value = "";
  return convert("POST", {}, form);
}

$("convert-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = $("url").value.trim();
  convert("GET", { url: typed.includes("://") ? typed : `https://${typed}` });
});

$("file").addEventListener("change", ({ target }) => {
  if (target.files.length) convertFile(target.files[0]);
  target.value = "";
});

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});

addEventListener("dragleave", () => document.body.classList.remove("dragging"));

addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  if (!$("convert").hidden) return convertFile(file);
  droppedFile = file;
  location.hash = "#convert";
});

// Only filled in: another site can link here with a URL, and must not make the server fetch it.
const params = new URLSearchParams(location.search);
$("url").value = params.get("url") || params.get("text")?.match(/https?:\/\/\S+/)?.[0] || "";
