// Comforts only: every page works without this file.

const CONTROLS = "a, button, summary";

let hasTyped = false;

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
const fetchThisPage = () => fetch(location.href).catch(() => null);

// A [data-live] part is fetched again every so many seconds, while the page can be seen.
async function keepCurrent(live) {
  for (;;) {
    await pause(live.dataset.live);
    if (document.hidden || !getSelection().isCollapsed) continue;
    const reply = await fetchThisPage();
    // It leads to the login, or away from an index that is gone.
    if (reply?.redirected && !hasTyped) return location.reload();
    const isFresh = Boolean(reply?.ok && !reply.redirected);
    document.getElementById("stale").hidden = isFresh;
    if (!isFresh) continue;
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = page.querySelector("[data-live]");
    if (fresh.isEqualNode(live) || live.matches(":active")) continue;
    replaceKeepingFocus(live, fresh);
    live = fresh;
  }
}

function replaceKeepingFocus(old, fresh) {
  const name = (control) => control.textContent + (control.href ?? control.form?.action);
  const focused = old.contains(document.activeElement) && name(document.activeElement);
  old.replaceWith(fresh);
  const same = [...fresh.querySelectorAll(CONTROLS)].find((each) => name(each) === focused);
  same?.focus({ preventScroll: true });
}

async function reloadWhenBack() {
  do await pause(2);
  while ([undefined, 503].includes((await fetchThisPage())?.status));
  location.reload();
}

function offerLabels(input) {
  input.addEventListener("input", async () => {
    const prefix = input.value;
    await pause(0.15);
    if (prefix !== input.value || !prefix.trim()) return;
    const address = new URL(input.dataset.complete, location);
    address.searchParams.set("prefix", prefix);
    const reply = await fetch(address);
    if (!reply.ok || prefix !== input.value) return;
    const { values } = await reply.json();
    // A browser offers only options that hold what was typed, which "SVM" would not find.
    const text = ({ label, count }) => `${count} documents, for "${prefix}"`;
    input.list.replaceChildren(...values.map((value) => new Option(text(value), value.label)));
  });
}

function chooseOwnZone(input) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...input.list.options].some((option) => option.value === zone)) input.value = zone;
}

// A browser restores no box that has autocomplete off, and some restore none of an uncached page.
const boxes = () => document.querySelectorAll("textarea, select, input:not([type=hidden], [type=password], [type=file])");
const isTick = (box) => ["checkbox", "radio"].includes(box.type);

function rememberTyped() {
  const typed = [...boxes()].map((box) => [box.name, box.value, box.checked]);
  history.replaceState(typed, "");
}

function restoreTyped() {
  const [{ type }] = performance.getEntriesByType("navigation");
  if (type !== "back_forward") return;
  for (const box of boxes()) {
    const isSame = ([name, value]) => name === box.name && (!isTick(box) || value === box.value);
    const [, value, checked] = history.state?.find(isSame) ?? [];
    if (value !== undefined) Object.assign(box, isTick(box) ? { checked } : { value });
  }
}

function leadBack(link) {
  if (history.length < 2 || !document.referrer.startsWith(location.origin)) return;
  link.hidden = false;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.back();
  });
}

function untickOnTyping(tick) {
  tick.form.addEventListener("input", ({ target }) => {
    if (["text", "textarea", "file"].includes(target.type)) tick.checked = false;
  });
}

// The second click of two may even land on the next page, where another row has taken the place.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});
addEventListener("input", () => (hasTyped = true));
addEventListener("submit", ({ submitter }) => {
  rememberTyped();
  if (submitter?.dataset.busy) submitter.textContent = submitter.dataset.busy;
});
addEventListener("pageshow", restoreTyped);
document.querySelectorAll("[data-back]").forEach(leadBack);
document.querySelectorAll("[data-until-typed]").forEach(untickOnTyping);
document.querySelectorAll("[data-live]").forEach(keepCurrent);
document.querySelectorAll("[data-retry]").forEach(reloadWhenBack);
document.querySelectorAll("[data-complete]").forEach(offerLabels);
document.querySelectorAll("[data-own-zone]").forEach(chooseOwnZone);
