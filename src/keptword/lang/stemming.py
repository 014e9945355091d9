"""Brings the forms of a word to one stem."""

import functools

from keptword.lang.folders import DEFAULT_LANGUAGE, read_part

_LONGEST_WORD = 40


@functools.lru_cache(maxsize=8192)
def stem(word: str, language: str = DEFAULT_LANGUAGE) -> str:
    """The same for "buy", "Buying" and "bought". A language with no stemmer only loses its capitals."""
    word = word.casefold()
    algorithm = read_part(language, "language").get("stemmer")
    if algorithm is None or len(word) > _LONGEST_WORD:
        return word
    import snowballstemmer  # it loads every algorithm, which few commands need

    # A stemmer holds the word that it works on, so threads cannot share one.
    return str(snowballstemmer.stemmer(algorithm).stemWord(_plain_forms(language).get(word, word)))


@functools.cache
def _plain_forms(language: str) -> dict[str, str]:
    irregular = read_part(language, "language").get("irregular", {})
    return {form: plain for plain, forms in irregular.items() for form in forms.split()}
