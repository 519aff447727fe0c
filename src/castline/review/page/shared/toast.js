// One short message at a time.

import { $, fill, h } from "./dom.js";

const SHOWN_MS = 6000;
const toast = $("#toast");
let timer;

function hide() {
  if (toast.matches(":hover, :focus-within")) timer = setTimeout(hide, SHOWN_MS);
  else toast.hidden = true;
}

/** Each action is [label, function]. */
export function tell(message, ...actions) {
  const button = ([label, act]) => {
    const onclick = () => {
      toast.hidden = true;
      act();
    };
    return h("button.small", { onclick }, label);
  };
  fill(toast, h("span", {}, message), actions.filter(Boolean).map(button));
  toast.className = "";
  toast.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(hide, SHOWN_MS + 30 * message.length);
}

export function complain(error) {
  tell(error.message);
  toast.className = "problem";
}
