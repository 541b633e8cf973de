// The form that takes a URL or a file.

import { json } from "./api.js";
import { hashOf, navigate, randomId } from "./history.js";
import { $, pluralize, toast } from "./ui.js";
import * as viewer from "./viewer.js";

// Stored in place of a conversion's id, so that a reload sends the request again.
const UNANSWERED = "";

// The last request. It goes on when this view is left.
let latest;

/** Open the form, with the result of the request that the address names, if it names one. */
export async function open({ anchor, ...params }, visit) {
  const { request, ...fields } = params;
  if (request) fillForm(fields);
  $("to-convert").href = hashOf("convert", params);
  if (!request) {
    viewer.hide();
    return $("url").focus();
  }
  const hashAt = (id) => hashOf("convert", { ...params, anchor: id });
  await viewer.open({ hashAt, anchor, read: () => readResult(request, fields, visit.signal) }, visit);
}

function fillForm(fields) {
  for (const control of $("convert-form").querySelectorAll("[name]")) {
    if (control.type === "checkbox") control.checked = control.name in fields;
    else control.value = fields[control.name] ?? "";
    if (control.name in fields && control.name !== "url") $("options").open = true;
  }
}

// An address alone converts nothing: another site can link here, and must not make the server fetch.
async function readResult(request, query, signal) {
  if (request === latest?.request) return latest.result;
  const id = sessionStorage.getItem(`conversion ${request}`);
  if (id === UNANSWERED && query.url) return send(request, query);
  if (!id) throw new Error("There is no result for this request. Convert it again.");
  const { page } = await json("GET", `/api/conversions/${id}`, { signal });
  return { ...page, conversion: id };
}

function send(request, query, body, notes = []) {
  sessionStorage.setItem(`conversion ${request}`, UNANSWERED);
  const result = json("POST", "/api/conversions", { query, body }).then(({ id, page }) => {
    sessionStorage.setItem(`conversion ${request}`, id);
    return { ...page, conversion: id, notes };
  });
  const announce = (text) => $("convert-view").hidden && toast(`${text}. See Convert.`);
  result.then((page) => announce(`Converted ${page.title}`), () => announce("A conversion failed"));
  latest = { request, result };
  return result;
}

function convert(url, body, notes) {
  const query = { ...Object.fromEntries(new FormData($("convert-form"))), url };
  const request = randomId();
  send(request, query, body, notes);
  // The browser's history is no place for a password.
  navigate(hashOf("convert", { ...query, url: url.replace(/\/\/[^/?#]*@/, "//"), request }));
}

function convertFiles([file, ...others]) {
  const form = new FormData();
  // slice() drops the media type, since Windows labels a CSV file as Excel. The server detects it.
  form.append("file", file.slice(), file.name);
  const left = `${pluralize(others.length, "other file")} (${others.map(({ name }) => name).join(", ")})`;
  convert("", form, others.length ? [`Files are converted one at a time, so this leaves out ${left}.`] : []);
}

$("convert-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = $("url").value.trim();
  convert(typed.includes("://") ? typed : `https://${typed}`);
});

$("file").addEventListener("change", ({ target }) => {
  if (target.files.length) convertFiles(target.files);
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
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  convertFiles(event.dataTransfer.files);
});

// Another app may have shared a URL with the installed one.
const shared = new URLSearchParams(location.search);
$("url").value = shared.get("url") || shared.get("text")?.match(/https?:\/\/\S+/)?.[0] || "";
