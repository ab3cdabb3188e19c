/* global FILES */
// Keeps the site working offline. A new version never takes over an open page, which may be
// capturing: it waits until the last tab has closed.

// Several copies of the site may share an origin, and file names hold their content's hash.
const PREFIX = `tracesift ${self.registration.scope} `;
const CACHE = PREFIX + FILES.join();
/** How long the server may take over the page before the kept one is used. */
const PATIENCE_MS = 3000;

self.addEventListener("install", (event) => {
  const fresh = FILES.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(fresh)));
});

self.addEventListener("activate", (event) => {
  const isOld = (name) => name.startsWith(PREFIX) && name !== CACHE;
  const drop = (name) => caches.delete(name);
  event.waitUntil(caches.keys().then((names) => Promise.all(names.filter(isOld).map(drop))));
  // On a first visit the page is open already, and has yet to load its samples and plots.
  event.waitUntil(self.clients.claim());
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const { scope } = self.registration;
  if (!request.url.startsWith(scope)) return;
  const path = request.url.slice(scope.length).replace(/[?#].*/, "");
  if (request.mode === "navigate" && ["", "index.html"].includes(path)) {
    event.respondWith(page(request));
  } else if (path.startsWith("assets/")) {
    // From any version's cache: a page that is newer than this worker has its files in the next.
    const kept = caches.match(request.url, { ignoreVary: true });
    event.respondWith(kept.then((response) => response ?? fetch(request)));
  }
});

/** The server's page while the server is well, so that an update shows on the next visit. */
async function page(request) {
  const asked = fetch(request);
  const whole = asked.then(async (response) => {
    await response.clone().arrayBuffer();
    // A redirect or a 401 may lead to signing in, which the kept page must not hide.
    return response.status < 404 ? response : undefined;
  });
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const served = await Promise.race([whole, late]).catch(() => undefined);
  return served ?? (await caches.match("./", { cacheName: CACHE, ignoreVary: true })) ?? asked;
}
