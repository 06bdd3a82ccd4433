"""Read the unlabelled inputs of a command in the way that its tagger needs."""

from collections.abc import Iterator
from dataclasses import replace

from nerclust.documents.document import Document
from nerclust.formats.faults import Faults, read_inputs
from nerclust.formats.in_memory import Data, inputs_of, paths_among
from nerclust.formats.input_file import InputFile
from nerclust.formats.options import ReadOptions
from nerclust.taggers.tagger import Tagger
from nerclust.tokenization.languages import check_language_code


class TextInputs:
    """The files, folders and tables that a command is to tag. `faults` counts the bad records."""

    def __init__(
        self,
        given: Data,
        argument: str,
        options: ReadOptions,
        tokenize: bool = False,
        language: str | None = None,
    ) -> None:
        check_language_code(language)
        self.inputs, self.faults = inputs_of(given, argument), Faults()
        self.paths = paths_among(self.inputs)
        self._options, self._tokenize, self._language = options, tokenize, language

    def batches(
        self, tagger: Tagger, whole: bool = False, in_context: bool = False
    ) -> Iterator[tuple[InputFile, list[Document]]]:
        """Yield each batch of documents with its file, as soon as it has arrived.

        With `whole`, a file of text is one document. With `in_context`, the sentences of a document
        stay together even if the tagger does not need that.
        """
        is_raw = self._tokenize or self._options.input_format == "text"
        tokenizer = tagger.model.tokenizer.for_language(self._language)
        options = replace(
            self._options,
            labelled=False,
            tokenizer=tokenizer if is_raw else None,
            if_raw=tokenizer if self._options.input_format == "auto" else None,
            whole=whole,
            in_context=in_context or tagger.model.reads_documents,
            on_bad_record=self.faults.add,
        )
        return read_inputs(self.inputs, options, self.faults)

    def documents(
        self, tagger: Tagger, whole: bool = False, in_context: bool = False
    ) -> Iterator[Document]:
        return (doc for _, batch in self.batches(tagger, whole, in_context) for doc in batch)
