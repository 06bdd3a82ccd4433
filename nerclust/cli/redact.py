from typing import Annotated

import nerclust
from nerclust.cli import shared
from nerclust.cli.shared import argument, option


def redact(
    run: shared.Tagger,
    inputs: Annotated[
        list[str], argument("INPUT...", "Texts, Word files, PDFs, mail, tables or folders.")
    ],
    output: Annotated[
        str, option("--output", "-o", metavar="PATH", help="A file for a file, or a new folder.")
    ],
    rules: shared.Rules = None,
    threshold: Annotated[
        float | None,
        option(
            metavar="P",
            help="Replace every token whose chance of being in an entity is above P; "
            "by default 0.04, but ordinary words stay.",
        ),
    ] = None,
    types: Annotated[
        str | None,
        option(metavar="PER,EMAIL,...", help="Replace only these types, and the rules."),
    ] = None,
    rename: shared.Rename = None,
    key: Annotated[
        str | None,
        option(metavar="FILE", help="Add the way back to this file, which only you can read."),
    ] = None,
    link: Annotated[
        bool, option("--link", help="Give a name one placeholder in all inputs, and in the key.")
    ] = False,
    keep_names: Annotated[
        bool, option("--keep-names", help="Do not number the files, but clean their names.")
    ] = False,
    html: Annotated[
        str | None, option(metavar="FILE", help="Write a page for review, with the original text.")
    ] = None,
    reviewed: Annotated[
        str | None, option(metavar="FILE", help="Replace exactly the spans of this corrected file.")
    ] = None,
    input_format: Annotated[
        str, option(metavar="NAME", help="text, or any format, in place of the guess.")
    ] = "auto",
    language: shared.RawLanguage = None,
    encoding: shared.Encoding = "utf-8",
    text_key: shared.TextKey = None,
    cache: shared.Cache = None,
    threads: shared.Threads = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Replace names and numbers by placeholders. A person must check the result."""
    nerclust.redact(
        run,
        inputs,
        output,
        rules=rules or (),
        threshold=threshold,
        types=types or (),
        rename=rename or (),
        key=key,
        link=link,
        keep_names=keep_names,
        html=html,
        reviewed=reviewed,
        input_format=input_format,
        language=language,
        encoding=encoding,
        text_key=text_key,
        cache=cache,
        threads=threads,
        scheduler=scheduler,
    )
