// Calls to the server, which may ask for an access token.

import { $ } from "./ui.js";

export async function call(method, path, { query = {}, body, signal } = {}) {
  const params = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  for (;;) {
    const token = localStorage.getItem("token");
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(`${path}?${params}`, { method, headers, body, signal }).catch(throwUnreachable);
    if (response.ok) return response;
    if (response.status !== 401 || !(await askForToken(token))) {
      const failure = await response.json().catch(() => ({}));
      throw new Error(failure.error ?? `The server answered ${response.status}.`);
    }
  }
}

export const json = async (...request) => (await call(...request)).json();

export const savedPath = (path) =>
  `/api/library/${path.split("/").map(encodeURIComponent).join("/")}`;

function throwUnreachable(error) {
  if (error.name === "AbortError") throw error;
  throw new Error("The server did not answer. Check that pulpie serve is running.");
}

async function askForToken(rejectedToken) {
  const dialog = $("login");
  $("login-reason").textContent = rejectedToken
    ? "That token is not valid. It may have been revoked."
    : "This server asks for one. Its operator makes it with: pulpie token add NAME";
  $("token").value = dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue) localStorage.setItem("token", $("token").value.trim());
  return Boolean(dialog.returnValue);
}
