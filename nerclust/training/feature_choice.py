"""Choose the tokeniser and the features of a new run, and warn if they fit its data badly."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from nerclust.clusters.folder import has_states, is_folder, open_clusters, source_name
from nerclust.clusters.language import for_text
from nerclust.clusters.lookups import read_lookups
from nerclust.documents.document import Document, words_of
from nerclust.errors import log
from nerclust.features.gazetteer import Gazetteer, read_gazetteer
from nerclust.features.group import FeatureGroup
from nerclust.features.layout import Layout
from nerclust.features.lookup import LookupGroup
from nerclust.features.registry import default_groups
from nerclust.features.spelling import Surroundings
from nerclust.io.files import StrPath
from nerclust.runs.run import Run
from nerclust.tokenization.learned import language_for, learned_tokenizer
from nerclust.tokenization.tokenizer import Tokenizer, by_rules
from nerclust.tokenization.unspaced import with_splitter
from nerclust.training.checks import report_coverage, warn_of_no_match


class FeatureChoice(NamedTuple):
    """The features that a user has asked for.

    A student also has those of its `teacher`, less an encoder's states, and less its clusters if
    others are asked for.
    """

    clusters: Sequence[StrPath] = ()
    gazetteers: Sequence[StrPath] = ()
    language: str | None = None
    encoding: str = "utf-8"  # of the tables and the gazetteers
    encoder: StrPath | None = None
    context: bool = True
    teacher: Run | None = None

    def description(self) -> dict[str, Any]:
        """The names of what was asked for or inherited, for meta.json."""
        asked = {
            "clusters": [Path(source_name(source)).name for source in self.clusters],
            "gazetteers": [Path(path).name for path in self.gazetteers],
            "language": self.language,
        }
        if self.teacher:
            asked = {key: value or features_of(self.teacher)[key] for key, value in asked.items()}
        return asked | {"encoder": self.encoder and Path(self.encoder).name}

    def for_documents(self, documents: Iterable[Document]) -> Self:
        """The same choice, with the tables of these documents' language unless one was named."""
        if self.description()["language"]:
            return self
        return self._replace(clusters=for_text(self.clusters, words_of(documents)))

    def tokenizer(self, train: Sequence[Document], needs_counts: bool = True) -> Tokenizer:
        """Unless it `needs_counts`, it has only its language and any splitter, and is soon made."""
        if self.teacher:
            return self.teacher.model.tokenizer.for_language(self.language)
        languages = (open_clusters(one).languages[0] for one in self.clusters if is_folder(one))
        language = language_for(train, self.language, next(languages, ""))
        tokenizer = learned_tokenizer(train, language) if needs_counts else by_rules(language)
        return with_splitter(tokenizer, train)

    def groups(self, train: Sequence[Document], rich: bool) -> list[FeatureGroup]:
        """The feature groups that stay within the sentence. `rich` is as for `default_groups`."""
        language = self.description()["language"]
        lookups = read_lookups(self.clusters, language, self.encoding)
        lists = [read_gazetteer(p, self.encoding, n, rich) for n, p in enumerate(self.gazetteers)]
        for source in filter(has_states, self.clusters if self.encoder is None else ()):
            log.info(f"{source}: its classes of states are for other taggers; here, give --encoder")
        report_coverage(self.clusters, language, lookups, train)
        for name, gazetteer in zip(self.gazetteers, lists, strict=True):
            warn_of_no_match(name, gazetteer, train)
        inherited = (
            self._inherited(Gazetteer) if self.clusters else self._inherited(Gazetteer, LookupGroup)
        )
        return default_groups(lookups, lists, rich) + inherited

    def wider_groups(self, train: Sequence[Document], is_raw: bool) -> list[FeatureGroup]:
        """The feature groups that look beyond the sentence. Single sentences get none."""
        if self.teacher:
            return self._inherited(Surroundings, Layout)
        # The tokeniser may split a single sentence in two, so a document has at least three.
        counts = [len(document.sentence_ends) for document in train]
        are_documents = 2 * sum(count for count in counts if count > 2) > sum(counts)
        if not (self.context and are_documents):
            return []
        return [Surroundings(), Layout()] if is_raw else [Surroundings()]

    def _inherited(self, *kinds: type[FeatureGroup]) -> list[FeatureGroup]:
        groups = self.teacher.model.frontend.groups if self.teacher else ()
        return [group for group in groups if isinstance(group, kinds)]


def features_of(run: Run) -> dict[str, Any]:
    """The `FeatureChoice.description` of a run, which may be too old to have all of its keys."""
    return {
        key: run.meta["options"].get(key, no) for key, no in FeatureChoice().description().items()
    }
