// @ts-nocheck
// Runs first on every page. Each is opened directly below the app's root, which the address stops showing later:
// under a base path, Streamlit writes the first page's without its last slash.
window.__streamlit = { BACKEND_BASE_URL: new URL(".", location.href).href };

// Streamlit adds a step to the history for each change of the address. Only another page should be one, or Back would
// undo every scrub and click before it left the page.
const pushState = history.pushState.bind(history);
history.pushState = (state, unused, url) => {
  const same = new URL(url ?? location.href, location.href).pathname === location.pathname;
  same ? history.replaceState(state, unused, url) : pushState(state, unused, url);
};

// A refused socket tells a page nothing, and leaves it blank. A POST carries the same origin, and can be answered in words.
fetch("gnnviz/refusal", { method: "POST" }).then(async (response) => {
  const reason = response.status === 200 && (await response.text());
  if (!reason) return;
  if (document.readyState === "loading") await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  const notice = Object.assign(document.createElement("dialog"), { textContent: reason });
  notice.style.cssText = "max-width: 34rem; padding: 1.5rem; border: 0; border-radius: 8px; outline: 0; font: 17px/1.5 system-ui, sans-serif";
  document.body.appendChild(notice).showModal();
});
