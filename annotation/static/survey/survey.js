// Shortcuts and autosave. Every page works without them.
"use strict";
const form = document.querySelector("form.item");
const toggle = document.querySelector(".shortcuts input");

const groups = () => [...form.querySelectorAll("fieldset")].filter((group) => group.offsetParent);
const focusOn = (group) => (group.querySelector(":checked") || group.querySelector("input")).focus();

// A key answers the question that has the focus, or else the first one without an answer.
function choose(key) {
  const group =
    document.activeElement.closest("fieldset") ||
    groups().find((each) => !each.querySelector(":checked")) ||
    groups()[0];
  const radio = [...group.querySelectorAll("[data-key]")].find((each) => each.dataset.key.split(" ").includes(key));
  if (!radio) return false;
  radio.click();
  focusOn(groups()[groups().indexOf(group) + 1] || group);
  return true;
}

function act(key) {
  if (key === "enter") {
    if (document.activeElement.closest("a, button, summary")) return false;
    form.querySelector("button").click();
  } else if (key === "backspace") {
    const at = groups().indexOf(document.activeElement.closest("fieldset"));
    focusOn(groups()[Math.max(at - 1, 0)]);
  } else if (key === "b") {
    document.querySelector("a[rel=prev]")?.click();
  } else {
    return choose(key);
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea");
  if (!toggle.checked || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  // A key that is held down would run through the questions.
  if (event.repeat ? key === "enter" : act(key)) event.preventDefault();
});

// Single-key shortcuts can be switched off, since speech input types stray letters.
function showShortcuts() {
  document.body.classList.toggle("keys-on", toggle.checked);
}
toggle.parentElement.hidden = false;
toggle.checked = !document.cookie.includes("shortcuts=off");
toggle.addEventListener("change", () => {
  document.cookie = `shortcuts=${toggle.checked ? "on" : "off"}; path=/; max-age=2592000; samesite=strict`;
  showShortcuts();
});
showShortcuts();

// A page with a [data-autosave] element keeps a draft, and says there whether it is saved.
const status = form.querySelector("[data-autosave]");
let unsaved = false;
let saving = false;

// Choices also wait in the browser until the server has them, to outlast a reload or a lost connection.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // Storage is switched off, or full.
  }
}
const forget = () => withStorage((storage) => storage.removeItem(location.pathname));

async function save() {
  if (!unsaved || saving) return;
  const body = new URLSearchParams(new FormData(form));
  body.set("do", "autosave");
  unsaved = false;
  saving = true;
  const saved = await fetch(location.pathname, { method: "POST", body }).then(
    (response) => response.status === 204,
    () => false,
  );
  saving = false;
  unsaved ||= !saved;
  if (unsaved) setTimeout(save, saved ? 0 : 3000);
  else forget();
  if (!saved) status.textContent = "Not saved yet. Your choices are kept in this browser.";
  else if (!unsaved) status.textContent = "Your choices so far are saved.";
}

if (status) {
  form.addEventListener("change", () => {
    withStorage((storage) => storage.setItem(location.pathname, new URLSearchParams(new FormData(form))));
    unsaved = true;
    save();
  });
  form.addEventListener("submit", () => {
    unsaved = false;
    if (navigator.onLine) forget();
  });
  const waiting = new URLSearchParams(withStorage((storage) => storage.getItem(location.pathname)) ?? "");
  for (const radio of form.querySelectorAll("[type=radio]")) {
    if (waiting.get(radio.name) === radio.value) radio.checked = true;
  }
  if (waiting.has("shown")) form.dispatchEvent(new Event("change"));
}

const unanswered = form.querySelector("fieldset.unanswered");
if (unanswered) focusOn(unanswered);
