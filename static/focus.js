// Where an update takes away what has the focus, the keyboard stays near it, and what was being typed is shown.
"use strict";

const TYPING_PAUSE = 5000;
let held;
let typedAt = -Infinity;

document.addEventListener("focusin", ({ target }) => {
  held = { target, next: target.closest("[data-focus-next]")?.dataset.focusNext };
});
document.addEventListener("input", ({ timeStamp }) => (typedAt = timeStamp));

new MutationObserver(() => {
  if (!held || held.target.isConnected || document.activeElement !== document.body) return;
  const { target, next } = held;
  held = undefined;
  restoreDrafts();
  (document.getElementById(target.id) ?? document.getElementById(next))?.focus({ preventScroll: true });
  const unsent = draftOf(target);
  if (!unsent || document.activeElement.id === target.id) return;
  const notice = document.getElementById("overtaken").content.cloneNode(true);
  notice.querySelector("q").textContent = unsent;
  document.getElementById("notices").replaceChildren(notice);
}).observe(document.body, { childList: true, subtree: true });

// The rest of the sentence must not be taken for shortcuts.
addEventListener("keydown", (event) => {
  const quoted = document.querySelector("#notices q");
  if (!quoted || event.timeStamp - typedAt > TYPING_PAUSE || event.key.length > 1 || event.ctrlKey || event.metaKey) return;
  if (event.target.closest("input, textarea, select, button")) return;
  typedAt = event.timeStamp;
  event.preventDefault();
  event.stopPropagation();
  quoted.append(event.key);
}, true);
