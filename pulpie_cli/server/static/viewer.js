// Shows one converted or saved page, rendered or as Markdown, with its outline.

import { call } from "./api.js";
import { hashOf } from "./history.js";
import { $, element, formatSource, pluralize, setMessage } from "./ui.js";
import { reword } from "./wording.js";

const ID_PREFIX = "md-";
const MIN_OUTLINE_HEADINGS = 3;
const wideScreen = matchMedia("(width >= 70rem)");

/** The page that is shown. A converted one has a `conversion`, and a saved one a `path`. */
export let page;
let shownHash;

/** Show the page that `read` gives, unless it is shown already. `hashAt(anchor)` is its address. */
export async function open({ hashAt, read, anchor, line }, { signal, place }) {
  if (shownHash !== hashAt()) {
    hide();
    const next = await read();
    const preview = await call("POST", "/api/preview", { body: next.markdown, signal });
    const html = await preview.text();
    signal.throwIfAborted();
    show(next, html, hashAt);
  }
  // Scrolling is measured in one view, so each entry of the history keeps its own.
  chooseView(place.view ?? ($("raw").hidden ? "rendered" : "raw"), place);
  for (const view of ["rendered", "raw"]) $(`show-${view}`).onclick = () => chooseView(view, place);
  $("viewer").focus({ preventScroll: true });
  if (place.scroll === undefined) goTo(anchor ? findAnchor(anchor) : line && findSection(line));
}

export function hide() {
  shownHash = undefined;
  $("viewer").hidden = true;
  document.title = "pulpie";
}

function show(next, html, hashAt) {
  [page, shownHash] = [next, hashAt()];
  // The server's preview is inert, and the page's policy would stop it if it were not.
  $("rendered").innerHTML = html;
  $("raw").textContent = page.markdown;
  connectLinks(hashAt);
  showOutline(hashAt);
  const source = formatSource(page);
  setMessage("in-source", source);
  $("in-source").href = hashOf("library", { source });
  $("source").textContent = page.source || page.input || page.path;
  if (/^https?:/.test(page.source)) $("source").href = page.source;
  else $("source").removeAttribute("href");
  $("size").textContent = pluralize(page.total_chars, "character");
  setMessage("warnings", [...(page.notes ?? []), ...(page.warnings ?? []).map(reword)].join(" "));
  $("save").hidden = !page.conversion;
  $("remove").hidden = !page.path;
  $("link-row").hidden = true;
  $("viewer").hidden = false;
  document.title = `${page.title} · pulpie`;
}

function chooseView(chosen, place) {
  place.view = chosen;
  for (const view of ["rendered", "raw"]) {
    $(view).hidden = view !== chosen;
    $(`show-${view}`).ariaPressed = view === chosen;
  }
}

function tryDecode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const withoutPrefix = (id) => (id.startsWith(ID_PREFIX) ? id.slice(ID_PREFIX.length) : id);

/** Give each link to this page, or to another saved one, the address of its view. */
function connectLinks(hashAt) {
  for (const link of $("rendered").querySelectorAll("[href^='#']")) {
    link.href = hashAt(withoutPrefix(link.getAttribute("href").slice(1)));
  }
  if (!page.path) return;
  const base = new URL(page.path.split("/").map(encodeURIComponent).join("/"), location.origin);
  for (const link of $("rendered").querySelectorAll("[data-page]")) {
    const target = new URL(link.dataset.page, base);
    link.href = hashOf("page", { path: tryDecode(target.pathname.slice(1)), anchor: target.hash.slice(1) });
  }
}

// A heading inside a quote or a list, such as the title of a note, opens no section.
const listSections = () => [...$("rendered").querySelectorAll(":scope > [data-line]")];

function showOutline(hashAt) {
  const headings = listSections().filter((heading) => heading.tagName <= "H4");
  const links = headings.map((heading) => {
    const href = hashAt(withoutPrefix(heading.id));
    return element("a", { href, className: heading.localName, title: heading.textContent }, heading.textContent);
  });
  $("headings").replaceChildren(...links);
  $("outline").hidden = links.length < MIN_OUTLINE_HEADINGS;
  $("outline").open = wideScreen.matches;
}

function findAnchor(anchor) {
  // A footnote's id has no prefix.
  const ids = [ID_PREFIX + anchor, ID_PREFIX + tryDecode(anchor), anchor];
  return ids.map($).find((target) => $("rendered").contains(target));
}

const findSection = (line) => listSections().findLast((heading) => heading.dataset.line <= line - page.bodyLine);

/** Scroll to an element of the rendered page, or to its line of Markdown, and move focus there. */
function goTo(rendered) {
  if (!rendered) return;
  const target = $("raw").hidden ? rendered : markLineOf(rendered);
  if (!target.href) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function markLineOf(rendered) {
  const lines = page.markdown.split(/(?<=\n)/);
  const anchor = `<a id="${withoutPrefix(rendered.id)}">`;
  const index = Number(rendered.dataset.line ?? Math.max(0, lines.findIndex((text) => text.includes(anchor))));
  const marked = element("span", {}, lines[index] ?? "");
  $("raw").replaceChildren(lines.slice(0, index).join(""), marked, lines.slice(index + 1).join(""));
  return marked;
}

wideScreen.addEventListener("change", () => ($("outline").open = wideScreen.matches));
