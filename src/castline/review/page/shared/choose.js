// Choosing from a list by typing.

import { openDialog } from "./dialog.js";
import { clamp, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { tidy } from "./text.js";

/**
 * @typedef {object} Choice
 * @property {string} label
 * @property {string} [hint]
 * @property {string} [code] Another word that picks it, such as a file's ending.
 * @property {string} [group]
 * @property {string} [colour]
 * @property {string} [icon]
 * @property {any} [value]
 */

/**
 * A text field and the list that it narrows. `onMark` hears of each choice that the arrow keys or a
 * click reach, and a click then picks nothing.
 * @param {{choices: Choice[], label: string, takesNew?: boolean, onPick: (choice: Choice) => void,
 *   onMark?: (choice?: Choice) => void}} options
 */
export function chooser({ choices, label, takesNew = false, onPick, onMark }) {
  const list = h("div.choices", { role: "listbox", id: "choices", ariaLabel: label });
  const input = h("input", {
    type: "text",
    role: "combobox",
    placeholder: label,
    ariaLabel: label,
    ariaExpanded: "true",
    "aria-controls": "choices",
    autocomplete: "off",
    autofocus: true,
    oninput: filter,
    onkeydown,
  });
  let rows = [];
  let [shown, at] = [choices, 0];

  function filter() {
    const typed = tidy(input.value);
    const key = typed.toLowerCase();
    const isExact = (choice) =>
      [choice.label, choice.code, choice.code?.slice(1)].some(
        (text) => text?.toLowerCase() === key,
      );
    const fitting = choices.filter((c) => `${c.label} ${c.code ?? ""}`.toLowerCase().includes(key));
    shown = [...fitting.filter(isExact), ...fitting.filter((choice) => !isExact(choice))];
    if (takesNew && typed && !shown.some(isExact)) {
      shown.push({ label: typed, value: typed, hint: "new person", icon: "plus" });
    }
    rows = shown.map(row);
    const heading = (choice, n) =>
      !typed &&
      choice.group !== shown[n - 1]?.group &&
      h("div.group", { ariaHidden: "true" }, choice.group);
    fill(
      list,
      shown.map((choice, n) => [heading(choice, n), rows[n]]),
    );
    mark(0);
  }

  function row(choice, index) {
    const handlers = onMark
      ? { onclick: () => mark(index) }
      : { onclick: () => onPick(choice), onpointermove: () => mark(index) };
    return h(
      "div.choice",
      { role: "option", id: `choice-${index}`, ...handlers },
      choice.colour
        ? h("span.dot", { "--person": choice.colour })
        : choice.icon && icon(choice.icon),
      h("span.grow", {}, choice.label),
      h("span.time", {}, choice.hint ?? choice.code),
    );
  }

  function mark(index) {
    at = clamp(index, 0, shown.length - 1);
    for (const [n, element] of rows.entries()) element.ariaSelected = n === at;
    input.setAttribute("aria-activedescendant", rows[at]?.id ?? "");
    rows[at]?.scrollIntoView({ block: "nearest" });
    onMark?.(shown[at]);
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") mark(at + 1);
    else if (event.key === "ArrowUp") mark(at - 1);
    else if (event.key === "Enter" && shown[at]) onPick(shown[at]);
    else return;
    event.preventDefault();
  }

  filter();
  return [input, list];
}

/** @type {(title: string, choices: Choice[], takesNew?: boolean) => Promise<Choice | null>} */
export function choose(title, choices, takesNew = false) {
  const label = takesNew ? "Find someone, or type a new name" : "Type to find";
  return openDialog(title, (close) => chooser({ choices, label, takesNew, onPick: close }));
}
