// Reading a saved page.

import { call, savedPath } from "./api.js";
import { hashOf } from "./history.js";
import * as viewer from "./viewer.js";

/** Open the page at `path`, at an `anchor`, or at the section that has a `line` of its file. */
export function open({ path = "", anchor, line }, visit) {
  async function read() {
    const response = await call("GET", savedPath(path), { signal: visit.signal });
    return { ...(await response.json()), bodyLine: Number(response.headers.get("Pulpie-Body-Line")) };
  }
  return viewer.open({ hashAt: (id) => hashOf("page", { path, anchor: id }), anchor, line, read }, visit);
}
