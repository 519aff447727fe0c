// Asking how videos are to be analysed.

import { buttons, openDialog } from "./dialog.js";
import { field, h, menu, tick } from "./dom.js";
import { get } from "./server.js";

// Whisper's codes. The browser knows each language's name.
const LANGUAGES =
  `af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu
  ha haw he hi hr ht hu hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my
  ne nl nn no oc pa pl ps pt ro ru sa sd si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur
  uz vi yi yo zh`.split(/\s+/);
const SIZES = [
  ["", "Balanced"],
  ["base", "Fast"],
  ["large-v3-turbo", "Most accurate, and slow"],
];

export const about = get("about");

function languages() {
  const names = new Intl.DisplayNames(["en"], { type: "language" });
  const named = LANGUAGES.map((code) => [code, names.of(code) ?? code]);
  return [["", "Detect it"], ...named.sort((a, b) => a[1].localeCompare(b[1]))];
}

const PURPOSES = {
  first: {
    label: "Transcribe the words",
    note: "Subtitles with the video's name are used if there are any. The first run downloads the models; your files stay on this computer.",
  },
  words: {
    label: "Transcribe the words",
    note: "The first run downloads the model; your files stay on this computer.",
  },
  again: {
    label: "Transcribe anew, in place of any words that it has",
    note: "Your names and corrections stay. People who have joined the cast since are named.",
  },
};

/**
 * The fields of an analysis task, or null. The choices are offered again the next time.
 * @param {keyof typeof PURPOSES} purpose
 */
export async function chooseAnalysis(title, action, purpose = "first") {
  const [mustTranscribe, isAgain] = [purpose === "words", purpose === "again"];
  const { canTranscribe, whisper } = await about;
  const last = JSON.parse(localStorage.getItem("analysis") ?? "{}");
  const language = menu(languages(), { value: last.language ?? "" });
  const size = menu(SIZES, { value: whisper ? "" : (last.whisper ?? "") });
  const speakers = h("input", {
    type: "number",
    min: 1,
    max: 99,
    placeholder: isAgain ? "As before" : "Work it out",
  });
  const transcribe = h("input", { type: "checkbox", disabled: !canTranscribe || mustTranscribe });
  transcribe.checked = canTranscribe && !isAgain && (mustTranscribe || last.transcribe !== false);
  transcribe.onchange = () => {
    language.disabled = size.disabled = !transcribe.checked;
  };
  transcribe.onchange();
  const chosen = await openDialog(title, (close) => [
    tick(PURPOSES[purpose].label, transcribe),
    h(
      "p.faint",
      {},
      canTranscribe
        ? PURPOSES[purpose].note
        : 'Transcription is not installed. Run: pip install "castline[transcribe]"',
    ),
    h(
      "div.fields",
      {},
      field("Language", language),
      !whisper && field("Transcription", size),
      field("People who speak", speakers),
    ),
    buttons(close, action, () => ({
      transcribe: transcribe.checked,
      language: language.value || null,
      whisper: size.value || null,
    })),
  ]);
  if (!chosen) return null;
  if (!isAgain) localStorage.setItem("analysis", JSON.stringify(chosen));
  return {
    kind: "analyse",
    ...chosen,
    speakers: speakers.value >= 1 ? Math.round(speakers.value) : null,
  };
}
