from typing import Annotated, Any

import typer

from nerclust.cli import shared
from nerclust.cli.help import GroupedHelp
from nerclust.cli.output import show
from nerclust.cli.shared import PairedOptions, argument, comma_list, option

app = typer.Typer(
    help="Translate with a phrase-based model, and carry labels into another language.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

TranslatorFolder = Annotated[str, argument("MODEL", "A folder from mt train.")]
Folder = Annotated[str, option("--output", "-o", metavar="DIR", help="The folder to write.")]
Beam = Annotated[int, option(metavar="N", help="Hypotheses kept for each number of words.")]
Limit = Annotated[int | None, option(metavar="N", help="The longest jump between phrases.")]
Split = Annotated[bool, option("--split", help="Put walls at the commas that end a clause.")]
Tags = Annotated[
    str | None, option(metavar="FILE", help="Split by these Penn Chinese tags, one for each word.")
]


@app.command(cls=PairedOptions)
def train(
    files: Annotated[list[str], argument("SOURCE TARGET", "Translations, each as [LANG=]FILE.")],
    output: Folder,
    bitext: shared.Bitexts = None,
    links: Annotated[
        str | None, option(metavar="FILE", help="Another aligner's links, for all the bitexts.")
    ] = None,
    phrases: Annotated[
        str, option(metavar="heuristic|bayes|both", help="How phrase pairs are found.")
    ] = "heuristic",
    max_phrase: Annotated[int, option(metavar="N", help="The most words on a pair's side.")] = 7,
    phrase_table: Annotated[
        str | None, option(metavar="FILE", help="Take the pairs from this table of Moses's.")
    ] = None,
    reordering_table: Annotated[
        str | None, option(metavar="FILE", help="Its msd-bidirectional-fe table.")
    ] = None,
    lm: Annotated[
        list[str] | None,
        option(metavar="FILE", help="Text or ARPA for one more language model. Repeatable."),
    ] = None,
    order: Annotated[int, option(metavar="N", help="Of the language models made here.")] = 5,
    clusters: Annotated[
        str | None, option(metavar="DIR|FILE", help="Add a language model over these clusters.")
    ] = None,
    distortion_limit: Limit = None,
    seed: shared.Seed = 0,
    tokenize: shared.Tokenize = False,
    encoding: shared.Encoding = "utf-8",
    threads: shared.Threads = None,
) -> None:
    """Learn a translation model from a bitext."""
    from nerclust import translation

    sizes = translation.train(
        files,
        output,
        bitexts=shared.pairs(bitext),
        links=links,
        phrases=phrases,
        max_phrase=max_phrase,
        phrase_table=phrase_table,
        reordering_table=reordering_table,
        lm=lm or (),
        order=order,
        clusters=clusters,
        distortion_limit=distortion_limit,
        seed=seed,
        tokenize=tokenize,
        encoding=encoding,
        threads=threads,
    )
    counts = f"{sizes[0]:,} heuristic and {sizes[1]:,} bayes" if sizes[1:] else f"{sizes[0]:,}"
    show(f"Wrote {output}, with {counts} phrase pairs")


@app.command(cls=GroupedHelp)
def tune(
    model: TranslatorFolder,
    source: Annotated[str, argument("SOURCE", "Sentences that training did not see.")],
    reference: Annotated[str, argument("REFERENCE", "Their translations.")],
    rounds: Annotated[int, option(metavar="N", help="Of translating and optimising.")] = 8,
    split: Split = False,
    tags: Tags = None,
    beam: Beam = 100,
    distortion_limit: Limit = None,
    seed: shared.Seed = 0,
    tokenize: shared.Tokenize = False,
    encoding: shared.Encoding = "utf-8",
    threads: shared.Threads = None,
) -> None:
    """Choose the model's weights for BLEU, and store them in it."""
    from nerclust import translation

    before, after = translation.tune(
        model,
        source,
        reference,
        rounds=rounds,
        split=split,
        tags=tags,
        beam=beam,
        distortion_limit=distortion_limit,
        seed=seed,
        tokenize=tokenize,
        encoding=encoding,
        threads=threads,
    )
    show(f"BLEU on lower-cased tokens went from {before:.2f} to {after:.2f}\nWrote {model}")


@app.command(cls=GroupedHelp)
def translate(
    model: TranslatorFolder,
    file: Annotated[str, argument("[FILE]", "A sentence a line; by default standard input.")] = "-",
    output: shared.OutputFile = "-",
    n_best: Annotated[
        int | None, option(metavar="N", help="List N translations of each, as Moses does.")
    ] = None,
    split: Split = False,
    tags: Tags = None,
    beam: Beam = 100,
    distortion_limit: Limit = None,
    tokenize: shared.Tokenize = False,
    encoding: shared.Encoding = "utf-8",
    threads: shared.Threads = None,
) -> None:
    """Translate a text, line by line."""
    from nerclust import translation

    translation.translate(
        model,
        file,
        output,
        n_best=n_best,
        split=split,
        tags=tags,
        beam=beam,
        distortion_limit=distortion_limit,
        tokenize=tokenize,
        encoding=encoding,
        threads=threads,
    )


@app.command(cls=GroupedHelp)
def score(
    reference: Annotated[str, argument("REFERENCE", "The right translations.")],
    files: Annotated[list[str], argument("FILE...", "Each is tested against the first.")],
    lowercase: Annotated[bool, option("--lowercase", help="Ignore case.")] = False,
    encoding: shared.Encoding = "utf-8",
) -> None:
    """Score translations with sacreBLEU."""
    from nerclust.translation.evaluate import score_translations

    results, signature = score_translations(reference, files, lowercase, encoding)
    for name, (bleu, p) in zip(files, results, strict=True):
        show(
            f"BLEU {bleu:5.2f}  {name}" + ("" if p is None else f"  (paired bootstrap p = {p:.3f})")
        )
    show(signature)


@app.command(cls=GroupedHelp)
@shared.reads_labels
def project(
    model: TranslatorFolder,
    file: Annotated[str, argument("FILE", "Labelled sentences in the source language.")],
    output: shared.OutputFile = "-",
    copy: Annotated[
        str, option(metavar="TYPE,...", help="Entities of these types are not translated.")
    ] = "PER,PERS,PERSON",
    beam: Beam = 100,
    distortion_limit: Limit = None,
    threads: shared.Threads = None,
    **reading: Any,
) -> None:
    """Translate labelled sentences with their labels, ready for train-ner."""
    from nerclust import translation

    read, written = translation.project(
        model,
        file,
        output,
        copy=comma_list("--copy", copy, str) or (),
        beam=beam,
        distortion_limit=distortion_limit,
        threads=threads,
        **reading,
    )
    show(f"{written} of {read} entities were carried over", to_stderr=True)


@app.command(cls=GroupedHelp)
def export(model: TranslatorFolder, output: Folder) -> None:
    """Write the tables in Moses's text format, and the language models in ARPA."""
    from nerclust import translation

    translation.export(model, output)
    show(f"Wrote {output}")
