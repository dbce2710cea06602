// The keyboard, filters that follow the typing, and the editor's caret.
"use strict";

let goingSince = 0;

// Dictation and a stray finger press single keys too, so they can be turned off.
const singleKeysOn = () => localStorage.singleKeys !== "off";
const singleKeys = document.getElementById("single-keys");
singleKeys.addEventListener("change", () => (localStorage.singleKeys = singleKeys.checked ? "on" : "off"));

function showKeys() {
  singleKeys.checked = singleKeysOn();
  document.getElementById("keys").showModal();
}
document.getElementById("show-keys").addEventListener("click", showKeys);

document.addEventListener("keydown", (event) => {
  const editor = document.getElementById("editor");
  // A layout with no Latin letters has it where a Latin one would.
  const isS = /^[ -~]$/.test(event.key) ? event.key.toLowerCase() === "s" : event.code === "KeyS";
  if (editor && isS && (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey) {
    event.preventDefault();
    // Saving over another's text takes the button: a habit of pressing twice must not do it.
    return editor.querySelector("[data-overwrites]") || editor.requestSubmit(editor.elements.save);
  }
  if (event.target.closest(".finder")) return moveInFinder(event);
  if (!singleKeysOn() || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select")) return;
  const going = event.timeStamp - goingSince < 1500 && goingSince > 0;
  const field = { "/": "#search", f: "main input[type=search]" }[event.key];
  goingSince = event.key === "g" && !going ? event.timeStamp : 0;
  if (going) {
    document.querySelector(`#nav [data-key="${CSS.escape(event.key)}"]`)?.click();
  } else if (field && document.querySelector(field)) {
    event.preventDefault();
    document.querySelector(field).focus();
    document.querySelector(field).select();
  } else if (event.key === "?") {
    showKeys();
  }
});

function moveInFinder(event) {
  const stops = [...document.querySelectorAll(".finder input, #quick .title, #quick > p > a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") event.target.blur();
  if (!step) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
}

// The stream must be told of a new filter, or its next update would bring the old list back.
let filtering;
document.addEventListener("input", ({ target }) => {
  const form = target.closest("form[data-filter]");
  if (!form) return;
  clearTimeout(filtering);
  filtering = setTimeout(async () => {
    const address = `${form.action}?${new URLSearchParams(new FormData(form))}`;
    history.replaceState(null, "", address);
    const response = await fetch(address).catch(() => null);
    const page = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
    if (!page || address !== location.href) return;
    for (const id of ["stream", "list"]) {
      await htmx.swap({ target: `#${id}`, text: page.getElementById(id).outerHTML, swap: "outerHTML", sourceElement: form });
    }
  }, 120);
});

const editor = document.getElementById("editor");
if (editor) {
  const text = editor.elements.text;
  const goToLine = (hash) => {
    const lines = text.value.split("\n");
    const line = Math.min(Number(hash.slice(2)) || 1, lines.length);
    const start = lines.slice(0, line - 1).join("\n").length + (line > 1);
    // A field scrolls to its caret as it gets the focus, and not to a selection.
    text.blur();
    text.setSelectionRange(start, start);
    text.focus();
    // Safari does that with the next frame, unless the selection has changed by then.
    const untouched = () => text.selectionStart === start && text.selectionEnd === start;
    if (hash) requestAnimationFrame(() => setTimeout(() => untouched() && text.setSelectionRange(start, start + lines[line - 1].length)));
  };
  editor.addEventListener("click", (event) => {
    const link = event.target.closest("#checked a[href*='#L']");
    if (!link) return;
    event.preventDefault();
    goToLine(link.hash);
  });
  if (!document.getElementById("refused")) goToLine(location.hash);
}

document.getElementById("edit-source")?.addEventListener("click", ({ target }) => (target.hash = document.querySelector(":target")?.closest("li")?.id ?? ""));
