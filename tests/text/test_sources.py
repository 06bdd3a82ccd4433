import pytest

from nerclust.text.sources import Source, parse_source
from tests.helpers import write


@pytest.mark.parametrize(
    ("argument", "path", "languages"),
    [
        ("train.de.gz", "train.de.gz", ("de",)),
        ("news.de-en.en", "news.de-en.en", ("en",)),
        ("news.de-en.tsv", "news.de-en.tsv", ("de", "en")),
        ("x.de/text.txt", "x.de/text.txt", ()),
        ("gsw=text.de", "text.de", ("gsw",)),
        ("de-en=a=b", "a=b", ("de", "en")),
        ("runs/k=3.fr", "runs/k=3.fr", ("fr",)),
    ],
)
def test_the_language_comes_from_a_prefix_or_a_suffix(argument, path, languages):
    assert parse_source(argument) == Source(path, languages)


def test_an_existing_file_keeps_its_equals_sign():
    assert parse_source(write("k=3.de", "")) == Source("k=3.de", ("de",))
