"""Files as users name them: `PATH`, `LANG=PATH` or `LANG1-LANG2=PATH`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from nerclust.io.files import StrPath

UNDETERMINED = "und"

_PREFIX = re.compile(r"([A-Za-z]\w*(?:-[A-Za-z]\w*)?)=(.+)", re.ASCII)
_ISO_639_1 = frozenset(
    """aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da
    de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz
    ia id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln
    lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi
    pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti
    tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Source:
    """A file with no known language, one language, or both sides of a bitext."""

    path: str
    languages: tuple[str, ...]


def split_prefix(argument: StrPath) -> Source:
    """Take languages from `LANG=` alone."""
    text = os.fspath(argument)
    match = _PREFIX.fullmatch(text)
    if match and not Path(text).exists():
        # A shell leaves the `~` in `de=~/text` alone.
        return Source(os.path.expanduser(match[2]), tuple(match[1].split("-")))  # noqa: PTH111
    return Source(text, ())


def parse_source(argument: StrPath) -> Source:
    """Take languages from `LANG=`, or else from the last suffix that is a language or a pair."""
    source = split_prefix(argument)
    if not source.languages:
        for suffix in reversed(Path(source.path).suffixes):
            languages = tuple(suffix[1:].lower().split("-"))
            if len(languages) <= 2 and _ISO_639_1.issuperset(languages):
                return Source(source.path, languages)
    return source
