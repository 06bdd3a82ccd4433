"""A step that finds the other mentions of the names that earlier steps are sure of."""

import re
from collections.abc import Sequence

from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order
from nerclust.taggers.rules import Rules
from nerclust.taggers.settling import allowed
from nerclust.taggers.step import Request, Step
from nerclust.tokenization.tidy import tidy_text, tidy_words

SURE = 0.5  # the least confidence of a name, if its other mentions are to be found too
WORD = re.compile(r"[^\W\d_]{3,}")

_LONGEST_NAME = 200  # characters


class OtherMentions(Step):
    """Adds every mention in a document of a name that was surely found in it."""

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        tagged = []
        for document in documents:
            (again,) = sure_names(document).find([document.text], request.in_markup)
            added = (Span(*match.key, match.text, SURE) for match in again)
            tagged.append(document.with_predicted(in_order([*document.entities, *added])))
        return tagged


def sure_names(document: Document) -> Rules:
    """The sure names, and those of their words that the text never has in lower case."""
    text, spans = document.text, allowed(document.entities)
    sure = (s for s in spans if (s.confidence or 0) > SURE and s.end - s.start <= _LONGEST_NAME)
    written = {text[span.start : span.end]: span.type for span in sure}
    type_of = {" ".join(tidy_text(name).split()): type for name, type in written.items()}
    tidy = tidy_words(tidy_text(text).replace("\0", " "))
    ordinary = {word for word in WORD.findall(tidy) if word.islower()}
    names: dict[str, str] = {}
    for name, type in type_of.items():
        words = WORD.findall(tidy_words(name.replace("\0", " ")))
        names |= {w: type for w in words if w[0].isupper() and w.lower() not in ordinary}
    names |= {
        name: type
        for name, type in type_of.items()
        if sum(map(str.isalnum, name)) > 2 or _is_dense(name)
    }
    return Rules(list(names), list(names.values()))


def _is_dense(name: str) -> bool:
    """Whether two characters make a name, as `Li` and two Chinese ones do, and two digits not."""
    return sum(map(str.isalpha, name)) == 2 and not name.islower()
