from pathlib import Path
from typing import Annotated

from nerclust.cli.shared import Encoding, OutputFile, TokenColumn, Tokenize, argument, option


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
    from nerclust.data.formats.format import ReadOptions
    from nerclust.data.tokenizer import Tokenizer
    from nerclust.tagging.tag import tag_file

    format = format or ("jsonl" if ".jsonl" in Path(output).suffixes else "conll")
    tokenizer = Tokenizer(language) if tokenize or input_format == "text" else None
    options = ReadOptions(input_format, encoding, token_column, labelled=False, tokenizer=tokenizer)
    tag_file(run, file, output, format, options)
