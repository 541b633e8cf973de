// Helpers for every view: create elements, show messages, and run tasks that may fail.

const TOAST_MS = 3500;

export const $ = (id) => document.getElementById(id);

/** Create an element. Children that are strings become text, never markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const pluralize = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Show an element with this text, or hide it if there is none. */
export function setMessage(id, text) {
  Object.assign($(id), { textContent: text, hidden: !text });
}

let toastTimer;

export function toast(text) {
  $("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").replaceChildren(), TOAST_MS);
}

let pendingTasks = 0;

/** Run `work`, with the page marked busy, and show its failure. */
export async function runTask(work) {
  const main = document.querySelector("main");
  setMessage("problem", "");
  main.ariaBusy = ++pendingTasks > 0;
  try {
    await work();
  } catch (error) {
    if (error.name === "AbortError") return;
    setMessage("problem", error.message);
    $("problem").scrollIntoView({ block: "nearest" });
  } finally {
    main.ariaBusy = --pendingTasks > 0;
  }
}

let loadController = new AbortController();

/** Run a task that fills the page, and cancel the previous one, whose response could come late. */
export function load(work) {
  loadController.abort();
  const { signal } = (loadController = new AbortController());
  return runTask(() => work(signal));
}
