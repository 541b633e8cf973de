// Addresses of views, and the reader's place in each entry of the browser's history.
// A view is filled after it opens, which is too late for the browser to restore its scrolling.

import { load } from "./ui.js";

let openView;
let entry;

/** Return the address of a view. It leaves out parameters that are empty. */
export function hashOf(view, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return query ? `#${view}?${query}` : `#${view}`;
}

export const randomId = () => Math.random().toString(36).slice(2);

/** Open a view. If it is the one that is open, load it again. */
export function navigate(hash, { replace = hash === location.hash } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", hash);
  route();
}

/**
 * Call `open(view, params, { signal, place })` now and after each navigation. A view may keep
 * values in `place`, and gets them back after Back or a reload, when `place.scroll` is set too.
 */
export function startRouting(open) {
  openView = open;
  history.scrollRestoration = "manual";
  addEventListener("popstate", route);
  addEventListener("click", followLink);
  addEventListener("pagehide", savePlace);
  route();
}

// Left to the browser, a link would also move the focus, and one to this address might do nothing.
function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  navigate(link.hash);
}

function route() {
  savePlace();
  if (!history.state) history.replaceState({ key: `place ${randomId()}` }, "");
  const { key } = history.state;
  const place = JSON.parse(sessionStorage.getItem(key)) ?? {};
  const opening = (entry = { key, place, isFilled: false });
  const [view, query] = location.hash.slice(1).split(/\?(.*)/);
  if (place.scroll === undefined) scrollTo(0, 0);
  load(async (signal) => {
    await openView(view, Object.fromEntries(new URLSearchParams(query)), { signal, place });
    signal.throwIfAborted();
    opening.isFilled = true;
    if (place.scroll === undefined) return;
    listLinks()[place.focus]?.focus({ preventScroll: true });
    scrollTo(0, place.scroll);
  });
}

function savePlace() {
  if (!entry?.isFilled) return;
  const focus = listLinks().indexOf(document.activeElement);
  sessionStorage.setItem(entry.key, JSON.stringify({ ...entry.place, scroll: scrollY, focus }));
}

const listLinks = () => [...document.querySelectorAll("main > section:not([hidden]) a")];
