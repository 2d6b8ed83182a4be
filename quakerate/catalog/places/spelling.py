"""Names as people type them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

# Letters that Unicode does not take apart into a plain letter and a mark.
_PLAIN = {"ø": "o", "ł": "l", "ı": "i", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "þ": "th", "&": " and "}
LISTED = 6


def folded(name: str) -> str:
    """Without case, accents or punctuation, so that "St. John's" and "saint-johns" are the same."""
    return all_folded([name.replace("\n", " ")])[0]


def all_folded(names: list[str]) -> list[str]:
    # As one text, which is several times quicker for the whole gazetteer.
    text = unicodedata.normalize("NFKD", "\n".join(names).casefold())
    for letter, plain in _PLAIN.items():
        text = text.replace(letter, plain)
    text = re.sub("[\u0300-\u036f'‘’ʻʼ]", "", text)
    text = re.sub(r"[^\w\n]+", " ", " " + text.replace("_", " ").replace("\n", " \n ") + " ")
    return text.replace(" st ", " saint ").replace(" \n", "\n").replace("\n ", "\n").strip(" ").split("\n")


def readings(typed: str) -> Iterator[tuple[str, str]]:
    """Each way to part it into a name and where that is, the longest name first."""
    words = folded(typed).split()[:20]
    for cut in range(len(words), 0, -1):
        yield " ".join(words[:cut]), " ".join(words[cut:])


def resembling(typed: str, known: Iterable[str]) -> list[str]:
    """The folded names that it may stand for, the likeliest first. Equals keep their order."""
    whole, name = folded(typed), folded(typed.partition(",")[0])
    names = list(dict.fromkeys(known))
    longer = [each for each in names if name and f"{each} ".startswith(f"{name} ")]
    alike = [each for each in names if abs(len(each) - len(name)) <= 2]
    close = get_close_matches(name, alike, n=LISTED, cutoff=0.76)
    shorter = [each for each in names if whole.startswith(f"{each} ")] if not longer + close else []
    return list(dict.fromkeys(longer + close + shorter))


def choices(options: list[str], more: int = 0) -> str:
    """One to a line, to be copied."""
    return "".join(f"\n  {each}" for each in options) + (f"\n  and {more:,} more" if more > 0 else "")
