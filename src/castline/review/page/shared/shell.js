// What both pages do alike: icons, the theme, and the habits of buttons.

import { $ } from "./dom.js";
import { emit } from "./events.js";
import { icon } from "./icons.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const { dataset } = document.documentElement;

function switchTheme() {
  const isDark = dataset.theme ? dataset.theme === "dark" : systemIsDark.matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
  emit("theme");
}

/** A double click counts once, except on a button that is meant to be pressed many times. */
function dropSecondClick(event) {
  const control = event.target.closest("button, [role=option]");
  if (event.detail < 2 || !control || control.matches("[data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}

dataset.theme = localStorage.getItem("theme") ?? "";
for (const button of document.querySelectorAll("[data-icon]")) {
  button.prepend(icon(button.getAttribute("data-icon")));
}
$("#theme").onclick = switchTheme;
systemIsDark.onchange = () => emit("theme");
document.addEventListener("click", dropSecondClick, true);
// A file that is dropped where nothing takes it would replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
