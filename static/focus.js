// Where an update takes away what has the focus, the keyboard stays near it, and what was being typed is shown.
"use strict";

const TYPING_PAUSE = 5000;
let held;
let typedAt = -Infinity;

document.addEventListener("focusin", ({ target }) => {
  const around = target.closest("[data-focus-next]");
  held = { target, next: around?.dataset.focusNext, neighbours: [around?.nextElementSibling?.id, around?.previousElementSibling?.id] };
});

// Where a whole card has gone, the focus goes to the top of another, and never to its buttons.
function besideCard(neighbours) {
  const place = neighbours.map((id) => document.getElementById(id)).find((other) => other?.matches(".card")) ?? document.querySelector("h1");
  if (place) place.tabIndex = -1;
  return place;
}
document.addEventListener("input", ({ timeStamp }) => (typedAt = timeStamp));

new MutationObserver(() => {
  if (!held || held.target.isConnected || document.activeElement !== document.body) return;
  const { target, next, neighbours } = held;
  held = undefined;
  restoreDrafts();
  const place = document.getElementById(target.id) ?? document.getElementById(next) ?? (next ? besideCard(neighbours) : null);
  place?.focus({ preventScroll: true });
  const unsent = draftOf(target);
  if (!unsent || document.activeElement.id === target.id) return;
  const notice = document.getElementById("overtaken").content.cloneNode(true);
  notice.querySelector("q").textContent = unsent;
  document.getElementById("notices").replaceChildren(notice);
}).observe(document.body, { childList: true, subtree: true });

// A refused save leads to the first value that is wrong.
if ("posted" in document.body.dataset && document.getElementById("refusal")) document.querySelector("[aria-invalid]")?.focus();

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
