"""The clusters and vectors that a student gets without asking."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from nerclust.clustering.cluster import cluster
from nerclust.clusters.folder import is_folder, open_clusters, sources_of
from nerclust.documents.document import Document, document_batches, words_of
from nerclust.features.lookup import LookupGroup
from nerclust.taggers.tagger import Tagger
from nerclust.teaching.text import Text
from nerclust.tokenization.tidy import tidy_words
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.training.feature_choice import FeatureChoice
from nerclust.training.recipe import Recipe


def with_own_clusters(
    recipe: Recipe, teacher: Tagger, text: Text, gold: Sequence[Document]
) -> FeatureChoice:
    """The recipe's features, with clusters of the text and the teacher's vectors if it has none."""
    documents = [*gold, *text.documents]
    features = recipe.features.for_documents(documents)
    if not (features.clusters or _inherits_clusters(features) or _is_one_word(documents)):
        features = features._replace(language=features.description()["language"] or text.language)
        sentences = _sentences(chain(documents, text.rest), features.tokenizer(documents))
        learned = cluster(sentences, seed=recipe.seed, threads=recipe.threads)
        features = features._replace(clusters=[learned])
    if (source := teacher.model.vectors) and not _has_vectors(features):
        named = f"{features.language}={source}" if features.language else source
        vectors = cluster([], vectors=named, seed=recipe.seed, threads=recipe.threads)
        features = features._replace(clusters=[*features.clusters, vectors])
    return features


def _inherits_clusters(features: FeatureChoice) -> bool:
    groups = features.teacher.model.frontend.groups if features.teacher else ()
    return any(isinstance(group, LookupGroup) for group in groups)


def _is_one_word(documents: Iterable[Document]) -> bool:
    words = words_of(documents)
    first = next(words, "")
    return all(word == first for word in words)


def _has_vectors(features: FeatureChoice) -> bool:
    folders = map(open_clusters, filter(is_folder, features.clusters))
    return any(sources_of(folder, features.language)[1] for folder in folders)


def _sentences(documents: Iterable[Document], tokenizer: Tokenizer) -> Iterator[Document]:
    """Each sentence, with the tidy words that the student will look up."""
    for batch in document_batches(documents):
        for document in tokenizer.tokenized(batch):
            lines = tidy_words("\0".join(map(" ".join, document.sentence_tokens()))).split("\0")
            yield from (Document.from_tokens(line.split()) for line in lines if line.strip())
