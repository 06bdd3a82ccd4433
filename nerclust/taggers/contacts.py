"""The step for what a tagger seldom learns: addresses on the net, dates and long numbers.

The patterns read a `Bare` text. For speed each starts at a rare sign, such as a digit or an `@`,
and looks back from there. None may look far from many places, as that would take quadratic time.
"""

from collections.abc import Collection, Iterator, Sequence

from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order, overlapping
from nerclust.documents.tags import OUTSIDE
from nerclust.taggers.addresses import find_addresses, find_ips
from nerclust.taggers.bare import Bare
from nerclust.taggers.dates import find_dates
from nerclust.taggers.mentions import SURE
from nerclust.taggers.numbers import find_numbers, find_postal_numbers
from nerclust.taggers.step import Match, Request, Step
from nerclust.taggers.views import views_of

_NUMBERS = "PHONE", "ACCOUNT", "CARD", "DATE", "IP"


class Contacts(Step):
    """Adds a `Match` for each address on the net, date and long number, even if they overlap.

    A number that an earlier step is sure of keeps that step's type. A place that an earlier step
    has found is given its postcode or house number.
    """

    types = "EMAIL", "URL", *_NUMBERS

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        tagged = []
        for document in documents:
            earlier = in_order(document.predicted or ())
            found = _found(document.text, request.in_markup, request.types or self.types)
            sure = [s for s in earlier if s.type != OUTSIDE and (s.confidence or 0) > SURE]
            matches = map(_typed, found, overlapping(found, sure))
            postal = find_postal_numbers(document.text, earlier)
            tagged.append(document.with_predicted(in_order([*earlier, *matches, *postal])))
        return tagged


def find_contacts(text: str) -> list[Span]:
    """The matches of the built-in patterns in a bare text. They may overlap.

    >>> [span.type for span in find_contacts("ida@example.org, 0731 161-0, am 01.02.2003")]
    ['EMAIL', 'PHONE', 'DATE']
    """
    known = [*find_ips(text), *find_dates(text)]
    return in_order([*find_addresses(text), *known, *find_numbers(text, known)])


def _found(text: str, in_markup: bool, types: Collection[str]) -> list[Span]:
    def spans() -> Iterator[Span]:
        for (view,) in views_of([text], in_markup):
            bare = Bare(text, view)
            for span in find_contacts(bare.text):
                if span.type in types:
                    yield from bare.parts(span)

    return in_order({span.key: span for span in spans()}.values())


def _typed(found: Span, sure: Sequence[Span]) -> Match:
    """The match, with the type of a `sure` span that has most of it if it is a number."""
    for span in sure if found.type in _NUMBERS else ():
        if 2 * (min(span.end, found.end) - max(span.start, found.start)) >= found.end - found.start:
            return Match(found.start, found.end, span.type, confidence=1.0)
    return Match(*found.key, confidence=1.0)
