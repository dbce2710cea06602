// What a person has typed is not lost to an update, another tab or Back, and is not sent twice.
"use strict";

const onEvent = (name, selector, act, capture) =>
  document.addEventListener(name, (event) => event.target.matches(selector) && act(event.target, event), capture);

// A form leaves the page with its checkpoint or its tab. What was typed in it comes back with the next one.
const DRAFTED = ":is(.fold, [data-drafts]) textarea";
onEvent("input", DRAFTED, ({ id, value }) => sessionStorage.setItem(`draft ${id}`, value));
onEvent("click", ".fold[open] > summary", (summary) => dropDraft(summary.parentElement), true);
const draftOf = (field) => sessionStorage.getItem(`draft ${field.id}`);
const dropDraft = (around) => sessionStorage.removeItem(`draft ${around.querySelector("textarea")?.id}`);

function restoreDrafts({ persisted } = {}) {
  for (const field of document.querySelectorAll(DRAFTED)) {
    const text = draftOf(field);
    if (!text || (field.value && !persisted)) continue; // since a page was kept for Back, its draft may have grown
    field.value = text;
    field.closest(".fold")?.toggleAttribute("open", true);
  }
}
document.addEventListener("htmx:sse:after:message", restoreDrafts);
addEventListener("pageshow", restoreDrafts);
restoreDrafts();

// Safari keeps a page for Back, but resets its forms, which then contradict the rest. A form's answer is not asked for again.
let redrawing = false;
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted || "posted" in document.body.dataset || !document.querySelector("main :is(form, [type=search])[autocomplete=off]")) return;
  redrawing = true;
  location.reload();
});

// Choices go into the address, so that Back and a reload draw them again, together with what follows from them.
onEvent("change", "[data-addressed] *", ({ form }) => {
  if (!form?.matches("[data-addressed]")) return;
  const choices = new URLSearchParams(new FormData(form));
  choices.delete("shown");
  for (const { name } of form.querySelectorAll("[data-used-once]")) choices.delete(name);
  history.replaceState(history.state, "", `${form.getAttribute("action")}?${choices}`);
});

// A half-typed comment goes along to the next line that is pressed.
let comment = "";
onEvent("input", "#writing", (field) => ((comment = field.value), field.setCustomValidity("")));
onEvent("focusin", "#writing", (field) => {
  field.value ||= comment;
  for (const other of document.querySelectorAll("[id=writing]")) other === field || other.form.remove();
});
onEvent("click", ".comment .actions > *", () => ((comment = ""), document.getElementById("writing").setCustomValidity("")));
const halfTypedComment = () => [...document.querySelectorAll("#writing")].find((field) => field.value.trim());

// While it is captured, so before htmx sends it.
onEvent("submit", "form", (form, event) => {
  const unsent = form.elements.question && halfTypedComment();
  if (unsent) {
    event.preventDefault();
    event.stopPropagation();
    unsent.setCustomValidity("Add this comment first, or cancel it.");
    return unsent.reportValidity();
  }
  dropDraft(form);
}, true);

// A second click would find the deed done, and its refusal would replace the first one's answer.
const ANSWER_PATIENCE = 10000;
let sentAt = -Infinity;
let leavingBy;
addEventListener("pageshow", () => (sentAt = -Infinity));
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
  if (event.timeStamp - sentAt < ANSWER_PATIENCE) return event.preventDefault();
  [sentAt, leavingBy] = [event.timeStamp, event.target];
});

onEvent("input", "#editor *, #settings *", ({ form }) => form.toggleAttribute("data-unsaved", true));
onEvent("click", "[data-discards]", (link) => link.closest("form").removeAttribute("data-unsaved"));
addEventListener("beforeunload", (event) => {
  const unsaved = document.querySelector("[data-unsaved]") ?? halfTypedComment()?.form;
  if (unsaved && unsaved !== leavingBy && !redrawing) event.preventDefault();
  leavingBy = undefined;
});

// The browser would bring the text back without the version that it started from, and a save would then overwrite unseen.
const edited = document.getElementById("editor");
if (edited) {
  const { file, text, version } = edited.elements;
  const key = `editor ${file.value}`;
  const left = JSON.parse(sessionStorage.getItem(key));
  const came = performance.getEntriesByType("navigation")[0].type;
  const returned = came === "back_forward" || history.state?.visited; // Safari does not always say so
  if (!("posted" in document.body.dataset)) history.replaceState({ visited: true }, "");
  // A reload after a save is that of the browser's error page.
  if (left && left.text !== text.value && (came === "reload" ? left.sent || left.redrawing : returned)) {
    [text.value, version.value] = [left.text, left.version];
    addEventListener("pageshow", () => text.dispatchEvent(new Event("input", { bubbles: true })), { once: true });
  }
  addEventListener("pagehide", () => {
    text.defaultValue = text.value; // what Safari resets it to
    sessionStorage.removeItem(key);
    if (edited.hasAttribute("data-unsaved")) sessionStorage.setItem(key, JSON.stringify({ text: text.value, version: version.value, sent: sentAt > 0, redrawing }));
  });
}
