// What a server cannot do for a page: let ages run, bound the log, say when the stream is lost, and notify.
"use strict";

const LOG_ROWS = 300;

// Worded as phrase.Span words it on the server.
function span(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86400)} days`;
}

setInterval(() => {
  for (const age of document.querySelectorAll("time[data-age]")) {
    const text = span(Date.now() - Date.parse(age.dateTime));
    if (age.textContent !== text) age.textContent = text;
  }
}, 1000);

// The log follows its end only for a reader who is already there. For one who has scrolled up it grows
// to twice its size, and then stands still rather than take away what they are reading.
const log = document.querySelector("[data-follow]");
const LOG_SWAP = /<hx-partial hx-target="#(log|activity)".*?<\/hx-partial>/s;
let following = true;
let standingStill = false;

function showLogEnd() {
  if (!log || !following) return;
  const rows = document.getElementById("activity");
  if (rows.children.length > LOG_ROWS) {
    while (rows.children.length > LOG_ROWS) rows.firstElementChild.remove();
    const earlier = document.getElementById("earlier");
    earlier.search = `?before=${rows.firstElementChild.dataset.offset}`;
    earlier.hidden = false;
  }
  log.scrollTop = log.scrollHeight;
}

document.addEventListener("htmx:sse:before:message", ({ detail: { message } }) => {
  if (!log) return;
  following = !standingStill && log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  const swap = LOG_SWAP.exec(message.data);
  if (following || !swap) return;
  standingStill ||= swap[1] === "log" || log.querySelectorAll("li").length > 2 * LOG_ROWS;
  if (standingStill) {
    message.data = message.data.replace(LOG_SWAP, "");
    document.getElementById("latest").hidden = false;
  }
});

// The offer to raise a budget has the start form's choices as of the last preflight, which may lag behind a click.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.id !== "raise") return;
  const now = new FormData(document.forms.start);
  for (const { name } of document.querySelectorAll("#start .fields [name]")) {
    now.has(name) ? formData.set(name, now.get(name)) : formData.delete(name);
  }
});

// A model that was kept from the last run is of that run's agent.
document.addEventListener("input", ({ target }) => {
  const model = target.matches("#start [name=agent]") && target.form.elements.model;
  if (model && model.value === model.defaultValue) model.value = "";
}, true);

document.addEventListener("htmx:sse:after:message", () => {
  showLogEnd();
  const outdated = document.getElementById("outdated");
  if (outdated) outdated.hidden = outdated.dataset.edition === document.getElementById("run-tabs").dataset.edition;
  showCount(Number(document.getElementById("nav").dataset.inbox));
});
showLogEnd();

function showCount(waiting) {
  document.title = (waiting ? `(${waiting}) ` : "") + document.title.replace(/^\(\d+\) /, "");
}

// A hidden tab has no stream, so it asks now and then. What was so when it began to ask is no news.
// The tab keeps what it has told, so that following a link loses nothing.
const notifying = () => localStorage.notify === "on" && window.Notification?.permission === "granted";

async function askForNews() {
  if (!document.hidden && !notifying()) return sessionStorage.removeItem("told");
  const response = await fetch("/news").catch(() => null);
  if (!response?.ok) return;
  const { inbox, news } = await response.json();
  const told = JSON.parse(sessionStorage.getItem("told"));
  showCount(inbox);
  for (const [tag, { changeName, text, event, runId }] of Object.entries(news)) {
    if (!told || told.includes(tag) || !notifying()) continue;
    new Notification(changeName, { body: text, tag, icon: "/static/icon.svg" }).onclick = () => {
      window.focus();
      location.href = event === "waiting" ? "/inbox" : `/runs/${runId}`;
    };
  }
  sessionStorage.setItem("told", JSON.stringify(Object.keys(news)));
}
setInterval(askForNews, 5000);
askForNews();

const notify = document.getElementById("notify");
if (notify && window.Notification) {
  const label = () => {
    notify.disabled = Notification.permission === "denied";
    notify.textContent = notify.disabled ? "This browser blocks notifications" : notifying() ? "Stop notifying me" : "Notify me in this browser";
  };
  notify.hidden = false;
  notify.addEventListener("click", async () => {
    localStorage.notify = !notifying() && (await Notification.requestPermission()) === "granted" ? "on" : "off";
    await askForNews();
    label();
  });
  label();
}

const offline = document.getElementById("offline");
// Firefox cuts the stream whenever a link is followed, so the notice waits to see whether the page stays.
const LOSS_PATIENCE = 1500;
let loss;
for (const sign of ["htmx:sse:error", "htmx:error"]) {
  document.addEventListener(sign, () => (loss ??= setTimeout(() => (offline.hidden = false), LOSS_PATIENCE)));
}

// A stream can fall silent without ending, as after a sleep. It is then made anew, and that brings the page up to date.
const SILENCE = 10000;
const stream = document.getElementById("stream");
let heard = Date.now();
let renewed = 0;
for (const sign of ["htmx:sse:after:connection", "htmx:sse:after:message"]) {
  document.addEventListener(sign, () => ([heard, renewed, loss, offline.hidden] = [Date.now(), 0, clearTimeout(loss), true]));
}
setInterval(() => {
  const now = Date.now();
  if (document.hidden) heard = now;
  if (now - heard < SILENCE) return;
  if (renewed) offline.hidden = false;
  if (now - renewed < SILENCE) return;
  renewed = now;
  if (stream._htmx?.sse) stream._htmx.sse.reader?.cancel();
  else htmx.ajax("GET", stream.getAttribute("hx-sse:connect"), { source: stream });
}, 2000);

document.addEventListener("click", (event) => {
  event.target.closest("[data-dismiss]")?.closest(".notice").remove();
  // A form that folds out is opened to be typed in.
  const fold = event.target.closest("details.fold > summary")?.parentElement;
  if (fold && !fold.open) {
    event.preventDefault();
    fold.open = true;
    fold.querySelector("textarea, input:not([type=hidden])")?.focus();
  }
});
