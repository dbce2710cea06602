// An update can slide one run's button under a pointer that was aimed at another's. Such a click does nothing.
"use strict";

const REACTION = 700;
const ACTS = "form[method=post] button";
let places = new Map();
let vacated = [];

// A button that is drawn anew is still the same one.
const actOf = (button) => `${button.closest("form").getAttribute("id")} ${button.value} ${button.textContent}`;

function measure() {
  places = new Map([...document.querySelectorAll(ACTS)].map((button) => [actOf(button), button.getBoundingClientRect()]));
}

new MutationObserver(() => {
  const before = places;
  const at = performance.now();
  measure();
  vacated = vacated.filter((place) => at - place.at < REACTION);
  for (const [act, box] of before) {
    const now = places.get(act);
    if (now?.x !== box.x || now.y !== box.y) vacated.push({ act, box, at });
  }
}).observe(document.getElementById("content"), { childList: true, subtree: true });

measure();
for (const move of ["scroll", "resize", "toggle"]) addEventListener(move, measure, true);

addEventListener("click", (event) => {
  const { target, detail: clicks, clientX: x, clientY: y } = event;
  const pressed = target.closest(ACTS);
  const aimedElsewhere = ({ act, box, at }) =>
    act !== actOf(pressed) && performance.now() - at < REACTION && x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  if (!pressed || clicks === 0 || !vacated.some(aimedElsewhere)) return;
  event.preventDefault();
  event.stopPropagation();
  if (clicks === 1) document.getElementById("notices").replaceChildren(document.getElementById("moved").content.cloneNode(true));
}, true);
