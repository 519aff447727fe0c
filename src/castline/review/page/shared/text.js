// Times and counts as people read them.

export function clock(seconds, digits = 0) {
  const units = Math.floor(Math.max(seconds, 0) * 10 ** digits + 1e-6);
  const whole = Math.floor(units / 10 ** digits);
  const two = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const fraction = digits ? `.${String(units % 10 ** digits).padStart(digits, "0")}` : "";
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}${fraction}`;
}

export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

/** A length of time, rounded as the report rounds it: a half goes to the even second. */
export function length(seconds) {
  const nearest = Math.round(seconds);
  return clock(nearest - seconds === 0.5 ? nearest - (nearest % 2) : nearest);
}

/** The seconds of "83.5" or "1:23.5"; NaN for anything else. */
export function secondsOf(text) {
  if (!/^(\d+:){0,2}\d+([.,]\d+)?$/.test(text.trim())) return Number.NaN;
  return text
    .replace(",", ".")
    .split(":")
    .reduce((sum, part) => 60 * sum + Number(part), 0);
}

export const tidy = (name) => name.normalize("NFC").trim().replace(/\s+/g, " ");
