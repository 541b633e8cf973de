// What can be done with the page that is shown.

import { call, json, savedPath } from "./api.js";
import { navigate } from "./history.js";
import { $, ask, copy, element, pluralize, runTask, setMessage, toast } from "./ui.js";
import * as viewer from "./viewer.js";
import { reword } from "./wording.js";

const actions = {
  async copy(page) {
    toast((await copy(page.markdown)) ? "Copied" : "The browser did not allow copying.");
  },

  download(page) {
    const href = URL.createObjectURL(new Blob([page.markdown], { type: "text/markdown" }));
    const name = page.title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "page";
    element("a", { href, download: `${name.slice(0, 80)}.md` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  async share(page) {
    const link = await json("POST", "/api/shares", { query: { conversion: page.conversion, path: page.path } });
    if (page === viewer.page) {
      $("link").value = link.url;
      $("link-row").hidden = false;
      $("link").select();
    }
    const isCopied = await copy(link.url);
    if (!isCopied) $("link").scrollIntoView({ block: "center" });
    const outcome = isCopied ? "Link copied" : "Link made";
    toast(`${outcome}. Anyone who has it can read this text until ${link.expires.slice(0, 10)}.`);
  },

  async save({ conversion }) {
    const save = (dry_run) => json("POST", "/api/library", { query: { conversion, dry_run } });
    const plan = await save(true);
    $("replace-path").textContent = plan.path;
    if (plan.status === "updated" && !(await ask("replace"))) return;
    const saved = await save(false);
    if (saved.status === "skipped") throw new Error(reword(saved.warnings.at(-1)));
    const outcomes = { added: "Saved as", updated: "Replaced", unchanged: "Already saved as" };
    toast(`${outcomes[saved.status]} ${saved.path}`);
  },

  async remove({ path }) {
    // A page can be removed even if the server cannot read its share links.
    const { links = [], failure = "" } = await json("GET", "/api/shares", { query: { path } })
      .catch((error) => ({ failure: `Its share links could not be checked. ${error.message}` }));
    setMessage("removal-failure", failure);
    const shares = pluralize(links.length, "share link");
    $("removal-path").textContent = path;
    $("removal-count").textContent = shares;
    $("removal-shares").hidden = !links.length;
    $("end-shares").checked = true;
    if (!(await ask("removal"))) return;
    const end_shares = links.length > 0 && $("end-shares").checked;
    await call("DELETE", savedPath(path), { query: { end_shares } });
    const outcome = end_shares ? `, and ended ${shares}` : `. It is still readable through ${shares}: see Shared`;
    toast(`Removed ${path}${links.length ? outcome : ""}.`);
    navigate("#library", { replace: true });
  },
};

for (const [id, act] of Object.entries(actions)) {
  $(id).addEventListener("click", () => runTask(() => act(viewer.page)));
}
