// Keeps a page current, or says since when and why it is not. Every page works without this script.
//
// The frame's data-live says how. "yes": regions with data-refresh are replaced. "watch": the page stands
// still, so that an action applies to what was read, and only tells of a change. "until-back": the page is
// an outage's, and gives way once that is over.
"use strict";

const INTERVAL = 10000;
const PATIENCE = 60000;
const frame = document.querySelector(".frame");
const toggle = document.getElementById("live");
const warning = document.getElementById("stale");
const regions = () => [...document.querySelectorAll("[data-refresh]")];
// What the server last sent for each region. The elements themselves change as they are used.
const sent = new Map(regions().map((region) => [region.id, region.outerHTML]));
let currentAt = new Date();
let paused = false;
let whyStale = "";
let nextTick;

function showState() {
  toggle.hidden = !frame.dataset.live;
  toggle.textContent = paused ? "Paused" : whyStale ? "Out of date" : "Live";
  toggle.title = paused ? "Resume updates" : "Pause updates";
  toggle.dataset.state = paused ? "paused" : whyStale ? "stale" : "live";
  const why = paused ? "Updates are paused." : whyStale;
  const text = `This page is as of ${currentAt.toISOString().slice(0, 19).replace("T", " ")} UTC. ${why}`;
  warning.hidden = !why || frame.dataset.live === "until-back";
  if (warning.querySelector("span").textContent !== text) warning.querySelector("span").textContent = text;
}

function whyInUse(region) {
  const selection = getSelection();
  if (region.querySelector(".actions details[open]")) {
    return "The transaction has changed since, and the page waits while a form is open.";
  }
  const isSelected = !selection.isCollapsed && region.contains(selection.anchorNode);
  return isSelected ? "Updates wait while text is selected." : "";
}

// The focus goes to the same link or control, or if that is gone, to the one that has taken its place.
function replace(region, replacement) {
  const controls = (root) => [...root.querySelectorAll("a[href], button, summary")];
  const identity = (control) => control.getAttribute("href") ?? control.textContent;
  const place = controls(region).indexOf(document.activeElement);
  const focused = place < 0 ? null : identity(document.activeElement);
  const { scrollLeft, scrollTop } = region;
  region.replaceWith(replacement);
  replacement.scrollTo(scrollLeft, scrollTop);
  if (focused === null) return;
  const now = controls(replacement);
  const heir = now.find((control) => identity(control) === focused) ?? now[Math.min(place, now.length - 1)];
  (heir ?? document.getElementById("main")).focus({ preventScroll: true });
}

// Returns why the page is not current afterwards, or "".
function update(fresh) {
  const freshFrame = fresh.querySelector(".frame");
  if (!freshFrame) return "The server answers with another page, so you may have to sign in again.";
  let why = "";
  for (const region of regions()) {
    const replacement = fresh.getElementById(region.id);
    if (replacement.outerHTML === sent.get(region.id)) continue;
    if (frame.dataset.live === "watch" && region.id === "content") {
      if (frame.dataset.version !== freshFrame.dataset.version) why = "The transaction has changed since.";
    } else if (whyInUse(region)) {
      why = whyInUse(region);
    } else {
      sent.set(region.id, replacement.outerHTML);
      replace(region, replacement);
    }
  }
  if (why) return why;
  // The notice of an action goes once the work that it asked for is done.
  if (frame.dataset.pending && !freshFrame.dataset.pending) document.querySelector(".notice")?.remove();
  Object.assign(frame.dataset, freshFrame.dataset);
  document.title = fresh.title;
  return "";
}

// After a refused action, location.reload() would send its form again.
function reload() {
  if ("posted" in frame.dataset) location.replace(location.pathname + location.search);
  else location.reload();
}

async function refresh() {
  const request = new AbortController();
  const timers = [
    setTimeout(() => request.abort(), PATIENCE),
    setTimeout(() => ((whyStale = "The server is slow to answer."), showState()), INTERVAL),
  ];
  let response, text;
  try {
    response = await fetch(location.href, { signal: request.signal });
    text = await response.text();
  } catch {
    return "The server is not answering.";
  } finally {
    timers.forEach(clearTimeout);
  }
  const cameBack = frame.dataset.live === "until-back" && response.status < 500;
  if (cameBack || response.status === 401) reload();
  const fresh = new DOMParser().parseFromString(text, "text/html");
  if (response.ok && !cameBack) return update(fresh);
  const title = fresh.querySelector(".frame h1")?.textContent;
  return title ? `${title}.` : `The server answers with the error ${response.status}.`;
}

async function tick() {
  if (toggle.ariaBusy) return;
  clearTimeout(nextTick);
  toggle.ariaBusy = "true";
  if (!paused) whyStale = await refresh().catch(() => "It could not be updated.");
  if (!paused && !whyStale) currentAt = new Date();
  showState();
  nextTick = setTimeout(tick, INTERVAL);
  toggle.ariaBusy = null;
}

if (toggle && frame.dataset.live) {
  toggle.addEventListener("click", () => {
    paused = !paused;
    showState();
    if (!paused) tick();
  });
  // The back button can bring a page back just as it was left.
  addEventListener("pageshow", (event) => event.persisted && tick());
  warning.querySelector("button").addEventListener("click", reload);
  showState();
  nextTick = setTimeout(tick, INTERVAL);
}

document.addEventListener("keydown", (event) => {
  const search = document.querySelector(".search input");
  const isTyping = event.target.matches("input, textarea");
  if (search && event.key === "/" && !event.ctrlKey && !event.metaKey && !isTyping) {
    event.preventDefault();
    search.select();
    search.focus();
  }
});

// The server refuses a second click, but the refusal would hide that the first one worked.
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = "true";
  setTimeout(() => (event.target.ariaBusy = null), INTERVAL); // The request may have been stopped.
});
