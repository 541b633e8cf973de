// Helpers for every view: create elements, show messages, and run tasks that may fail.

const TOAST_MS = 5000;

export const $ = (id) => document.getElementById(id);

/** Create an element. Children that are strings become text, never markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const pluralize = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Return the source of a page as the server takes it: NAME or NAME@VERSION. */
export const formatSource = ({ source_name = "", version }) => (version ? `${source_name}@${version}` : source_name);

/** Show a dialog, and return whether it was accepted. */
export async function ask(id) {
  $(id).returnValue = "";
  $(id).showModal();
  await new Promise((resolve) => $(id).addEventListener("close", resolve, { once: true }));
  return Boolean($(id).returnValue);
}

for (const button of document.querySelectorAll("dialog .cancel")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}

/** Put text on the clipboard, and return whether the browser allowed it. */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // The clipboard API is missing over plain http, except on loopback.
    const onCopy = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", onCopy);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", onCopy);
    return isCopied;
  }
}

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

/** Run `work`, with the page marked busy, and show its failure unless `signal` has cancelled it. */
export async function runTask(work, signal) {
  const main = document.querySelector("main");
  setMessage("problem", "");
  main.ariaBusy = ++pendingTasks > 0;
  try {
    // Cancelling ends the wait even for work that goes on.
    const cancelled = new Promise((resolve) => signal?.addEventListener("abort", resolve));
    await Promise.race([work(), cancelled]);
  } catch (error) {
    if (signal?.aborted) return;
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
  return runTask(() => work(signal), signal);
}
