"""`spacy:NAME`, an installed spaCy pipeline or its folder."""

import hashlib
import json
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nerclust.clustering.vectors import spacy_model
from nerclust.clustering.vectors.sources import installed_model
from nerclust.compiled.arrays import Ids, Singles
from nerclust.crf.learners.learner import Decoded
from nerclust.documents.document import Document
from nerclust.documents.strings import Strings
from nerclust.errors import DataError, import_extra, kind_of
from nerclust.io.batches import batches_of
from nerclust.io.files import digest
from nerclust.taggers.moves import Moves, recognised
from nerclust.taggers.published import PublishedStep, Reading, labels_for
from nerclust.taggers.step import Step
from nerclust.tokenization.learned import tokenizer_for
from nerclust.tokenization.normalizer import Normalizer
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.transformer.loading import cause_of
from nerclust.transformer.pieces import windows

_EMBEDDERS = {"tok2vec", "transformer", "curated_transformer"}
# These find no entities, and change none. The parser only keeps them within its sentences.
_BYSTANDERS = {"tagger", "morphologizer", "lemmatizer", "trainable_lemmatizer", "attribute_ruler"}
_BYSTANDERS |= {"parser", "senter", "sentencizer", "textcat", "textcat_multilabel", "entity_linker"}
_ANNOTATIONS = "POS", "TAG", "MORPH", "LEMMA", "DEP", "SENT_START"  # which a recogniser may read
_WINDOW, _WORDS_AT_ONCE = 512, 2000
_LONGEST_WORD = 200  # characters. The time of its tokeniser grows with their square.
_PROBES = "Ulm-based North-East well-known anti-Roman Lyon-bound Jean-Paul long-term pro-Celtic"


def open_step(name: str, encoding: str) -> Step:
    return SpacyStep(name, str(Path(name).absolute()) if Path(name).is_dir() else name)


class SpacyStep(PublishedStep):
    """Finds the entities that a pipeline puts into `doc.ents`."""

    types: list[str]

    def _load(self) -> object:
        spacy, folder = import_extra("spacy", "spacy", "`spacy:`"), self._folder()
        try:
            with warnings.catch_warnings(action="ignore"):  # of a model for another minor version
                needless = _needless(spacy.util.load_config(folder / "config.cfg"))
                nlp = spacy.load(
                    folder if Path(self._place).is_dir() else self._place, exclude=needless
                )
        except Exception as error:  # Each component has its own.
            raise DataError(
                f"{self._name}: spaCy cannot load it ({cause_of(error)}); install it again, with "
                "the packages that it needs"
            ) from None
        finders = [pipe for name, pipe in nlp.pipeline if _sets_entities(nlp, name)]
        self.types = sorted({label for pipe in finders for label in getattr(pipe, "labels", ())})
        if not self.types:
            raise DataError(
                f"{self._name}: has no component that finds entities, such as `ner` or "
                "`entity_ruler`; choose a pipeline such as en_core_web_sm"
            )
        self.labels, self.tokenizer = [labels_for(self.types)], _tokenizer_like(nlp)
        self.has_chances = any(nlp.get_pipe_meta(name).factory == "ner" for name in nlp.pipe_names)
        self.identity = [spacy.__version__, _checksum(folder)]
        vectors, strings = nlp.vocab.vectors, nlp.vocab.strings
        words = [strings[key] for key in getattr(vectors, "key2row", ()) if key in strings]
        self.vectors = self._place if words else None
        # A rule looks for a word as it is written.
        spellings = words if len(finders) == 1 and self.has_chances else []
        self._normalizer = Normalizer([], Strings.of(spellings).hashes())
        return nlp

    def _folder(self) -> Path:
        place = Path(self._place) if Path(self._place).is_dir() else installed_model(self._place)
        if place is None:
            remedy = f", or run `spacy download {self._name}`" if self._name.isidentifier() else ""
            raise DataError(
                f"{self._name}: is no folder, and no installed spaCy pipeline; check it{remedy}"
            )
        if folder := spacy_model.find(place):
            return folder
        raise DataError(f"{self._name}: is no spaCy pipeline; give the folder with its config.cfg")

    def _labelled(self, sentences: Sequence[Reading]) -> Decoded:
        paths, marginals = [], []
        for batch in batches_of(
            _stretches(sentences), lambda one: len(one[0].words), _WORDS_AT_ONCE
        ):
            try:
                docs = [self._model.make_doc(_text(reading)) for reading, _ in batch]
                found = recognised(self._model, docs, self.types)
            except Exception as error:  # Its message may hold the text.
                raise DataError(
                    f"{self._name}: a component failed with {kind_of(error)}; try it in spaCy"
                ) from None
            for (reading, kept), (doc, moves) in zip(batch, found, strict=True):
                path, chances = self._of_words(reading, doc.ents, moves)
                paths.append(path[kept])
                marginals.append(chances[kept])
        return Decoded(np.concatenate(paths), np.concatenate(marginals))

    def _of_words(self, reading: Reading, entities: Any, moves: Moves) -> tuple[Ids, Singles]:
        """Carry the entities and chances of spaCy's tokens over to our words."""
        edges = np.cumsum([0, *(reading.spaces + list(map(len, reading.words)))])
        path, offsets, stop = np.zeros(len(reading.words), np.int32), edges[:-1].copy(), 0
        for entity in entities:
            if entity.label_ not in self.types:
                raise DataError(
                    f"{self._name}: finds the type {entity.label_!r}, which no component has "
                    "among its `labels`; add it there"
                )
            first = max(bisect_right(edges, entity.start_char) - 1, stop)
            if first < (stop := bisect_left(edges, entity.end_char)):
                path[first] = 2 * self.types.index(entity.label_) + 1
                path[first + 1 : stop], offsets[first] = path[first] + 1, entity.start_char
        tokens = np.searchsorted(moves.starts, offsets, "right") - 1
        chances, is_ruled = moves.chances[tokens], moves.labels[tokens] != path
        chances[is_ruled] = np.arange(chances.shape[1]) == path[is_ruled, None]
        return path, chances


