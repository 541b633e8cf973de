// Browsing and searching saved pages.

import { json } from "./api.js";
import { $, pluralize, element, load } from "./ui.js";
import { pageHash } from "./viewer.js";

const MAX_HITS = 30;
const MAX_SITES = 16;
const LEAD_IN_CHARS = 80;

let site = "";
let fullListing;

export async function open(params, signal) {
  const q = params.get("q") ?? "";
  site = params.get("site") ?? "";
  $("query").value = q;
  $("query").focus();
  // Listing reads every file, so it is not done again for each search.
  if (!fullListing || !(q || site)) fullListing = await json("GET", "/api/library", { signal });
  showSites(fullListing.sites, q);
  if (q) return showHits(q, signal);
  showPages(site ? await json("GET", "/api/library", { query: { site }, signal }) : fullListing, []);
}

function libraryHash(params) {
  const entries = Object.entries(params).filter(([, value]) => value);
  return `#library?${new URLSearchParams(entries)}`;
}

function showSites(sites, q) {
  const largest = sites.filter((summary) => summary.site).sort((a, b) => b.pages - a.pages);
  const chips = largest.slice(0, MAX_SITES).map((summary) => {
    const ariaPressed = summary.site === site;
    const onclick = () => (location.hash = libraryHash({ q, site: ariaPressed ? "" : summary.site }));
    return element("button", { ariaPressed, onclick }, `${summary.site} · ${summary.pages}`);
  });
  $("sites").replaceChildren(...chips);
}

function entry(href, title, origin, ...more) {
  const lines = [element("strong", {}, title), element("small", {}, origin), ...more];
  return element("li", {}, element("a", { href }, ...lines));
}

function showPages({ pages, total }, shownEntries) {
  const entries = pages.map((page) => {
    const origin = [page.fetched.slice(0, 10), page.source || page.path].filter(Boolean);
    return entry(pageHash(page.path), page.title, origin.join(" · "));
  });
  $("entries").replaceChildren(...shownEntries, ...entries);
  $("count").textContent = total
    ? pluralize(total, "page")
    : "Nothing is saved yet. Convert a page and press Save, or run pulpie crawl.";
  $("more").hidden = $("entries").children.length >= total;
}

async function showHits(q, signal) {
  const query = { q, site, limit: MAX_HITS };
  const { hits, suggestion } = await json("GET", "/api/search", { query, signal });
  const entries = hits.map((hit) => {
    const href = pageHash(hit.path, hit.source.split("#")[1]);
    const passage = element("p", {}, ...highlight(hit.text, q));
    return entry(href, hit.heading || hit.title, hit.source || hit.path, passage);
  });
  $("entries").replaceChildren(...entries);
  $("count").textContent = hits.length ? `${pluralize(hits.length, "passage")}.` : "No match.";
  if (suggestion) {
    const link = element("a", { href: libraryHash({ q: suggestion, site }) }, suggestion);
    $("count").append(" Did you mean ", link, "?");
  }
  $("more").hidden = true;
}

/** Return a passage without most of its markup, from near its first match, with matches marked. */
function highlight(markdown, q) {
  const text = markdown
    .replace(/^(#+ .*|```.*|<a id=.*)$/gm, "")
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/\*\*|`|\\(?=\W|_)/g, "");
  const words = q.match(/[\p{L}\p{N}_]{2,}/gu);
  if (!words) return [text];
  const pattern = new RegExp(`((?<![a-z])(?:${words.join("|")})[a-z]*)`, "iu");
  const start = text.lastIndexOf(" ", text.search(pattern) - LEAD_IN_CHARS);
  const parts = (start > 0 ? `…${text.slice(start)}` : text).split(pattern);
  return parts.map((part, index) => (index % 2 ? element("mark", {}, part) : part));
}

$("search-form").addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = libraryHash({ q: $("query").value.trim(), site });
});

$("more").addEventListener("click", () =>
  load(async (signal) => {
    const shownEntries = [...$("entries").children];
    const query = { site, offset: shownEntries.length };
    showPages(await json("GET", "/api/library", { query, signal }), shownEntries);
    $("entries").children[shownEntries.length]?.firstChild.focus();
  }),
);
