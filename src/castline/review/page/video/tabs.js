// Which of the three side panels is shown.

import { $ } from "../shared/dom.js";
import { emit } from "../shared/events.js";

const TABS = ["transcript", "queue", "changes"];

export const isShown = (name) => !$(`#${name}`).hidden;

export function showTab(name) {
  for (const tab of TABS) {
    $(`#${tab}`).hidden = tab !== name;
    $(`#tab-${tab}`).ariaSelected = tab === name;
  }
  emit("tab");
}

export const nextTab = () => showTab(TABS[(TABS.findIndex(isShown) + 1) % TABS.length]);

export function showCount(name, number) {
  $(`#tab-${name} .count`).textContent = number || "";
}

for (const tab of TABS) $(`#tab-${tab}`).onclick = () => showTab(tab);
