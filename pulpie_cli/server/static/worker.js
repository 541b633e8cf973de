// Caches the page's files, so that the installed app opens and can say that the server is down.

const CACHE = "page";
const FILES = [
  "/", "/icon.svg", "/base.css", "/prose.css", "/app.css",
  "/add.js", "/api.js", "/app.js", "/convert.js", "/history.js", "/library.js", "/saved.js",
  "/shares.js", "/toolbar.js", "/ui.js", "/viewer.js", "/wording.js",
];

addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(FILES)));
});

addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (FILES.includes(pathname)) event.respondWith(networkFirst(event.request, pathname));
});

async function networkFirst(request, pathname) {
  const cache = await caches.open(CACHE);
  try {
    const response = await fetch(request);
    if (response.ok) await cache.put(pathname, response.clone());
    return response;
  } catch {
    return (await cache.match(pathname)) ?? Response.error();
  }
}
