import pickle

import nerclust
from nerclust import ClusterFeatures
from tests.helpers import contents, token_lists, write_lines


def labelled(path):
    """Sentences whose last word but one is called an entity."""
    rows = [
        "".join(
            f"{word}\t{'B-X' if at == len(words) - 2 else 'O'}\n" for at, word in enumerate(words)
        )
        for words in token_lists(path)[:40]
    ]
    return write_lines("labels.conll", rows)


def test_a_run_gets_the_tables_of_its_texts_language(bitext, clusters):
    def tables(text, **options):
        run = nerclust.train_ner(labelled(text), "run", clusters=clusters, **options)
        return contents(run, "clusters.*")

    german, english = bitext
    assert tables(english) == tables(english, language="en") != tables(english, language="de")
    assert tables(german) == tables(german, language="de")


def test_cluster_features_keep_the_language_of_their_first_sentences(bitext, clusters):
    german, english = (token_lists(path)[:20] for path in bitext)
    named = ClusterFeatures(clusters.path, language="en")
    fitted = pickle.loads(pickle.dumps(ClusterFeatures(clusters.path).fit(english)))
    assert fitted.transform(german) == named.transform(german)
    assert ClusterFeatures(clusters.path).transform(english) == named.transform(english)
    assert ClusterFeatures(clusters.path).transform(german) != named.transform(german)


def test_cluster_features_wait_for_sentences_of_any_kind(bitext, clusters):
    english = token_lists(bitext[1])[:20]
    expected = ClusterFeatures(clusters.path, language="en").transform(english)
    assert ClusterFeatures(clusters.path).fit().transform(english) == expected
    fitted = pickle.loads(pickle.dumps(ClusterFeatures(clusters.path).fit(iter(english))))
    assert fitted.transform(english) == expected
