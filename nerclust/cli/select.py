from typing import Annotated

import nerclust
from nerclust.cli import shared
from nerclust.cli.shared import argument, option


def select(
    run: Annotated[str, argument("TAGGER", "A run folder, spacy:NAME or hf:NAME.")],
    pool: Annotated[list[str], argument("POOL...", "Unlabelled files or folders, as for tag.")],
    n: Annotated[int, option("-n", metavar="N", help="How many to choose.")],
    output: shared.OutputFile = "-",
    exclude: Annotated[
        list[str] | None,
        option(metavar="FILE", help="Texts not to choose, such as the labelled ones. Repeatable."),
    ] = None,
    format: shared.OutputFormat = None,
    unit: Annotated[str, option(metavar="sentence|document", help="What to choose.")] = "sentence",
    types: shared.Types = None,
    rename: shared.Rename = None,
    input_format: shared.TextFormat = "auto",
    tokenize: shared.Tokenize = False,
    language: shared.RawLanguage = None,
    encoding: shared.Encoding = "utf-8",
    token_column: shared.TokenColumn = None,
    text_key: shared.TextKey = None,
    offsets: shared.OutputOffsets = None,
    cache: shared.Cache = None,
    threads: shared.Threads = None,
) -> None:
    """Choose the sentences that are most worth labelling, and pre-annotate them."""
    from nerclust.io.memory import keep_freed_memory

    keep_freed_memory()
    nerclust.select(
        run,
        pool,
        output,
        n=n,
        exclude=exclude or (),
        format=format,
        unit=unit,
        types=types or (),
        rename=rename or (),
        input_format=input_format,
        tokenize=tokenize,
        language=language,
        encoding=encoding,
        token_column=token_column,
        text_key=text_key,
        offsets=offsets,
        cache=cache,
        threads=threads,
    )
