// The list of live share links.

import { call, json } from "./api.js";
import { $, copy, element, pluralize, runTask, toast } from "./ui.js";

export async function open(_, { signal }) {
  $("links").replaceChildren();
  $("link-count").textContent = "";
  const { links } = await json("GET", "/api/shares", { signal });
  $("links").replaceChildren(...links.map(entry));
  showCount();
}

function showCount() {
  const count = $("links").children.length;
  $("link-count").textContent = count
    ? `${pluralize(count, "link")}. Anyone who has one can read its page, without a token.`
    : "Nothing is shared. Open a page and press Share.";
}

function entry({ id, url, title, source, expires, refreshes }) {
  async function copyLink() {
    toast((await copy(url)) ? "Link copied" : "The browser did not allow copying.");
  }
  async function end() {
    await call("DELETE", `/api/shares/${id}`);
    item.remove();
    showCount();
    $("link-count").focus({ preventScroll: true });
    toast(`Ended the link to ${title}`);
  }
  const button = (text, act) => element("button", { ariaLabel: `${text}: ${title}`, onclick: () => runTask(act) }, text);
  const facts = `Until ${expires.slice(0, 10)} · ${refreshes ? "follows" : "a copy of"} ${source}`;
  const link = element("a", { href: url, target: "_blank" }, element("strong", {}, title), element("small", {}, facts));
  const item = element("li", {}, link, button("Copy", copyLink), button("End", end));
  return item;
}
