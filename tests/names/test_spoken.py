"""Names in the words, through `castline names` on transcripts."""

import json

import pytest
from typer.testing import CliRunner

import castline
from castline.cli import app

TALK = [
    ("SPEAKER_00", "Welcome. I'm Grace Hopper, and with me is Ada Lovelace, our chief engineer."),
    ("SPEAKER_00", "Ada, how does the engine work?"),
    ("SPEAKER_01", "Thanks, Grace. Charles Babbage built it, and I wrote the program."),
]
NAMED = {"SPEAKER_00": "Grace Hopper", "SPEAKER_01": "Ada Lovelace"}


@pytest.fixture
def heard(tmp_path):
    def applied(conversation):
        (path := tmp_path / "talk.txt").write_text(conversation.replace("|", "\n"), "utf-8")
        return {name.person: name.name for name in castline.find_names(path) if name.applied}

    return applied


@pytest.mark.parametrize(
    ("conversation", "names"),
    [
        ("A: Hello everyone, I'm Grace.|B: Nice to meet you.", {"A": "Grace"}),
        ("A: That is all. Over to you, Ada.|B: The engine is ready.", {"B": "Ada"}),
        ("A: The engine is ready.|B: Thanks, Ada. Next item.", {"A": "Ada"}),
        ("A: What do you think, Ada?|B: I think it works.", {"B": "Ada"}),
        ("A: Does the engine work, Ada?|B: It does.|A: Good.", {"B": "Ada"}),
        ("A: I am Kat Marquez, and I run the lab.|B: Hello.", {"A": "Kat Marquez"}),
        ("A: Your name?|B: Jennifer Walsh.|A: Ms. Walsh, sit.|B: Yes.", {"B": "Jennifer Walsh"}),
        ("A: We read Adam Smith.|B: Yes.|A: Adam, what do you think?|B: No.", {"B": "Adam"}),
        ("A: Ada Lovelace wrote it. Ada, welcome.|B: Thank you.", {"B": "Ada Lovelace"}),
        ("A: I am Will.|B: And I am Mark Young.", {"A": "Will", "B": "Mark Young"}),
        ("A: hi everyone my name is grace hopper and i run the lab", {"A": "Grace Hopper"}),
        ("A: I'M PRIYA RAMAN. WELCOME TO THE SHOW.", {"A": "Priya Raman"}),
    ],
)
def test_a_name_goes_to_whom_it_points_at(heard, conversation, names):
    assert heard(conversation) == names


@pytest.mark.parametrize(
    "conversation",
    [
        "A: Ada Lovelace wrote it. Ada was brilliant.|B: Yes, I read about Ada Lovelace.",
        "A: I spoke to Tom yesterday, and he said no.|B: Tom is always like that.",
        'A: She said, "Hi, I\'m Grace", and left.|B: How strange.',
        "A: I'm Grace's brother.|B: Hello.",
        "A: My neighbour, Tom, has the same car.|B: It is a good car.",
        "A: She grew up in Savannah, Georgia.|B: That is a long way from here.",
        "A: Who sang it?|B: Peter, Paul, and Mary.|A: Of course.",
        "A: How can I help?|B: I am calling about my wife, Elena.|A: I see.",
        "A: Will you come?|B: Mark my words, I will.",
        "A: Hola, me llamo Carlos y estoy con Maria.|B: Gracias, Carlos. Bueno, empezamos.",
        "A: I'm Canadian.|B: This is Kubernetes.",
    ],
)
def test_someone_who_is_only_talked_about_names_nobody(heard, conversation):
    assert heard(conversation) == {}


def test_two_speakers_never_get_one_name(heard):
    names = heard("A: Hi, I'm Ada Lovelace.|B: Hello.|C: Hi, I'm Ada Lovelace.")
    assert len(names) == len(set(names.values())) == 1


def srt(label):
    times = "00:00:{0}0,000 --> 00:00:{0}9,000"
    return "".join(
        f"{n + 1}\n{times.format(n)}\n{label.format(who)}{text}\n\n"
        for n, (who, text) in enumerate(TALK)
    )


SEGMENTS = [{"start": n, "end": n + 1, "speaker": s, "text": t} for n, (s, t) in enumerate(TALK)]
FILES = {
    "whisperx.json": json.dumps({"segments": SEGMENTS}),
    "whisperx.srt": srt("[{}]: "),
    "plain.srt": srt("{}: "),
    "voices.vtt": "WEBVTT\n\n" + srt("<v {}>").replace(",000", ".000"),
    "table.csv": "start,end,speaker,text\n"
    + "".join(f'{n},{n + 1},{who},"{text}"\n' for n, (who, text) in enumerate(TALK)),
    "untimed.txt": "".join(f"{who}: {text}\n\n" for who, text in TALK),
    "headings.txt": "".join(f"{who}:\n{text}\n\n" for who, text in TALK),
    "untimed.csv": "Speaker,Text\n" + "".join(f'{who},"{text}"\n' for who, text in TALK),
    "untimed.json": json.dumps([{"speaker": who, "text": text} for who, text in TALK]),
}


@pytest.mark.parametrize("file", FILES)
def test_the_command_reads_any_labelled_transcript(tmp_path, file):
    (tmp_path / file).write_text(FILES[file], "utf-8")
    found = json.loads(CliRunner().invoke(app, ["names", str(tmp_path / file), "--json"]).stdout)
    assert {name["person"]: name["name"] for name in found if name["applied"]} == NAMED
    ada = next(name for name in found if name["name"] == "Ada Lovelace")
    assert ada["role"] == "chief engineer"
    assert "Ada, how does the engine work?" in [each["text"] for each in ada["evidence"]]


def test_a_transcript_with_no_labels_is_refused(tmp_path):
    (tmp_path / "bare.srt").write_text(srt(""), "utf-8")
    with pytest.raises(castline.InputError, match="does not say who speaks"):
        castline.find_names(tmp_path / "bare.srt")
