// Shows one converted or saved page, with its toolbar.

import { call, json, savedPath } from "./api.js";
import { $, runTask, pluralize, element, setMessage, toast } from "./ui.js";

const ID_PREFIX = "md-";

let current;

/** Show a page. A converted page comes with its `request`; a saved one has a `path` instead. */
export async function show(page, { request, anchor, signal }) {
  const preview = await call("POST", "/api/preview", { body: page.markdown, signal });
  // The server's preview is inert, and the page's policy would stop it if it were not.
  $("rendered").innerHTML = await preview.text();
  current = { page, request };
  if (page.path) linkSavedPages(page.path);
  $("raw").textContent = page.markdown;
  $("source").textContent = page.source || page.input || page.path;
  if (/^https?:/.test(page.source)) $("source").href = page.source;
  else $("source").removeAttribute("href");
  $("size").textContent = pluralize(page.total_chars, "character");
  setMessage("warnings", page.warnings?.join(" ") ?? "");
  $("save").hidden = !request;
  $("remove").hidden = Boolean(request);
  $("link-row").hidden = true;
  $("viewer").hidden = false;
  $("viewer").focus({ preventScroll: true });
  document.title = `${page.title} · pulpie`;
  if (!(anchor && scrollToId(ID_PREFIX + anchor))) scrollTo(0, 0);
}

export function hide() {
  $("viewer").hidden = true;
  document.title = "pulpie";
}

export const pageHash = (path, anchor) =>
  `#page?${new URLSearchParams(anchor ? { path, anchor } : { path })}`;

function tryDecode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function scrollToId(id) {
  const target = $(id) ?? $(tryDecode(id));
  target?.scrollIntoView();
  return Boolean(target);
}

function linkSavedPages(from) {
  const base = new URL(from.split("/").map(encodeURIComponent).join("/"), location.origin);
  for (const link of $("rendered").querySelectorAll("[data-page]")) {
    const target = new URL(link.dataset.page, base);
    link.href = pageHash(tryDecode(target.pathname.slice(1)), target.hash.slice(1));
  }
}

$("rendered").addEventListener("click", (event) => {
  const href = event.target.closest("a:not([data-page])")?.getAttribute("href");
  if (!href?.startsWith("#")) return;
  // The fragment of this page's own address names the view.
  event.preventDefault();
  scrollToId(href.slice(1));
});

for (const chosen of ["rendered", "raw"]) {
  $(`show-${chosen}`).addEventListener("click", () => {
    for (const view of ["rendered", "raw"]) {
      $(view).hidden = view !== chosen;
      $(`show-${view}`).ariaPressed = view === chosen;
    }
  });
}

async function copy(text) {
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

const actions = {
  async copy({ page }) {
    toast((await copy(page.markdown)) ? "Copied" : "The browser did not allow copying.");
  },

  download({ page }) {
    const href = URL.createObjectURL(new Blob([page.markdown], { type: "text/markdown" }));
    const name = page.title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "page";
    element("a", { href, download: `${name.slice(0, 80)}.md` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  async share({ page, request }) {
    const asSaved = { query: { name: page.path }, body: new Blob([page.markdown], { type: "text/markdown" }) };
    const link = await json("POST", "/api/shares", request ?? asSaved);
    $("link").value = link.url;
    $("link-row").hidden = false;
    $("link").select();
    const outcome = (await copy(link.url)) ? "Link copied" : "Link made";
    toast(`${outcome}. Anyone who has it can read this page until ${link.expires.slice(0, 10)}.`);
  },

  async save({ request }) {
    const saved = await json("POST", "/api/library", request);
    if (saved.status === "skipped") throw new Error(saved.warnings.join(" "));
    toast(`${saved.status === "unchanged" ? "Already saved" : "Saved"} as ${saved.path}`);
  },

  async remove({ page }) {
    if (!confirm(`Remove ${page.path} from the library?`)) return;
    await call("DELETE", savedPath(page.path));
    toast(`Removed ${page.path}`);
    location.replace("#library");
  },
};

for (const [id, act] of Object.entries(actions)) {
  $(id).addEventListener("click", () => runTask(() => act(current)));
}
