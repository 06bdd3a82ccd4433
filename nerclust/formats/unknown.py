"""Say what a labelled file looks like, if it is in a format that is not read."""

import re

from nerclust.errors import DataError, excerpt
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import any_record

_CONVERT = (
    "Convert it to a token and its tag on each line, or to JSON Lines such as "
    '{"text": "in Ulm", "entities": [{"start": 3, "end": 6, "type": "LOC"}]}'
)
_OUTSIDE = "O", "o", "0", "_", "-", "*"
_TYPE = r"[^\W\d][\w.-]{0,40}"
# The first that is found in a file's first lines counts.
_LOOKS = {
    "BioC XML": r"BioC\.dtd|<collection[\s>][\s\S]{0,5000}?<passage[\s>]",
    "GATE's XML": r"<GateDocument\b",
    "TEI XML": r"<TEI[\s>.]",
    "a type system of UIMA's, without its CAS": r"<typeSystemDescription\b",
    "MUC's inline tags": r"<(?i:(?:b_)?(?:enamex|timex|numex))\b[^<>]*>",
    "OpenNLP's inline tags": r"<START(:\S{1,40})?> .{1,200}? <END>",
    "PubTator, but with something else before its first title": r"^[^\s|]+\|[ta]\|.*",
    "brat's annotations, but not named NAME.ann beside a NAME.txt": r"^T\d+\t\S+[ \t]\d+[ \t]\d+.*",
    "WebAnno TSV before version 3": r"\A\s*# ?(de\.tudarmstadt|webanno\.custom)\.\S+ \|",
    "Python's literals, and not JSON": r"""\A\s*(\w+ ?= ?)?[\[({\s]+["'][\s\S]{0,5000}?"""
    r"""["'](entities|tokens|spans|label)["']: ?\[""",
    "XML": r"\A\s*<\?xml\b.*",
    "text with inline tags": rf"<({_TYPE})( [^<>]*)?>[^<>]{{1,200}}</\1>",
    "text with entities in brackets": rf"\[[^\[\]\n]{{1,200}}\](\({_TYPE}(:[^()]*)?\)|\{{.entity)"
    r"|\[[A-Z]{3,20}:? [^\[\]\n]{1,200}\]|\[[^\[\]\n]{1,200}[|:] ?[A-Z]{3,20}\]",
    "text with a tag joined to each word": rf"(?<!\S)\S{{1,80}}([/|_\\])([BI]-{_TYPE}|O)"
    rf"\s+\S{{1,80}}\1([BIES]-{_TYPE}|O|[A-Z]{{3,20}})(?!\S)",
    "a table with lists of tags or spans in its cells": r"""[,;\t]"?\[(\[|\(|\{|'|"").*""",
}
_JSON_LOOKS = {
    "BioC JSON": lambda record: "passages" in record or {"documents", "infons"} <= record.keys(),
    "UIMA's older JSON, and not CAS JSON 0.4": lambda record: "_referenced_fss" in record,
}


def refuse_unknown_text(file: InputFile) -> None:
    """Raise an error if a file without a column of tags shows the marks of another format."""
    rows = [line.split() for line in file.head if line.strip() and not line.startswith("#")]
    if 2 * sum(len(cells) > 1 and cells[-1] in _OUTSIDE for cells in rows) > len(rows):
        return  # These are columns, whatever their tokens look like.
    start = "\n".join(line[:5000] for line in file.head[:200])
    for name, pattern in _LOOKS.items():
        if found := re.search(pattern, start, re.MULTILINE):
            line = start.count("\n", 0, found.start()) + 1
            raise DataError(
                f"{file.name}:{line}: this looks like {name}, which nerclust does not read: "
                f"{excerpt(found[0].strip())}. {_CONVERT}"
            )


def refuse_unknown_json(file: InputFile) -> None:
    for name, fits in _JSON_LOOKS.items():
        if any_record(file, fits) and not any_record(file, lambda record: "text" in record):
            raise DataError(
                f"{file.name}:1: this looks like {name}, which nerclust does not read. {_CONVERT}"
            )
