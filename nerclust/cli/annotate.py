from typing import Annotated

from nerclust.cli import shared
from nerclust.cli.shared import argument, comma_list, option
from nerclust.errors import UsageError, require_choice

FORMATS = "columns", "crfsuite", "moses"


def annotate(
    clusters: Annotated[str, argument("DIR|TABLE", "A cluster folder, or a table.")],
    file: Annotated[str, argument("FILE", "A token a line; for moses, a sentence a line.")],
    output: shared.OutputFile = "-",
    format: Annotated[
        str, option(metavar="|".join(FORMATS), help="More columns, CRFsuite's data, or factors.")
    ] = "columns",
    template: Annotated[
        str | None, option(metavar="FILE", help="Also write a template for CRF++ and Wapiti.")
    ] = None,
    language: shared.Language = None,
    encoding: shared.Encoding = "utf-8",
    token_column: shared.TokenColumn = None,
    tag_column: shared.TagColumn = None,
    tag_names: shared.TagNames = None,
) -> None:
    """Add each token's clusters to a file, for another tagger."""
    from nerclust.corpus.labelled import is_json, looks_labelled, parse_labelled
    from nerclust.corpus.names import locate
    from nerclust.evaluation.predictions import conll_lines
    from nerclust.features.annotation import AddedColumns, crfsuite_lines, factored
    from nerclust.features.extractor import Extractor
    from nerclust.files import read_chunks, write_text
    from nerclust.folders import check_output_file
    from nerclust.tables.reading import read_lookups

    require_choice("--format", format, FORMATS)
    check_output_file(output, [file, clusters])
    if template is not None:
        if format != "columns":
            raise UsageError("--template goes with --format columns")
        check_output_file(template, [file, clusters, output])
    lookups = read_lookups([clusters], language, encoding)
    text = "".join(read_chunks(locate(file), encoding, file))
    lines = [line.rstrip("\r") for line in text.split("\n")]
    if format == "moses":
        if looks_labelled(lines[:1000]):
            raise UsageError(f"{file} is labelled; --format moses takes a sentence on each line")
        write_text(output, [factored(text, lookups)], encoding)
        return
    if format == "crfsuite" or is_json(lines):
        names = comma_list("--tag-names", tag_names, str) or ()
        sentences = parse_labelled(lines, file, token_column, tag_column, names).sentences
        if format == "crfsuite":
            write_text(output, crfsuite_lines(sentences, Extractor(lookups)))
            return
        text = "".join(conll_lines([s.tokens for s in sentences], [s.tags for s in sentences]))
    added = AddedColumns(text, file, lookups, token_column, tag_column)
    write_text(output, [added.text()], encoding)
    if template is not None:
        write_text(template, added.template())
