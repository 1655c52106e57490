"""Text answers as numbers, by their meaning: never by the alphabet or by first appearance."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import chain

from mdscale.io.cells import is_number, key

_NO_ANSWER = re.compile(
    r"(-?\d+ ?[-–=.:)]? ?)?((i )?(don'?t|do not) know.*|dk(/.*)?|n/a|not applicable|not asked"
    r"|does(n't| not) apply|no (answer|opinion)|(i )?prefer not to (say|answer)|refused|unsure"
    r"|(can't|cannot) say|not sure|weiss nicht.*|keine angabe|k\. ?a|(je )?ne sai[st] pas.*|nsp"
    r"|no sabe.*|ns/nc|non s[ao]|não sabe.*|weet niet.*)( \(-?\d+\))?"
)
_NUMBERED = re.compile(r"(-?[0-9]{1,2}) ?[-–=.:(] ?[^\W\d].*|[^\W\d][^(]* \((-?[0-9]{1,2})\)")
_POLES = (
    ("disagree", "agree"),
    ("dissatisfied|unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("unhappy", "happy"),
    ("dislike", "like"),
    ("oppose", "support|favou?r"),
    ("inaccurate", "accurate"),
    ("difficult", "easy"),
    ("negative", "positive"),
    ("nicht zu", "zu"),
    ("unzufrieden", "zufrieden"),
    ("unwichtig", "wichtig"),
    ("pas d'accord", "d'accord"),
    ("insatisfaite?|pas satisfaite?", "satisfaite?"),
    ("en desacuerdo", "de acuerdo"),
    ("insatisfech[oa]", "satisfech[oa]"),
)
_STRENGTHS = (
    "slightly|a little|mildly",
    "somewhat|fairly|rather|tend to|eher|plutôt|algo",
    "moderately|quite|mostly|a moderate amount|ziemlich|assez|bastante",
    "",
    "very|sehr|très|muy",
    "strongly|extremely|completely|totally|very strongly|a lot|a great deal"
    "|überhaupt|gar|voll|voll und ganz|völlig|tout à fait|totalement|totalmente",
)
_MIDDLE = re.compile(
    r"neither .* n?or .*|neutr(al|e)|undecided|teils(\W+teils)?|weder\b.*noch.*|ni .* ni .*"
)
# Each scale from lowest to highest; the shortest that holds all the answers is taken.
_LADDERS = (
    ("never", "rarely|seldom", "sometimes|occasionally", "often|frequently", "always|very often"),
    ("never", "rarely|seldom", "sometimes|occasionally", "often", "very often", "always"),
    ("never", "sometimes", "about half the time", "most of the time", "always"),
    ("poor", "fair", "good", "very good", "excellent"),
    ("very poor|terrible", "poor", "fair|average", "good", "very good|excellent"),
    ("very poor|terrible", "poor", "fair|average", "good", "very good", "excellent"),
    ("very low", "low", "medium|moderate|average", "high", "very high"),
    (
        "(extremely|very) bad",
        "(somewhat )?bad",
        "neither good nor bad",
        "(somewhat )?good",
        "(extremely|very) good",
    ),
    ("none at all", "a little", "a moderate amount", "a lot", "a great deal"),
    (
        r"definitely (not|w(ill|ould) not \w+)",
        r"probably (not|w(ill|ould) not \w+)",
        r"might or might not( \w+)?",
        r"probably (yes|w(ill|ould) (?!not)\w+)",
        r"definitely (yes|w(ill|ould) (?!not)\w+)",
    ),
    (
        "does not describe me",
        *(f"describes me {how} well" for how in ("slightly", "moderately", "very", "extremely")),
    ),
    (
        r"not at all( \w+)?|not \w+ at all",
        r"(slightly|not very|not so)( \w+)?",
        r"(moderately|somewhat|fairly)( \w+)?",
        r"very( \w+)?",
        r"extremely( \w+)?",
    ),
    (r"not at all \w+", r"not very \w+", "neutral", r"somewhat \w+", r"very \w+"),
    ("not important", "slightly important", "moderately important", "important", "very important"),
)
_TICKS = (
    "no|false|unchecked|not selected|not mentioned|nein|non",
    "yes|true|checked|selected|mentioned|x|✓|✔|ja|oui|sí",
)


def is_no_answer(text: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(key(text)))


@lru_cache(4096)
def is_known(text: str) -> bool:
    """Whether a text is an answer of any scale that is recognised."""
    if any(map(str.isdigit, text)):
        return is_no_answer(text) or bool(_NUMBERED.fullmatch(key(text)) and not is_number(text))
    return is_no_answer(text) or recognise([text]) is not None


def family(answers: Collection[str]) -> str:
    """A name that the columns of one kind of scale share, so that they are coded together."""
    for pole in _POLES:
        if any(_side(key(answer), pole) for answer in answers):
            return pole[1]
    return "ticks" if tick_codes(answers) else ""


def recognise(answers: Collection[str]) -> dict[str, float] | None:
    """The number of each answer, if all belong to one known scale."""
    numbered = {answer: _NUMBERED.fullmatch(key(answer)) for answer in answers}
    if all(numbered.values()):
        return {answer: float(m[1] or m[2]) for answer, m in numbered.items() if m}
    codings = chain(
        [tick_codes(answers)],
        (_bipolar(answers, pole) for pole in _POLES),
        (_one_to_a_rung(_climb(answers, ladder, 1)) for ladder in _LADDERS),
    )
    return next(filter(None, codings), None)


def tick_codes(answers: Collection[str]) -> dict[str, float] | None:
    return _climb(answers, _TICKS, 0)


def _climb(answers: Collection[str], ladder: tuple[str, ...], base: int) -> dict[str, float] | None:
    codes = {
        answer: float(code)
        for answer in answers
        for code, rung in enumerate(ladder, base)
        if re.fullmatch(rung, key(answer))
    }
    return codes if len(codes) == len(answers) else None


def _one_to_a_rung(codes: dict[str, float] | None) -> dict[str, float] | None:
    """Two answers on one rung, such as "Often" and "Frequently", are of another scale."""
    return codes if codes and len(set(codes.values())) == len(set(map(key, codes))) else None


def _bipolar(answers: Collection[str], pole: tuple[str, str]) -> dict[str, float] | None:
    """A scale that is symmetric about its middle, with as many steps as the answers show."""
    sides = {answer: _side(key(answer), pole) for answer in answers}
    signed = {answer: side for answer, side in sides.items() if side is not None}
    if len(signed) < len(sides):
        return None
    steps = sorted(set(signed.values()))
    n_below, n_above = (sum(sign * step > 0 for step in steps) for sign in (-1, 1))
    # The two sides may be worded differently. If one has fewer steps, some went unused.
    if not n_below == n_above > 1:
        steps = sorted({sign * step for step in steps for sign in (-1, 1)})
    return {answer: steps.index(side) + 1.0 for answer, side in signed.items()}


def _side(answer: str, pole: tuple[str, str]) -> int | None:
    """An answer's strength, negative towards the first pole, and 0 in the middle."""
    if _MIDDLE.fullmatch(answer):
        return 0
    answer = re.sub("^(ich )?(stimme|trifft) ", "", answer).replace("pas du tout", "totalement pas")
    for sign, word in zip((-1, 1), pole, strict=True):
        match = re.fullmatch(rf"(?:(.*) )?(?:{word})(?: (.*))?", answer)
        adverb = match and " ".join(filter(None, match.groups()))
        for strength, adverbs in enumerate(_STRENGTHS, 1):
            if adverb in adverbs.split("|"):
                return sign * strength
    return None
