// Where an update takes away what has the focus, the keyboard stays near it, and what was being typed is shown.
"use strict";

const TYPING_PAUSE = 5000;
let held;
let typedAt = -Infinity;

document.addEventListener("focusin", ({ target }) => {
  held = { target, then: target.closest("[data-then]")?.dataset.then };
});

new MutationObserver(() => {
  if (!held || held.target.isConnected || document.activeElement !== document.body) return;
  const { target, then } = held;
  held = undefined;
  restoreDrafts();
  (document.getElementById(target.id) ?? document.getElementById(then))?.focus({ preventScroll: true });
  const unsent = draftOf(target);
  if (!unsent || document.activeElement.id === target.id) return;
  typedAt = performance.now();
  const notice = document.getElementById("overtaken").content.cloneNode(true);
  notice.querySelector("q").textContent = unsent;
  document.getElementById("notices").replaceChildren(notice);
}).observe(document.body, { childList: true, subtree: true });

// The rest of the sentence must not be taken for shortcuts.
addEventListener("keydown", (event) => {
  if (event.timeStamp - typedAt > TYPING_PAUSE || event.key.length > 1 || event.ctrlKey || event.metaKey) return;
  if (event.target.closest("input, textarea, select")) return;
  typedAt = event.timeStamp;
  event.preventDefault();
  event.stopPropagation();
  document.querySelector("#notices q")?.append(event.key);
}, true);
