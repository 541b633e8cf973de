// Calls to the server, which may ask for an access token.

import { $, ask } from "./ui.js";
import { reword } from "./wording.js";

let tokenPrompt;

export async function call(method, path, { query = {}, body, signal } = {}) {
  const params = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  for (;;) {
    const token = localStorage.getItem("token");
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(`${path}?${params}`, { method, headers, body, signal }).catch(throwUnreachable);
    if (response.ok) return response;
    if (response.status !== 401) {
      const failure = await response.json().catch(() => ({}));
      throw new Error(reword(failure.error ?? `The server answered ${response.status}.`));
    }
    // Calls that are refused together share one prompt.
    if (token === localStorage.getItem("token")) await (tokenPrompt ??= askForToken(token));
  }
}

export const json = async (...request) => (await call(...request)).json();

export const savedPath = (path) =>
  `/api/library/${path.split("/").map(encodeURIComponent).join("/")}`;

export function throwUnreachable(error) {
  if (error.name === "AbortError") throw error;
  throw new Error("The server did not answer. Check that pulpie serve is running.");
}

async function askForToken(rejectedToken) {
  $("login-reason").textContent = rejectedToken
    ? "That token is not valid. It may have been revoked."
    : "This server asks for one. Its operator makes it with: pulpie token add NAME";
  const isGiven = await ask("login");
  const token = $("token").value.trim();
  $("token").value = "";
  tokenPrompt = undefined;
  $("sign-out").hidden = !isGiven;
  if (isGiven) return localStorage.setItem("token", token);
  localStorage.removeItem("token");
  throw new Error("This server needs an access token. Try again to enter one.");
}

$("sign-out").hidden = !localStorage.getItem("token");
$("sign-out").addEventListener("click", () => {
  localStorage.removeItem("token");
  sessionStorage.clear();
  history.replaceState(null, "", "/");
  location.reload();
});
