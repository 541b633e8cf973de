// The entry point: routing by URL fragment, the theme, and keyboard shortcuts.

import "./add.js";
import * as convert from "./convert.js";
import { navigate, startRouting } from "./history.js";
import * as library from "./library.js";
import * as saved from "./saved.js";
import * as shares from "./shares.js";
import "./toolbar.js";
import { $ } from "./ui.js";
import * as viewer from "./viewer.js";

const views = { convert, library, page: saved, shares };

function openView(name, params, visit) {
  const view = Object.hasOwn(views, name) ? name : "convert";
  const tab = view === "page" ? "library" : view;
  for (const id of ["convert", "library", "shares"]) {
    $(`${id}-view`).hidden = id !== view;
    $(`to-${id}`).ariaCurrent = id === tab ? "page" : null;
  }
  if (view === "library" || view === "shares") viewer.hide();
  return views[view].open(params, visit);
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
  if (!$("convert-view").hidden) $("url").select();
  else if (!$("library-view").hidden) $("query").select();
  else navigate("#library");
});

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", applyTheme);
navigator.serviceWorker?.register("/worker.js").catch(() => {});
applyTheme();
startRouting(openView);
