// Runs before a page's own scripts, and lets tab.py poll their progress.
(() => {
  // A timer that is due this soon after loading or scrolling may be about to add content.
  const SOON_MS = 2500;
  const HIDDEN_TAGS = new Set(["SCRIPT", "STYLE", "NOSCRIPT", "TEMPLATE"]);
  const { setTimeout, clearTimeout } = window;
  const { attachShadow } = Element.prototype;
  const timers = new Map();
  const shadows = new WeakMap();
  let horizon = performance.now() + SOON_MS;

  window.setTimeout = (handler, delay, ...rest) => {
    const id = setTimeout(handler, delay, ...rest);
    const due = performance.now() + (Number(delay) || 0);
    if (due < horizon) timers.set(id, due);
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    clearTimeout(id);
  };
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    shadows.set(this, root);
    return root;
  };

  function* nodes() {
    const roots = [document.body ?? document];
    for (const root of roots) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const node = walker.currentNode;
        const inner = shadows.get(node) ?? node.shadowRoot ?? node.contentDocument?.body;
        if (inner) roots.push(inner);
        yield node;
      }
    }
  }

  function progress(sampleChars) {
    let size = 0;
    let sample = "";
    for (const node of nodes()) {
      const isVisibleText = node.nodeType === Node.TEXT_NODE && !HIDDEN_TAGS.has(node.parentNode.nodeName);
      size += isVisibleText ? node.length : 1;
      if (isVisibleText && sample.length < sampleChars) {
        sample += node.data.trim().slice(0, sampleChars);
      }
    }
    const now = performance.now();
    const hasPendingTimer = [...timers.values()].some((due) => due >= now);
    return [size, sample, document.readyState !== "complete" || hasPendingTimer];
  }

  // Many apps scroll a pane, not the window.
  function scroll() {
    horizon = performance.now() + SOON_MS;
    for (const node of [document.scrollingElement, ...nodes()]) {
      const canScroll = node?.clientHeight && node.scrollHeight > node.clientHeight;
      if (canScroll) node.scrollTo({ top: node.scrollHeight, behavior: "instant" });
    }
    // A page that is shorter than the window fires no scroll event by itself.
    document.dispatchEvent(new Event("scroll", { bubbles: true }));
  }

  Object.defineProperty(window, "__pulpie", { value: Object.freeze({ progress, scroll }) });
})();