def _text(reading: Reading) -> str:
    pairs = zip(reading.words, reading.spaces.tolist(), strict=True)
    return "".join(word + " " * space for word, space in pairs)


def _stretches(sentences: Sequence[Reading]) -> Iterator[tuple[Reading, slice]]:
    """Stretches of words that spaCy can hold, each with those of them whose labels count."""
    for words, spaces in sentences:
        for start, stop, first, last in windows(len(words), _WINDOW):
            short = [word[:_LONGEST_WORD] or "," for word in words[start:stop]]
            yield Reading(short, spaces[start:stop]), slice(first - start, last - start)


def _needless(config: Any) -> list[str]:
    """The components without which the entities are the same. A ruler may need any of them."""
    unused = config["nlp"].get("disabled", [])
    settings = config["components"]
    factories = {
        n: settings[n].get("factory") for n in config["nlp"]["pipeline"] if n not in unused
    }
    recognisers = json.dumps([settings[name] for name in factories if factories[name] == "ner"])
    reads_others = any(f'"{annotation}"' in recognisers.upper() for annotation in _ANNOTATIONS)
    if reads_others or {*factories.values()} - {"ner", *_BYSTANDERS, *_EMBEDDERS}:
        return list(unused)
    needed = {"ner", *_EMBEDDERS} if "Listener" in recognisers else {"ner"}
    return [*unused, *(name for name, factory in factories.items() if factory not in needed)]


def _sets_entities(nlp: Any, name: str) -> bool:
    pipe = nlp.get_pipe(name)
    return "doc.ents" in nlp.get_pipe_meta(name).assigns or getattr(pipe, "annotate_ents", False)


def _tokenizer_like(nlp: Any) -> Tokenizer:
    """Ours for the pipeline's language, which splits at hyphens if the pipeline does."""
    probes = Document.from_tokens([token.text for token in nlp.tokenizer(f"{_PROBES} " * 20)])
    return tokenizer_for([probes], None if nlp.lang == "xx" else nlp.lang)


def _checksum(folder: Path) -> str:
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file.suffix != ".pyc")
    return hashlib.sha256("".join(map(digest, files)).encode()).hexdigest()
