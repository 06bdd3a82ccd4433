"""Get a run ready to learn from new labels, without its training data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nerclust.crf.frontend import Frontend
from nerclust.documents.batch import Batch
from nerclust.documents.document import Document
from nerclust.errors import UsageError
from nerclust.runs.run import Run
from nerclust.taggers.tagger import Tagger
from nerclust.tokenization.learned import language_for, learned_tokenizer
from nerclust.tokenization.normalizer import common_words
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.tokenization.unspaced import with_splitter
from nerclust.training.feature_choice import FeatureChoice, features_of

_MOST_WORDS = 200_000  # that a run knows to be common, unless it knew more


def adaptable(tagger: Tagger) -> Run:
    """The tagger, if it is a run that can be trained further."""
    if not (isinstance(tagger, Run) and tagger.model.cascade.layers[0].can_be_continued):
        what = "a run from `transfer --train`" if isinstance(tagger, Run) else "this kind of tagger"
        raise UsageError(
            f"{tagger.name}: {what} cannot learn further; `distil` makes a run of it that can"
        )
    return tagger


def check_same_features(run: Run, asked: FeatureChoice) -> None:
    """Refuse features that are `asked` for and that the run lacks, since it keeps its features."""
    has = features_of(run) | {"language": run.model.tokenizer.language}
    for key, given in asked.description().items():
        if given and given != has[key]:
            raise UsageError(
                f"--init keeps the {key} of {run.name}, which are {has[key] or 'none'}; "
                f"leave out --{key.replace('gazetteers', 'gazetteer')}"
            )


def adapted_tokenizer(old: Tokenizer, documents: Sequence[Document]) -> Tokenizer:
    """The old tokeniser, with the new documents' evidence in its place wherever they have any."""
    new = learned_tokenizer(documents, old.language or language_for(documents, None))
    return with_splitter(replace(old, counts={**old.counts, **new.counts}), documents)


def adapted_frontend(
    old: Frontend, tokenizer: Tokenizer, documents: Sequence[Document]
) -> Frontend:
    """The old features, to which the common words of the tokenised documents are common too."""
    known, new = old.normalizer.common_words, common_words(Batch.of(documents))
    words = np.append(known, new[~np.isin(new, known)])[: max(_MOST_WORDS, len(known))]
    return Frontend.of(tokenizer, old.groups, words)
