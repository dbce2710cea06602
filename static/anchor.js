// Where the browser does not anchor the scroll position, as Safari does not, an update above would move what is being read.
"use strict";

let reading;

const topOf = (element) => element.getBoundingClientRect().top + scrollY;

document.addEventListener("htmx:sse:before:message", () => {
  reading = undefined;
  if (scrollY === 0 || getComputedStyle(document.documentElement).overflowAnchor === "auto" || document.querySelector(".listing")) return;
  const inSight = [...document.querySelectorAll("main [id]")].filter((element) => {
    const { top, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && top < innerHeight;
  });
  reading = { from: scrollY, tops: inSight.map((element) => [element, topOf(element)]) };
});

// The least shift is the one that they share: a card may also have gone to another group.
document.addEventListener("htmx:sse:after:message", () => {
  const shifts = reading?.tops.filter(([element]) => element.offsetHeight).map(([element, top]) => topOf(element) - top);
  const least = shifts?.sort((a, b) => Math.abs(a) - Math.abs(b))[0];
  if (Math.abs(least) >= 1) scrollTo(scrollX, reading.from + least);
});
