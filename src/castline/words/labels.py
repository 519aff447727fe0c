"""Whether a label before a line, such as `ADA:` or `[Ada]`, is a person's name."""

import re

from castline.tables.labels import plain

MAX_NAME_WORDS = 4
NUMBERED = re.compile(r"speaker[ _]?\d+", re.IGNORECASE)

# Roles stand for different people in different scenes.
_ROLES = (
    "speaker spk temp voice voices unknown unidentified unattributed man woman boy girl male "
    "female child kid all both everyone crowd men women kids children together audience others "
    "group chorus default sign text title caption subtitle subtitles ntp"
)
# Where a voice comes from, and how it speaks.
_SOURCES = (
    "phone telephone cellphone speakerphone voicemail radio tv television video tape recording "
    "intercom pa p.a. loudspeaker speakers computer screen camera film megaphone earpiece comms "
    "voice-over voiceover vo v.o. o.s. o.c. off-screen offscreen off-camera archive"
)
_MANNERS = (
    "whispering whispers shouting shouts singing sings laughing laughs crying sobbing screaming "
    "yelling reading reads thinking echoing muffled distorted quietly softly aloud translated "
    "translation continued cont'd music applause laughter"
)
# Words that open a sentence or a heading before a colon.
_PROSE = (
    "look listen see remember note warning caution attention notice reminder important question "
    "answer q a example tip hint source chapter part step p.s. ps rule fact problem solution "
    "result reason point lesson moral conclusion summary update breaking news subject topic quote "
    "translation definition correction disclaimer spoiler bonus option plan goal idea motto "
    "first second third one two three next last finally lastly also again now then so well okay "
    "ok yes no wait stop hey oh but and or plus anyway actually basically honestly seriously "
    "meanwhile today tonight tomorrow yesterday previously later imagine think consider guess "
    "picture suppose say ask here this that it i we you he she they please sorry like simple "
    "date time location place name age status diagnosis verdict cause thing "
    "mira escucha oye nota pregunta respuesta regarde \u00e9coute remarque r\u00e9ponse "
    "schau achtung hinweis frage antwort also guarda senti olha"
)
_PREPOSITIONS = "on over in via through from into to off"
# No name opens with one of these, when more words follow.
_OPENERS = f"{_PREPOSITIONS} the my our your his her their for by at with as if what here's that's"


def _any_of(*lists: str) -> str:
    return "(?:{})".format("|".join(map(re.escape, " ".join(lists).split())))


_NO_ONE = re.compile(
    rf"\W*+\d{{0,4}}\W*|(?:(?:young|old|older|little|another|other|second|male|female) )?"
    rf"{_any_of(_ROLES)}(?:[ #-]*\d+| [a-z]| {_any_of(_PREPOSITIONS)} .*|(?:'s)? voice| speaker)?"
)
_ORDINARY = re.compile(
    rf"{_any_of(_SOURCES, _MANNERS, _PROSE)}(?:[ #-]*\d+| {_any_of(_SOURCES, _PROSE, _ROLES)})*"
    rf"|{_any_of(_OPENERS)} .*"
)
_HEARD_THROUGH = re.compile(
    rf" (?:{_any_of(_PREPOSITIONS)} (?:the )?)?{_any_of(_SOURCES)}$", re.IGNORECASE
)
# What English subtitles put in brackets to describe a sound or a manner.
_SOUND = re.compile(
    r"\b(\w{3,}ing|\w{4,}ly|laugh\w*|sighs?|gasps?|groans?|grunts?|chuckles?|coughs?|scoffs?|sobs?"
    r"|screams?|shouts?|whispers?|sniffs?|sniffles?|clears|exhales?|inhales?|giggles?|yells?|sings?"
    r"|cries|moans?|snorts?|stammers?|mutters?|cheers?|music|applause|silence|inaudible|noise"
    r"|indistinct|crosstalk|beeps?|rings?|opens|closes|knocks?|pause|in \w+|english"
    r"|thunder|gunshots?|gunfire|explosion|footsteps|sirens?|static|doorbell|door|phone|wind)\b",
    re.IGNORECASE,
)


def is_no_one(label: str) -> bool:
    """Whether it is a role such as `MAN 2`, or another tool's number."""
    return bool(_NO_ONE.fullmatch(plain(label)))


def is_ordinary(label: str) -> bool:
    """Whether it is prose such as `Look`, or says how a voice is heard, such as `ON PHONE`."""
    return bool(_ORDINARY.fullmatch(plain(label)))


def without_source(label: str) -> str:
    """`ADA ON PHONE` is Ada."""
    return label if is_ordinary(label) else _HEARD_THROUGH.sub("", label)


def could_be_name(label: str) -> bool:
    words = label.split()
    if len(words) > MAX_NAME_WORDS or is_no_one(label) or is_ordinary(label):
        return False
    return not (words[0][0].islower() or words[-1][0].islower())


def describes_sound(label: str) -> bool:
    """Whether words in brackets are a sound or a manner."""
    return label.isupper() or bool(_SOUND.search(label))
