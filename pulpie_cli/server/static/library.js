// Browsing and searching saved pages.

import { json } from "./api.js";
import { hashOf, navigate } from "./history.js";
import { $, element, formatSource, pluralize, runTask } from "./ui.js";

const MAX_HITS = 30;
const PAGES_AT_FIRST = 100;
const MAX_PAGES_A_REQUEST = 1000;
const LEAD_IN_CHARS = 80;

let source = "";
let sources;

export async function open(params, visit) {
  const { q = "" } = params;
  source = params.source ?? "";
  $("query").value = q;
  $("query").placeholder = `Search ${source || "saved pages"}`;
  // On a touch screen, this would cover the list with a keyboard.
  if (!matchMedia("(pointer: coarse)").matches) $("query").focus({ preventScroll: true });
  $("entries").replaceChildren();
  $("count").textContent = "";
  $("more").hidden = true;
  // Listing reads every file, so it is not done again for each search.
  if (!(sources && q)) ({ sources } = await json("GET", "/api/sources", { signal: visit.signal }));
  showSources(q);
  await (q ? showHits(q, visit.signal) : showPages(visit.place.pages ?? PAGES_AT_FIRST, visit));
}

function showSources(q) {
  const chip = (name, text) => {
    const ariaCurrent = name === source ? "true" : null;
    return element("a", { ariaCurrent, href: hashOf("library", { q, source: name }) }, text);
  };
  const chips = sources.filter(formatSource).map((each) => chip(formatSource(each), `${sourceTitle(each)} · ${each.pages}`));
  $("sources").replaceChildren(...(chips.length ? [chip("", "All"), ...chips] : []));
}

const sourceTitle = ({ source_name, version }) => `${source_name} ${version}`.trim() || "Other files";

function entry(href, title, origin, ...more) {
  const lines = [element("strong", {}, title), element("small", {}, origin), ...more];
  return element("li", {}, element("a", { href }, ...lines));
}

/** List pages under the headings of their sources, until `wanted` are shown or there are no more. */
async function showPages(wanted, visit) {
  const shown = $("entries").getElementsByTagName("a");
  let pages, total;
  do {
    const limit = Math.min(wanted - shown.length, MAX_PAGES_A_REQUEST);
    const query = { source, order: "site", offset: shown.length, limit };
    ({ pages, total } = await json("GET", "/api/library", { query, signal: visit.signal }));
    pages.forEach(appendPage);
  } while (pages.length && shown.length < Math.min(wanted, total));
  visit.place.pages = wanted;
  $("count").textContent = total
    ? pluralize(total, "page")
    : "Nothing is saved yet. Add a source, or convert a page and press Save.";
  $("more").hidden = shown.length >= total;
  $("more").onclick = async () => {
    $("more").disabled = true;
    const first = shown.length;
    await runTask(() => showPages(first + PAGES_AT_FIRST, visit), visit.signal);
    $("more").disabled = false;
    if (!visit.signal.aborted) shown[first]?.focus();
  };
}

function appendPage(page) {
  const heading = sourceTitle(page);
  if ([...$("entries").querySelectorAll("h2")].at(-1)?.textContent !== heading) {
    $("entries").append(element("li", {}, element("h2", {}, heading)));
  }
  const origin = [page.fetched.slice(0, 10), page.source || page.path].filter(Boolean);
  $("entries").append(entry(hashOf("page", { path: page.path }), page.title, origin.join(" · ")));
}

async function showHits(q, signal) {
  const query = { q, source, limit: MAX_HITS };
  const { hits, suggestion, missing, caution } = await json("GET", "/api/search", { query, signal });
  const entries = hits.map((hit) => {
    const href = hashOf("page", { path: hit.path, line: hit.line });
    const passage = element("p", {}, ...highlight(hit.text, q));
    return entry(href, hit.heading || hit.title, `${sourceTitle(hit)} · ${hit.source || hit.path}`, passage);
  });
  $("entries").replaceChildren(...entries);
  const count = hits.length ? `${pluralize(hits.length, "passage")}${missing ? " with a part of it" : ""}.` : "No match.";
  $("count").textContent = [missing && describeMissing(missing), caution, count].filter(Boolean).join(" ");
  const others = missing?.nearest.length ? missing.nearest : [suggestion].filter(Boolean);
  const links = others.flatMap((text) => [" or ", element("a", { href: hashOf("library", { q: text, source }) }, text)]);
  if (links.length) $("count").append(" Did you mean ", ...links.slice(1), "?");
}

function describeMissing({ name, possible_bases }) {
  const bases = possible_bases.length ? ` It may be inherited from ${possible_bases.join(" or ")}.` : "";
  return `No page${source && ` of ${source}`} has the name ${name}.${bases}`;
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
  navigate(hashOf("library", { q: $("query").value.trim(), source }));
});
