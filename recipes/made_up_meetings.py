"""Made-up meetings for `spoken_names.py`, whose real transcripts are podcasts and earnings calls.

They supply what those lack: rounds of introductions, short turns, and names of people who are
absent or do not answer. The talk between the names is taken from real transcripts.
"""

SELF = """\
I'm {full}.|Hi, I'm {given}.|My name is {full}, and I work on sales.|{full}, marketing.
Hi, {full}, finance.|And I'm {given} in Boston.|Oh, hello, this is {given} in Ohio.
Hello, {given} here.|This is {full} from the design team.|{full} speaking.
Hi everyone, {full}, I'm the project manager.|Yeah, so I'm {full}, I do research.
Good morning, it's {given}.|I'm {full}, and this is the news.
Thank you for calling, this is {given}, how can I help?"""
OTHER = """\
This is {full}, our new engineer.|This is {given}, she runs the lab.
This is my colleague {full}.|This is {given}.|And this is {full}.
I'd like you to meet {given}.|Please welcome {full}.|Our correspondent {full} has more.
{full} joins us now.|With me is {full}, who leads the project.|The chair recognizes {full}.
Our next speaker is {full}.|{full} reports."""
NEXT = """\
Over to you, {given}.|{given}, what do you think?|{given}?|Go ahead, {given}.
Back to you, {given}.|What about you, {given}?|{given}, do you want to go next?
{given}, you're up.|Let's hear from {given}.|Can you take that one, {given}?
I'll hand over to {given}.|Dr. {family}, your view?|{given}, you're on mute.
Is that right, {given}?|Tell us about it, {given}.|How is the budget, {given}?"""
LAST = """\
Thanks, {given}.|Thank you, {given}.|Good point, {given}.|I agree, {given}.
{given}, thank you.|Thanks {given}.|Thank you, Ms. {family}.|Sorry, {given}, I disagree.
{full}, thanks very much.|As {given} said, it works.|That is true, {given}, but it is late.
I like the idea, {given}.|Hi {given}, I have a question."""
ABOUT = """\
I spoke to {given} yesterday.|{full} sent the figures.|I'll ask {given} about it.
{given} is away this week.|That was {given}'s idea.|I had lunch with {full}.
We have to tell {given}.|Thanks to {full} for the slides.|I met {given}, and he liked it.
This is {given}'s plan.|I'm meeting {given} later.|I was talking to {full} last week.
We should invite {given}, {full} and the others.|It's {given} who decides.
Say hello to {given} for me.|My neighbour, {given}, has the same car.|I asked her brother, {given}.
Their lawyer, {full}, wrote to us.|Do you remember my old boss, {given}?
It went to {family}, {given}, and the board.|One customer, {given}, called twice.
She grew up in Savannah, {given}.|It is about my wife, {given}.|{given}, {family}, and Mary."""


def made_up_meeting(people: list[str], talk: list[str], rng):
    """Rows of speaker and text, and the true names. `people` and `talk` are drawn from."""

    def pick(items):
        return items[rng.integers(len(items))]

    def say(forms: str, name: str) -> str:
        form = pick(forms.replace("\n", "|").split("|"))
        return form.format(full=name, given=name.split()[0], family=name.split()[-1])

    present = list({pick(people).split()[0]: None for _ in range(rng.integers(2, 7))})
    present = [f"{given} {pick(people).split()[-1]}" for given in present]
    absent = [pick(people) for _ in range(3)]
    order = [present[0]]
    for _ in range(rng.integers(1, 30) if len(present) > 1 else 0):
        order.append(pick([name for name in present if name != order[-1]]))
    rows, rate, go_round = [], rng.uniform(0.05, 0.5), rng.random() < 0.4
    for at, speaker in enumerate(order):
        others = [name for name in present + absent[:1] if name != speaker]
        parts = [pick(talk) for _ in range(rng.integers(0, 3))]
        if rng.random() < rate:
            parts.insert(rng.integers(len(parts) + 1), say(ABOUT, pick(absent + others[:1])))
        if speaker not in order[:at] and rng.random() < (0.9 if go_round else 0.1):
            parts.insert(0, say(SELF, speaker))
        # Now and then the wrong person answers, or has spoken in between.
        if at and rng.random() < rate:
            parts.insert(0, say(LAST, order[at - 1] if rng.random() < 0.93 else pick(others)))
        if at + 1 < len(order) and rng.random() < rate:
            is_new = order[at + 1] not in order[:at] and rng.random() < 0.5
            meant = order[at + 1] if rng.random() < 0.93 else pick(others)
            parts.append(say(OTHER if is_new else NEXT, meant))
        rows.append((speaker, " ".join(parts) or pick(talk)))
    return rows, {name: name for name in present}
