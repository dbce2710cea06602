// Tells a screen reader, in a sentence, what a sighted person sees change.
"use strict";

const announce = (text) => (document.getElementById("announcer").textContent = text);

const gistNow = () => document.getElementById("preflight")?.dataset.gist;
let gist = gistNow();
new MutationObserver(() => {
  if (gistNow() !== gist) announce((gist = gistNow()) ?? "");
}).observe(document.getElementById("content"), { childList: true, subtree: true });

// What was so when the page came is no news.
let announced;
async function announceNews() {
  const now = await fetch("/news").then((response) => response.json()).catch(() => null);
  if (!now?.news) return;
  const before = announced ?? now;
  announced = now;
  const fresh = Object.entries(now.news).filter(([tag]) => !(tag in before.news));
  if (fresh.length) announce(fresh.map(([, { changeName, text }]) => `${changeName}: ${text}`).join(" "));
  else if (now.inbox !== before.inbox) announce(now.inbox > before.inbox ? `The Inbox has ${now.inbox} for you.` : "");
}

// A wait or an ending changes which runs are live and what they ask, or one of the counts.
const stateNow = () => document.getElementById("nav").outerHTML;
let state = stateNow();
let asking = announceNews();
document.addEventListener("htmx:sse:after:message", () => {
  if (stateNow() === state) return;
  state = stateNow();
  asking = asking.then(announceNews);
});
