import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust.features.gazetteer import Gazetteer, read_gazetteer
from nerclust.formats.name_list import read_names
from tests.helpers import feature_names, names_file, write, write_lines


def test_a_gazetteer_carries_labels_to_unseen_names_and_moves_with_the_run():
    (train, seen), (test, unseen) = names_file("a", range(200)), names_file("b", range(200, 260))
    names = write_lines("names", [line.replace("\t", "\ttype").upper() for line in seen + unseen])
    nerclust.train_ner(train, "run", gazetteers=names)
    names.unlink()
    assert nerclust.open_run("run").evaluate(nerclust.read_labelled(test)).f1 > 95


def test_a_gazetteer_that_matches_nothing_gets_a_warning(command):
    arguments = "train-ner", write("train", "in O\nUlm B-LOC\n"), "-o", "run", "--gazetteer"
    assert "none of its names" in command(*arguments, write("names", "Ulm,LOC\n")).err
    assert not command(*arguments, write("names", "Ulm\tLOC\n")).err


def test_a_gazetteer_from_a_spreadsheet_is_read_or_refused():
    quoted = read_names(write("g", '"St. Gallen"\t"LOC"\n"Ida"\n'), "utf-8")
    assert quoted == {"st.gallen": ["LOC"], "ida": ["name"]}
    inverted = read_names(write("g", "Kerr, Ida\nBerg, Eva\n"), "utf-8")
    assert list(inverted) == ["kerr,ida", "berg,eva"]
    with pytest.raises(nerclust.DataError, match="g:2: expected `name`"):
        read_gazetteer(write("g", "Ulm\tLOC\n\tPER\n"), "utf-8")
    with pytest.raises(nerclust.DataError, match="g:2: the quote in"):
        read_names(write("g", 'Ulm\tLOC\n"Bad\nEms"\tLOC\n'), "utf-8")
    with pytest.raises(nerclust.DataError, match="g: commas or semicolons"):
        read_gazetteer(write("g", "St. Gallen;LOC\nIda;PER\n"), "utf-8")


def test_a_gazetteer_marks_the_longest_name_however_it_is_tokenised():
    gazetteer = read_gazetteer(write("g", "St. Gallen\tLOC\r\nSt.\nGallen\tPER\n"), "utf-8")
    (found,) = feature_names([gazetteer], [["in", "St", ".", "Gallen", "gallen"]])
    names = "LOC=B upper", "LOC=I upper", "LOC=E upper", "PER=S lower"
    assert found == [[], *([f"gazetteer0.{name}"] for name in names)]


@given(
    st.sets(st.text("ab", min_size=1, max_size=4), min_size=1),
    st.lists(st.text("ab ", max_size=2), min_size=1),
)
def test_matches_are_the_longest_runs_of_whole_tokens_from_left_to_right(names, tokens):
    keys, expected, start = ["".join(token.split()) for token in tokens], "", 0
    while start < len(keys):
        ends = [end for end in range(start + 1, len(keys) + 1) if "".join(keys[start:end]) in names]
        length = max(ends, default=start) - start
        expected += ["O", "S", f"B{'I' * (length - 2)}E"][min(length, 2)]
        start += max(length, 1)
    (found,) = feature_names([Gazetteer.of({name: ["X"] for name in names}, 0)], [tokens])
    assert "".join(own[0].partition("=")[2][0] if own else "O" for own in found) == expected


@pytest.mark.parametrize(
    "top",
    [
        "# Orte\n",
        "```tsv\n",
        "Name\tType\n",
        "Orte im Süden\n",
        "Orte:\n// alt\n",
        "Orte\n\nOrt\tTyp\n",
    ],
)
def test_a_title_or_a_comment_is_no_name(top):
    found = read_names(write("names", f"{top}Ulm\tLOC\n#Wien\tLOC\n"), "utf-8")
    assert found == {"ulm": ["LOC"], "#wien": ["LOC"]}


def test_our_learner_also_sees_the_names_beside_a_token():
    gazetteer = read_gazetteer(
        write("g", "Ida\tfirst\nKern\tlast\nKern\tplace\n"), "utf-8", 0, "adagrad"
    )
    (_, (ida, kern, rest), ()) = feature_names([gazetteer], [["Kern"], ["Ida", "Kern", "kam"], []])
    assert {"gazetteer0[0,-1]=first S upper|edge", "gazetteer0[1]=last+place S upper"} < {*ida}
    assert "gazetteer0[0,-1]=last+place S upper|first S upper" in kern
    assert rest == ["gazetteer0[-1]=last+place S upper"]
    assert feature_names([gazetteer], [["kam"]]) == [[[]]]
