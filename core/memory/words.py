"""The words that a text is about, in any script. No text is cached, so none outlives /erase."""

import re
import unicodedata

from Stemmer import Stemmer

from core.text import data_file

_LISTS = data_file("core.memory", "words.toml")
_STOP = frozenset(_LISTS["stop"].split())
_IRREGULAR = {
    form: forms[0]
    for forms in map(str.split, _LISTS["irregular"].splitlines())
    for form in forms[1:]
}
_PARTICLE = re.compile("|".join(sorted(_LISTS["particles"].split(), key=len, reverse=True)))

# By the start of a letter's Unicode name. Latin script is stemmed as English.
_ENGLISH = Stemmer("english", 0)
_STEMMERS = {
    "CYRILLIC": Stemmer("russian", 0),
    "GREEK": Stemmer("greek", 0),
    "ARABIC": Stemmer("arabic", 0),
    "DEVANAGARI": Stemmer("hindi", 0),
}

_HAN = "\u3005\u3400-\u9fff"
_HANGUL = "\uac00-\ud7a3"
_HIRAGANA = "\u3041-\u3096"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # named, since \w leaves out their vowel signs
_UNSPACED = re.compile(
    f"([{_HAN}]+|[{_HANGUL}]+|[{_HIRAGANA}]+|[{_KATAKANA}]+|[{_SOUTHEAST_ASIAN}]+)"
)
_WORD = re.compile(rf"[\w{_INDIC}]+(?:'\w+)?")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+|[\u0591-\u05bd\u064b-\u0652]")
_CLITIC = re.compile(r"^(?:[cdjlmnst]|qu)'|'(?:s|m|d|re|ve|ll)$")


def fold(text: str) -> str:
    """`text` without differences of case, width, Latin accents and apostrophes."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).replace("ё", "е").replace("’", "'")


def terms(text: str) -> list[str]:
    """The stems of its content words, in order, with repeats."""
    folded = fold(text)
    if folded.isascii():
        return _stems(folded)
    pieces = _UNSPACED.split(_PARTICLE.sub(" ", folded))
    return [
        term
        for number, piece in enumerate(pieces)
        for term in (_grams(piece) if number % 2 else _stems(piece))
    ]


def _stems(folded: str) -> list[str]:
    words = (_CLITIC.sub("", word) if "'" in word else word for word in _WORD.findall(folded))
    return [_stem(word) for word in words if word not in _STOP and (word[1:] or word.isdigit())]


def _stem(word: str) -> str:
    stemmer = _ENGLISH
    if not word.isascii():
        stemmer = _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0], _ENGLISH)
    return str(stemmer.stemWord(_IRREGULAR.get(word, word)))


def _grams(run: str) -> list[str]:
    """Where words have no spaces between them, neighbouring characters stand in for words."""
    pairs = [run[at : at + 2] for at in range(len(run) - 1)]
    if re.match(f"[{_HAN}]", run):  # one character is often a whole word
        return [*run, *pairs]
    if re.match(f"[{_HANGUL}]", run):  # so is the first syllable, before its particle
        return [run[0], *pairs]
    return pairs
