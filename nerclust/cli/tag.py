from typing import Annotated

import nerclust
from nerclust.cli import shared
from nerclust.cli.shared import argument


def tag(
    run: shared.Tagger,
    inputs: Annotated[
        list[str] | None,
        argument("[INPUT]...", "Text, columns, JSON Lines or folders; by default standard input."),
    ] = None,
    output: shared.OutputFile = "-",
    format: shared.OutputFormat = None,
    rules: shared.Rules = None,
    threshold: shared.Threshold = None,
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
    scheduler: shared.Scheduler = None,
) -> None:
    """Find the entities in sentences, running text or documents."""
    from nerclust.io.memory import keep_freed_memory

    keep_freed_memory()
    nerclust.tag(
        run,
        inputs or "-",
        output,
        format=format,
        rules=rules or (),
        threshold=threshold,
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
        scheduler=scheduler,
    )
