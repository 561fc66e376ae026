// Comforts only: every page works without this file.

const CONTROLS = "a, button, summary";

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
const fetchThisPage = () => fetch(location.href).catch(() => null);

// A [data-live] part is fetched again every so many seconds, while the page can be seen.
async function keepCurrent(live) {
  for (;;) {
    await pause(live.dataset.live);
    if (document.hidden || !getSelection().isCollapsed) continue;
    const reply = await fetchThisPage();
    if (reply?.redirected) return location.reload();
    document.getElementById("stale").hidden = Boolean(reply?.ok);
    if (!reply?.ok) continue;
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

document.querySelectorAll("[data-live]").forEach(keepCurrent);
document.querySelectorAll("[data-retry]").forEach(reloadWhenBack);
document.querySelectorAll("[data-complete]").forEach(offerLabels);
document.querySelectorAll("[data-own-zone]").forEach(chooseOwnZone);
