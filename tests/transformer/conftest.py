import pytest

from nerclust.transformer import places
from tests.helpers import token_lists


@pytest.fixture(autouse=True)
def _no_folders_in_memory():
    """Many tests' models have the same weights, and would stand in for each other."""
    places._unnoted.clear()


@pytest.fixture(scope="session")
def model(sample, tmp_path_factory):
    """A tiny BERT with random weights. Its pieces are letters, names and common words.

    As if it had been trained, three components of its embeddings show the types of known names.
    """
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    words = [word for line in token_lists(sample / "parallel.de") for word in line]
    letters = sorted({*"".join(words)})
    common = sorted({word for word in words if len(word) > 1 and words.count(word) > 1})
    labelled = token_lists(sample / "train.conll") + token_lists(sample / "test.conll")
    rows = [row for row in labelled if row and row[1] != "O"]
    common += sorted({word for word, _ in rows} - {*common, *letters})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *common]
    pieces += (f"##{letter}" for letter in letters)
    folder = tmp_path_factory.mktemp("tiny")
    (folder / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    torch.manual_seed(0)
    sizes = {"hidden_size": 40, "intermediate_size": 50, "max_position_embeddings": 66}
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        num_hidden_layers=3,
        num_attention_heads=2,
        initializer_range=0.1,
        **sizes,
    )
    bert = transformers.BertModel(config)
    for word, tag in rows:
        component = ["PER", "LOC", "ORG"].index(tag[2:])
        bert.embeddings.word_embeddings.weight.data[pieces.index(word), component] = 3
    bert.save_pretrained(folder)
    return folder
