// Making elements. Text only ever goes in as text, never as markup.

/** @type {(selector: string) => any} */
export const $ = (selector) => document.querySelector(selector);

/**
 * h("button.quiet", {onclick}, "Text"). Keys that begin with -- are CSS properties, and other keys
 * with a hyphen are attributes.
 * @param {string} spec
 * @param {Record<string, any>} props
 * @returns {any}
 */
export function h(spec, props = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  fill(element, ...children);
  for (const [key, value] of Object.entries(props)) {
    if (key.startsWith("--")) element.style.setProperty(key, value);
    else if (key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
  return element;
}

/**
 * A function that shows a list of items in a parent. An item keeps its element for as long as its
 * key stays, so that a redraw takes neither the focus nor a half-made click.
 * @param {Element} parent
 * @param {(item: any) => unknown} keyOf
 * @param {(item: any) => {element: Element, update: (item: any) => void}} make
 */
export function keyedList(parent, keyOf, make) {
  let rows = new Map();
  return (items) => {
    const kept = new Map(items.map((item) => [keyOf(item), rows.get(keyOf(item)) ?? make(item)]));
    for (const [key, row] of rows) if (!kept.has(key)) row.element.remove();
    rows = kept;
    let next = parent.firstElementChild;
    for (const item of items) {
      const { element, update } = rows.get(keyOf(item));
      update(item);
      if (element === next) next = element.nextElementSibling;
      else parent.insertBefore(element, next);
    }
  };
}

/** Setting even the same text again would make the browser lay it out anew. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Fills an element anew only when `key`, which stands for its contents, has changed. */
export function refill(element, key, build) {
  const text = JSON.stringify(key);
  if (element.shownKey === text) return;
  element.shownKey = text;
  const focused = [...element.querySelectorAll("button, a")].indexOf(document.activeElement);
  fill(element, build());
  const controls = element.querySelectorAll("button, a");
  controls[Math.min(focused, controls.length - 1)]?.focus();
}

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export const tick = (label, box) => h("label.tick", {}, box, h("span", {}, label));

/** `options` are pairs of a value and its label. */
export function menu(options, props = {}) {
  return h(
    "select",
    props,
    options.map(([value, label]) => h("option", { value }, label)),
  );
}

export function pickFiles(accept, multiple, take) {
  const input = $("#file");
  Object.assign(input, { accept, multiple, value: "", onchange: () => take([...input.files]) });
  input.click();
}

export const download = (href, name = "") => h("a", { href, download: name }).click();

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
