// The entry point: routing by URL fragment, the theme, and keyboard shortcuts.

import { json, savedPath } from "./api.js";
import * as convert from "./convert.js";
import * as library from "./library.js";
import { $, load } from "./ui.js";
import * as viewer from "./viewer.js";

async function openSaved(params, signal) {
  const page = await json("GET", savedPath(params.get("path") ?? ""), { signal });
  await viewer.show(page, { anchor: params.get("anchor"), signal });
}

const views = { convert: convert.open, library: library.open, page: openSaved };

function route() {
  const [name, query] = location.hash.slice(1).split("?");
  const view = Object.hasOwn(views, name) ? name : "convert";
  $("convert").hidden = view !== "convert";
  $("library").hidden = view !== "library";
  $("to-convert").ariaCurrent = view === "convert" ? "page" : null;
  $("to-library").ariaCurrent = view === "convert" ? null : "page";
  viewer.hide();
  load((signal) => views[view](new URLSearchParams(query), signal));
}

function applyTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = localStorage.getItem("theme") ?? preferred;
  document.documentElement.dataset.theme = theme;
  $("theme").ariaPressed = theme === "dark";
}

$("theme").addEventListener("click", () => {
  localStorage.setItem("theme", $("theme").ariaPressed === "true" ? "light" : "dark");
  applyTheme();
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  if (!$("convert").hidden) $("url").select();
  else if (!$("library").hidden) $("query").select();
  else location.hash = "#library";
});

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", applyTheme);
addEventListener("hashchange", route);
navigator.serviceWorker?.register("/worker.js").catch(() => {});
applyTheme();
route();
