// Shows one converted or saved page, rendered or as Markdown, with its outline.

import { call } from "./api.js";
import { hashOf } from "./history.js";
import { $, element, formatSource, pluralize, setMessage } from "./ui.js";
import { reword } from "./wording.js";

const ID_PREFIX = "md-";
const MIN_OUTLINE_HEADINGS = 3;
// A hit opens at its heading only if its passage then starts within this share of the screen.
const MAX_PASSAGE_DEPTH = 0.6;
const VIEWS = ["rendered", "raw"];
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
  chooseView(place.view ?? shownView(), place);
  for (const view of VIEWS) $(`show-${view}`).onclick = () => switchView(view, place);
  $("viewer").focus({ preventScroll: true });
  if (place.scroll !== undefined) return;
  if (anchor) goTo(findAnchor(anchor));
  else if (line) goTo(findHit(line - page.bodyLine));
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
  showMarkdown();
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

// Both views are made of blocks, each with the line of Markdown on which it starts.
// Footnotes are left out, as they are rendered out of order.
const listBlocks = (view) => [...$(view).querySelectorAll("[data-line]:not(.footnotes *)")];
const lineOf = (block) => Number(block.dataset.line);
const shownView = () => ($("raw").hidden ? "rendered" : "raw");
const findBlock = (line) => listBlocks(shownView()).findLast((block) => lineOf(block) <= line);
const topOf = (block) => block.getBoundingClientRect().top;

function showMarkdown() {
  const lines = page.markdown.split(/(?<=\n)/);
  const starts = [...new Set([0, ...listBlocks("rendered").map(lineOf)])];
  $("raw").replaceChildren();
  for (const [index, start] of starts.entries()) {
    const block = element("span", {}, lines.slice(start, starts[index + 1]).join(""));
    block.dataset.line = start;
    $("raw").append(block);
  }
}

/** Show the other view, with the same block at the top of the screen. */
function switchView(chosen, place) {
  const blocks = listBlocks(shownView());
  const first = blocks.find((block) => topOf(block) >= 0) ?? blocks.at(-1);
  const top = first && topOf(first);
  chooseView(chosen, place);
  if (first !== blocks[0]) scrollBy(0, topOf(findBlock(lineOf(first))) - top);
}

function chooseView(chosen, place) {
  place.view = chosen;
  for (const view of VIEWS) {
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
const listSections = () => [...$("rendered").querySelectorAll(":scope > :is(h1, h2, h3, h4, h5, h6)")];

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

/** Return the element that has an anchor, or in the Markdown view its block. */
function findAnchor(anchor) {
  // A footnote's id has no prefix.
  const ids = [ID_PREFIX + anchor, ID_PREFIX + tryDecode(anchor), anchor];
  const target = ids.map($).find((each) => $("rendered").contains(each));
  const block = target?.closest("[data-line]");
  return shownView() === "raw" ? block && findBlock(lineOf(block)) : target;
}

/** Return the heading of the passage at a line, or the passage itself if that is far below. */
function findHit(line) {
  const passage = findBlock(line);
  const section = listSections().findLast((heading) => lineOf(heading) <= line);
  const heading = section && findBlock(lineOf(section));
  return heading && topOf(passage) - topOf(heading) < innerHeight * MAX_PASSAGE_DEPTH ? heading : passage;
}

function goTo(target) {
  if (!target) return;
  if (!target.href) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

wideScreen.addEventListener("change", () => ($("outline").open = wideScreen.matches));
