import json
from pathlib import Path
from typing import Annotated

from nerclust.cli.shared import Encoding, OutputFile, TokenColumn, Tokenize, argument, option
from nerclust.errors import require_choice

FORMATS = "conll", "jsonl"


def tag(
    run: Annotated[str, argument("RUN", "A folder from train-ner.")],
    file: Annotated[str, argument("[FILE]", "CoNLL or text; by default standard input.")] = "-",
    output: OutputFile = "-",
    format: Annotated[
        str | None, option(metavar="conll|jsonl", help="By default conll, unless -o says .jsonl.")
    ] = None,
    input_format: Annotated[
        str,
        option(metavar="auto|columns|lines|text", help="A token or a sentence a line, or prose."),
    ] = "auto",
    tokenize: Tokenize = False,
    language: Annotated[str, option(metavar="LANG", help="Whose rules split raw text.")] = "de",
    encoding: Encoding = "utf-8",
    token_column: TokenColumn = None,
) -> None:
    """Find the entities in sentences or running text."""
    from nerclust.corpus.passages import Passage, read_passages
    from nerclust.evaluation.predictions import conll_lines
    from nerclust.files import write_text
    from nerclust.folders import check_output_file
    from nerclust.progress import track
    from nerclust.tagging.run import open_tagger

    format = format or ("jsonl" if ".jsonl" in Path(output).suffixes else "conll")
    require_choice("--format", format, FORMATS)
    check_output_file(output, [file])
    tagger = open_tagger(run)
    passages = read_passages(file, input_format, tokenize, language, encoding, token_column)

    def written(passage: Passage) -> str:
        if format == "conll":
            return next(conll_lines([passage.words], [tagger.tag(passage.words)], separator="\t"))
        tags, entities = tagger.find(passage)
        record = {"text": passage.text, "offset": passage.offset, "tokens": passage.words}
        found = {"tags": tags, "entities": list(map(vars, entities))}
        return json.dumps(record | found, ensure_ascii=False) + "\n"

    write_text(output, map(written, track(passages, "Tagging")))
