// The one modal dialog.

import { $, fill, h } from "./dom.js";
import { tool } from "./icons.js";

const dialog = $("#dialog");
let closeOpenOne = (_value) => {};

export const dialogIsOpen = () => dialog.open;

/**
 * `build(close)` gives the contents. Resolves to what `close` is given, or to null if dismissed.
 * @returns {Promise<any>}
 */
export function openDialog(title, build, size = "") {
  closeOpenOne(null);
  return new Promise((resolve) => {
    const close = (value) => {
      resolve(value);
      if (closeOpenOne !== close) return;
      closeOpenOne = () => {};
      dialog.close();
      fill(dialog);
    };
    closeOpenOne = close;
    const heading = h("h2", { id: "dialog-title" }, title);
    const closer = tool("close", "Close", () => close(null));
    dialog.className = size;
    fill(dialog, h("div", {}, heading, build(close), closer)).showModal();
  });
}

export function buttons(close, label, value, kind = "primary") {
  const cancel = h("button", { onclick: () => close(null) }, "Cancel");
  const agree = h(`button.${kind}`, { onclick: () => close(value()) }, label);
  agree.autofocus = kind === "primary";
  return h("div.row.buttons", {}, cancel, agree);
}

dialog.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
  const agree = dialog.querySelector(".buttons .primary");
  if (!agree) return;
  event.preventDefault();
  agree.click();
});
dialog.addEventListener("cancel", () => closeOpenOne(null));
dialog.addEventListener("close", () => dialog.open || closeOpenOne(null));
dialog.addEventListener("mousedown", (event) => {
  if (event.target === dialog && event.detail < 2) closeOpenOne(null);
});
