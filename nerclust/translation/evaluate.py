"""Score translations with sacreBLEU (Post 2018)."""

from collections.abc import Sequence

from nerclust.errors import DataError, import_extra
from nerclust.io.files import StrPath
from nerclust.text.bitext import check_line_counts
from nerclust.text.files import text_opener
from nerclust.text.sources import parse_source
from nerclust.translation.text import check_language


def score_translations(
    reference: StrPath, files: Sequence[StrPath], lowercase: bool, encoding: str
) -> tuple[list[tuple[float, float | None]], str]:
    """Return each file's BLEU and paired-bootstrap p against the first, and the signature."""
    sacrebleu = import_extra("sacrebleu", "mt", "mt score")
    with text_opener(encoding, False, 1, warn=False) as opener:
        gold, *texts = (opener.one_side(parse_source(path)) for path in (reference, *files))
        check_language(gold)
        check_line_counts([(gold, text) for text in texts])
        expected, systems = list(gold.lines()), [(text.name, list(text.lines())) for text in texts]
    if not expected:
        raise DataError(f"{gold.name}: the file has no text")
    metric = sacrebleu.BLEU(lowercase, force=True, trg_lang=gold.language, references=[expected])
    test = import_extra("sacrebleu.significance", "mt", "mt score").PairedTest
    signatures, scores = test(systems, {"BLEU": metric}, None, "bs", 1000)()
    # sacreBLEU gives identical systems its smallest p-value, where 1 is right.
    same = [lines == systems[0][1] for _, lines in systems]
    results = [
        (result.score, None if result.p_value is None else 1.0 if equal else result.p_value)
        for result, equal in zip(scores["BLEU"], same, strict=True)
    ]
    return results, str(signatures["BLEU"])
