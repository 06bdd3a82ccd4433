from typing import Annotated

import nerclust
from nerclust.cli.shared import Encoding, OutputFile, TokenColumn, Tokenize, argument, option


def tag(
    run: Annotated[str, argument("RUN", "A folder from train-ner.")],
    file: Annotated[str, argument("FILE", "CoNLL or a sentence a line; - is standard input.")],
    output: OutputFile = "-",
    input_format: Annotated[
        str, option(metavar="auto|columns|lines", help="A token a line, or a sentence a line.")
    ] = "auto",
    tokenize: Tokenize = False,
    language: Annotated[str, option(metavar="LANG", help="Whose rules --tokenize uses.")] = "de",
    encoding: Encoding = "utf-8",
    token_column: TokenColumn = None,
) -> None:
    """Tag sentences, and write each token with its tag."""
    from nerclust.corpus.tokens import read_tokens
    from nerclust.evaluation.predictions import conll_lines
    from nerclust.files import write_text
    from nerclust.folders import check_output_file

    check_output_file(output, [file])
    tagger = nerclust.open_run(run)
    sentences = read_tokens(
        file,
        input_format=input_format,
        encoding=encoding,
        token_column=token_column,
        tokenize_as=language if tokenize else None,
    )
    write_text(output, conll_lines(sentences, tagger.tag(sentences), separator="\t"))
