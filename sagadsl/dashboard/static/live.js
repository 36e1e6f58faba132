// Keeps a page current, and makes "/" focus the search box. Every page works without this script.
"use strict";

const INTERVAL = 10000;
const toggle = document.getElementById("live");
const liveness = () => document.querySelector(".frame").dataset.live;
let paused = false;
let answered = true;

function showState() {
  toggle.hidden = !liveness();
  toggle.textContent = paused ? "Paused" : answered ? "Live" : "Out of date";
  toggle.title = paused ? "Resume updates" : "Pause updates";
  toggle.dataset.state = paused ? "paused" : answered ? "live" : "stale";
}

// Nothing is replaced under someone who is typing in it, tabbing through it, selecting from it or
// reading the form of an action.
function inUse(region) {
  const selection = getSelection();
  return (
    region.querySelector(":focus-visible, .actions details[open]") ||
    [...region.querySelectorAll("input")].some((input) => input.value !== input.defaultValue) ||
    (!selection.isCollapsed && region.contains(selection.anchorNode))
  );
}

async function refresh() {
  const response = await fetch(location.href);
  const cameBack = liveness() === "until-back" && response.status !== 503;
  if (cameBack || response.status === 401) location.reload();
  if (cameBack || !response.ok) return false;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  let current = true;
  document.title = fresh.title;
  for (const region of document.querySelectorAll("[data-refresh]")) {
    const replacement = fresh.getElementById(region.id);
    if (replacement.isEqualNode(region)) continue;
    if (inUse(region)) current = false;
    else region.replaceWith(replacement);
  }
  if (current) {
    document.querySelector(".frame").dataset.live = fresh.querySelector(".frame").dataset.live;
    if (!liveness()) document.querySelector(".notice")?.remove();
  }
  return current;
}

async function tick() {
  if (!paused) answered = await refresh().catch(() => false);
  showState();
  if (liveness()) setTimeout(tick, INTERVAL);
}

if (toggle && liveness()) {
  toggle.addEventListener("click", () => {
    paused = !paused;
    showState();
  });
  showState();
  setTimeout(tick, INTERVAL);
}

document.addEventListener("keydown", (event) => {
  const search = document.querySelector(".search input");
  if (search && event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.matches("input")) {
    event.preventDefault();
    search.focus();
  }
});

// The server refuses a second click, but the refusal would hide that the first one worked.
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = "true";
  setTimeout(() => (event.target.ariaBusy = null), INTERVAL); // the request may have been stopped
});
