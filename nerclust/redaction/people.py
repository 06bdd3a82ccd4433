"""Tell which names mean the same person. A name that fits two people is given to neither."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import combinations, islice, product

from nerclust.taggers.person import Person, halves, run_together, with_initial
from nerclust.taggers.spellings import bases

_MOST_READINGS = 64  # of a name whose words all have endings


def people_of(names: Iterable[Person]) -> dict[Person, Person]:
    """For each name, which has plain words, the fullest name of its person.

    >>> ida, otto = Person(("ida", "kern")), Person(("otto", "kern"))
    >>> people = people_of([Person(("kern",)), Person(("idas",)), ida, otto])
    >>> people[Person(("idas",))].words, people[Person(("kern",))].words
    (('ida', 'kern'), ('kern',))
    """
    distinct = list(dict.fromkeys(names))
    if len(distinct) < 2:
        return {name: name for name in distinct}
    words = {form for name in distinct for form in _forms(name.words)}

    def fullness(name: Person) -> tuple[int, ...]:
        inflected = sum(not words.isdisjoint(bases(word)) for word in name.words)
        size = len(name.words[0]) * (len(name.words) == 1)  # `김민서` is fuller than `민서`.
        marks = len(name.initials), bool(name.generation), bool(name.sex)
        return len(name.words), -inflected, size, *marks

    people = _People(distinct, words)
    found = {name: people.add(name) for name in sorted(distinct, key=fullness, reverse=True)}
    titled = {person: person._replace(sex=name.sex) for name, person in found.items() if name.sex}
    return {name: titled.get(person, person) for name, person in found.items()}


class _People:
    """The people so far, by their fullest names. Fuller names must be added first."""

    def __init__(self, names: Iterable[Person], words: Collection[str]) -> None:
        self._words = words
        self._by_words = defaultdict[frozenset[str], list[Person]](list)  # by one, and by two
        self._undecided: dict[Person, Person] = {}
        self._sexes = defaultdict[frozenset[str], set[str]](set)
        for name in names:
            self._sexes[frozenset(name.words)].add(name.sex)

    def add(self, name: Person) -> Person:
        """The one person whom a name fits, or else the name as that of someone else."""
        for readings in [name], self._uninflected(name):
            fitting = {
                person: reading
                for reading in readings
                for person in islice(self._fitting(reading, name), 2)
            }
            if len(fitting) > 1:
                return self._undecided.setdefault(next(iter(fitting.values())), name)
            if fitting:
                (person,) = fitting
                is_contested = self._sexes[frozenset(name.words)] >= {"m", "f"}
                if name.sex and not person.sex and is_contested:
                    break  # Either of `Mr Kern` and `Mrs Kern` may be `Kim Kern`.
                return person
        singles = ([form] for form in _forms(name.words))
        for key in {*map(frozenset, [*singles, *combinations(name.words, 2)])}:
            self._by_words[key].append(name)
        return name

    def _uninflected(self, name: Person) -> Iterator[Person]:
        choices = [[word, *filter(self._words.__contains__, bases(word))] for word in name.words]
        for words in islice(product(*choices), 1, _MOST_READINGS):
            yield name._replace(words=words)

    def _fitting(self, name: Person, written: Person) -> Iterator[Person]:
        keys = map(frozenset, combinations(name.words, min(2, len(name.words))))
        for person in min((self._by_words.get(key, []) for key in keys), key=len):
            if _fits(name, person) and _may_inflect(name.words, written.words, person):
                yield person


@lru_cache(1 << 12)
def _forms(words: tuple[str, ...]) -> frozenset[str]:
    """All that may stand for a name as one word."""
    users = with_initial(words)
    turned = (user[1:] + user[0] for user in users if user[0] not in "aes")
    parts = (half for word in words for half in halves(word))
    return frozenset([*words, *run_together(words), *users, *turned, *parts])


def _fits(name: Person, person: Person) -> bool:
    """Whether a name says nothing that is not true of the person, or may well be."""
    if name.sex and person.sex and name.sex != person.sex:
        return False
    if name.generation not in ("", person.generation):
        return False
    if not _forms(person.words).issuperset(name.words):
        return False
    others = [word[0] for word in person.words if word not in name.words] + [*person.initials]
    if len(name.words) == 1 and name.initials and name.initials[0] not in others:
        return False
    # A middle initial may be new, but must not contradict.
    return {*name.initials} <= {*others} or {*others} <= {*name.initials}


def _may_inflect(words: tuple[str, ...], written: tuple[str, ...], person: Person) -> bool:
    """`Nowaka` is a case of `Jan Nowak`, but `Daniela Kern` is not one of `Daniel Kern`."""
    changed = [(word, form) for word, form in zip(words, written, strict=True) if word != form]
    if len(changed) > 1:
        return True
    return all(
        word == person.words[-1]
        or (len(words) == 1 and not (form[-1] in "aeа" and form[:-1] in (word, word[:-1])))
        or len(form) > len(word) + 1
        for word, form in changed
    )
