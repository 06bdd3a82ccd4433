"""Restore the case of lower-cased output, with a language model of cased text."""

from collections.abc import Mapping, Sequence

from nerclust.translation.language_model import END, MARKERS, START, UNKNOWN, LanguageModel, score

ORDER = 3

_SENTENCE_ENDS = ".", "!", "?"


class Recaser:
    def __init__(self, model: LanguageModel) -> None:
        self._ngrams = model.ngrams
        self._spellings: dict[str, list[tuple[str, int]]] = {}
        for number, word in enumerate(model.words[len(MARKERS) :], len(MARKERS)):
            self._spellings.setdefault(word.lower(), []).append((word, number))

    def recase(self, words: Sequence[str], fixed: Mapping[int, str]) -> list[str]:
        """Find the likeliest casing by Viterbi search. `fixed` maps positions to forced forms."""
        paths: dict[int, tuple[float, list[str]]] = {self._ngrams.state[START + 1]: (0.0, [])}
        cased: list[str] = []
        for at, word in enumerate(words):
            choices = self._spellings.get(word, [(word, UNKNOWN)])
            if at in fixed:
                choices = [(fixed[at], dict(choices).get(fixed[at], UNKNOWN))]
            paths = self._extended(paths, choices)
            if len(paths) == 1:  # Only one state survives, so its prefix is final.
                ((state, (_, path)),) = paths.items()
                cased, paths = cased + path, {state: (0.0, [])}
        _, path = max(self._extended(paths, [("", END)]).values())
        return _with_capitals(cased + path[:-1])

    def _extended(
        self, paths: Mapping[int, tuple[float, list[str]]], choices: Sequence[tuple[str, int]]
    ) -> dict[int, tuple[float, list[str]]]:
        longer: dict[int, tuple[float, list[str]]] = {}
        for state, (total, path) in paths.items():
            for word, number in choices:
                probability, after = score(self._ngrams, int(state), number)
                if after not in longer or total + probability > longer[after][0]:
                    longer[after] = total + probability, [*path, word]
        return longer


def _with_capitals(words: list[str]) -> list[str]:
    """Capitalise each sentence's first word, even if the model has not seen that form."""
    starting = True
    for at, word in enumerate(words):
        if starting and word.islower():
            words[at] = word[0].title() + word[1:]
        starting = word in _SENTENCE_ENDS or (starting and not word[0].isalnum())
    return words
