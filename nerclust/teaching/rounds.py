"""Spend a slow teacher well: it reads, in rounds, the sentences that a quick student doubts."""

from collections.abc import Sequence
from dataclasses import replace
from operator import index
from random import Random

from nerclust.crf.frontend import Frontend
from nerclust.crf.learners.registry import ADAGRAD
from nerclust.documents.document import Document
from nerclust.documents.span import flattened
from nerclust.errors import UsageError, log, require_at_least
from nerclust.features.group import FeatureGroup
from nerclust.formats.labelled import Labelled
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger
from nerclust.teaching.repeats import fingerprint
from nerclust.teaching.teacher import Teacher
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.training.recipe import Recipe
from nerclust.training.train import train

# The teacher was trained to be bold, so its student need not be bolder still.
STUDENT = replace(ADAGRAD, settings={"miss_cost": 1})

_ROUNDS = 8
_LEAST_ROUND = 500  # words


def checked_max_words(max_words: int | None) -> int | None:
    if max_words is not None:
        require_at_least("--max-words", max_words := index(max_words), 1)
    return max_words


def word_count(sentence: Document) -> int:
    """Its tokens. Markup has none, but a teacher reads that too."""
    return max(len(sentence.token_starts), len(sentence.text.split()))


def taught_in_rounds(
    teacher: Teacher,
    sentences: Sequence[Document],
    max_words: int,
    tokenizer: Tokenizer,
    groups: Sequence[FeatureGroup],
    seed: int,
) -> dict[int, Document]:
    """Let the teacher label at most `max_words` of the tokenised sentences, and none twice.

    Returns them by their numbers, in order. The first round's are drawn by lot. A student with
    this `tokenizer` and these feature `groups` chooses those of each later one.
    """
    sizes = list(map(word_count, sentences))
    firsts = dict[bytes, int]()
    for number, sentence in enumerate(sentences):
        firsts.setdefault(fingerprint(sentence.tokens()), number)
    unread = list(firsts.values())
    Random(seed).shuffle(unread)
    rounds = min(max(max_words // _LEAST_ROUND, 1), _ROUNDS)
    read, words = dict[int, Document](), 0
    for round in range(1, rounds + 1):
        if unread and (student := quick_student([*read.values()], tokenizer, groups, seed)):
            tagged = student.stream((sentences[n] for n in unread), Request(False, doubts=True))
            doubts = {n: one.doubt or 0 for n, one in zip(unread, tagged, strict=True)}
            unread.sort(key=doubts.__getitem__, reverse=True)
        chosen = []
        for number in unread:
            if words < max_words * round / rounds and words + sizes[number] <= max_words:
                chosen.append(number)
                words += sizes[number]
        read |= zip(chosen, teacher.label([sentences[n] for n in chosen]), strict=True)
        unread = [number for number in unread if number not in read]
    if not read:
        raise UsageError(f"--max-words {max_words} is less than any sentence of the text has")
    log.info(f"the teacher has read {words:,} of {sum(sizes):,} words")
    return dict(sorted(read.items()))


def quick_student(
    sentences: Sequence[Document], tokenizer: Tokenizer, groups: Sequence[FeatureGroup], seed: int
) -> Tagger | None:
    """A tagger that has learned the sentences' outer entities, or None if they have none."""
    flat = [replace(one, spans=flattened(one.spans)) for one in tokenizer.tokenized(sentences)]
    if not any(one.spans for one in flat):
        return None
    flat = [one.fitted(one.spans) for one in flat]
    recipe = Recipe(frontend=Frontend.fitted(tokenizer, groups, flat), algorithm=STUDENT, seed=seed)
    training = train([Labelled.of("the teacher's tags", flat)], recipe, {}, "Choosing sentences")
    return Tagger(training.crf(), "a quick student")
