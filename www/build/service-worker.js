/* global FILES */
// Keeps the site working offline. A new version never takes over an open page, which may be
// capturing: it waits until the last tab has closed.

// Several copies of the site may share an origin, and file names hold their content's hash.
const PREFIX = `tracesift ${self.registration.scope} `;
const CACHE = PREFIX + FILES.join();

self.addEventListener("install", (event) => {
  const fresh = FILES.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(fresh)));
});

self.addEventListener("activate", (event) => {
  const isOld = (name) => name.startsWith(PREFIX) && name !== CACHE;
  const drop = (name) => caches.delete(name);
  event.waitUntil(caches.keys().then((names) => Promise.all(names.filter(isOld).map(drop))));
});

self.addEventListener("fetch", (event) => {
  if (!event.request.url.startsWith(self.registration.scope)) return;
  const kept = (url) => caches.match(url, { cacheName: CACHE, ignoreVary: true });
  const { request } = event;
  // The page itself is always the server's while there is one, so an update shows on the next visit.
  if (request.mode === "navigate") event.respondWith(fetch(request).catch(() => kept("./")));
  else event.respondWith(kept(request.url).then((response) => response ?? fetch(request)));
});
