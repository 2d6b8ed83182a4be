"""Names as people type them."""

import re
import unicodedata

# Letters that Unicode does not take apart into a plain letter and a mark.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "ı": "i", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "þ": "th"})


def folded(name: str) -> str:
    """Without case, accents or punctuation, so that "St. John's" and "saint-johns" are the same."""
    name = name.casefold()
    if not name.isascii():
        name = re.sub("[\u0300-\u036f‘’ʻʼ]", "", unicodedata.normalize("NFKD", name)).translate(_PLAIN)
    if name.isalnum():
        return name
    words = re.findall(r"[^\W_]+", name.replace("'", "").replace("&", " and "))
    return " ".join("saint" if word == "st" else word for word in words)
