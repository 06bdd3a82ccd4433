"""Any model either gives its own hidden states, or is refused with the cause."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from nerclust import DataError
from nerclust.transformer.source import Source
from nerclust.transformer.transformer import Resources, Transformer, open_transformer
from tests.transformer.models import WORDS, plain_states, save_model, states, states_of

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")

MODERN = {"bos_token_id": 1, "cls_token_id": 1, "eos_token_id": 2, "sep_token_id": 2}
XL = {"vocab_size": 400, "d_model": 16, "n_head": 2, "d_inner": 24, "initializer_range": 0.3}


def edit(file, **settings):
    Path(file).write_text(json.dumps(json.loads(Path(file).read_bytes()) | settings))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("modernbert", MODERN),  # It ends in a normalisation.
        ("xlnet", {"sizes": XL, "n_layer": 3}),  # Its longest input is -1.
        ("longformer", {"attention_window": [8, 8, 16]}),
        ("albert", {"embedding_size": 8}),  # Its layers are one and the same.
        ("gpt2", {"pad_token_id": None}),
        ("bert", {"return_dict": False}),
    ],
)
def test_states_are_the_models_own_for_the_running_text(kind, settings):
    folder = save_model("model", kind, **settings)
    short, long = states(folder, [WORDS, WORDS * 50])
    assert short == pytest.approx(plain_states(folder, WORDS), rel=0.002, abs=0.01)
    assert long.shape == (350, 16)


def test_the_later_layers_are_not_run(model, monkeypatch):
    transformer, calls = open_transformer(model, Resources()), []
    layer = transformers.models.bert.modeling_bert.BertLayer
    forward = layer.forward
    monkeypatch.setattr(layer, "forward", lambda *a, **k: calls.append(1) or forward(*a, **k))
    states_of(transformer, [WORDS])
    assert len(calls) == 2


def test_an_older_run_gets_the_states_that_it_was_trained_on():
    """Its words have no spaces before them, and its states have the model's last normalisation."""
    folder = save_model("model", "modernbert", **MODERN)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
    pieces = tokenizer(WORDS, is_split_into_words=True, return_tensors="pt")
    network = transformers.AutoModel.from_pretrained(folder)
    del network.layers[2]
    rows = network(pieces["input_ids"]).last_hidden_state[0].detach().numpy()
    expected = np.array([rows[np.equal(pieces.word_ids(), n)].mean(0) for n in range(len(WORDS))])
    older = Transformer(Source(*Source.of(folder)[:5]), Resources("cache"))
    assert states(folder, [WORDS], cache="cache")[0] != pytest.approx(expected, abs=0.01)
    assert states_of(older, [WORDS])[0] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("has_tokenizer_json", [False, True])
def test_a_cased_bert_keeps_its_case_without_its_settings(model, has_tokenizer_json):
    shutil.copytree(model, "model")
    if has_tokenizer_json:
        transformers.AutoTokenizer.from_pretrained(model).save_pretrained("model")
    Path("model/tokenizer_config.json").unlink()
    assert np.array_equal(states("model", [WORDS])[0], states(model, [WORDS])[0])
    assert Source.of("model").tokenizer == Source.of(model).tokenizer


def test_a_bert_without_capitals_or_settings_lower_cases():
    folder = save_model("model", "bert")
    for file in folder.glob("tokenizer*"):
        file.unlink()
    (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n[unused0]\nulm\n")
    upper, lower, unknown = states(folder, [["Ulm"], ["ulm"], ["x"]])
    assert upper.tobytes() == lower.tobytes() != unknown.tobytes()


@pytest.mark.parametrize(
    ("kind", "settings", "cause"),
    [
        ("t5", {"sizes": {"d_model": 8, "d_ff": 8, "vocab_size": 400}}, "with a decoder"),
        ("vit", {"sizes": {"hidden_size": 12, "intermediate_size": 8}}, "but a vit"),
        (
            "funnel",
            {"sizes": XL, "block_sizes": [1, 1, 1], "architectures": ["FunnelModel"]},
            "no state for each piece",
        ),
        ("xmod", {}, "language unknown"),
        ("bert", {"vocab_size": 100}, "more pieces than the 100"),
        ("bert", {"max_position_embeddings": 4}, "no room"),
    ],
)
def test_a_model_of_no_use_is_refused_at_once(kind, settings, cause):
    with pytest.raises(DataError, match=cause):
        open_transformer(save_model("model", kind, **settings), Resources())


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"num_hidden_layers": 4}, "weights lack encoder.layer.3"),
        ({"intermediate_size": 60}, "dense.bias is not of the size"),
        ({"architectures": ["OwnBert"], "auto_map": {"AutoModel": "own.OwnBert"}}, "never run"),
    ],
)
def test_a_config_that_does_not_fit_the_weights_is_refused(model, settings, cause):
    shutil.copytree(model, "model")
    edit("model/config.json", **settings)
    with pytest.raises(DataError, match=cause):
        open_transformer("model", Resources())


def test_weights_that_are_no_numbers_are_refused(model):
    shutil.copytree(model, "model")
    network = transformers.AutoModel.from_pretrained(model)
    network.encoder.layer[0].output.dense.weight.data[0, 0] = torch.nan
    network.save_pretrained("model")
    with pytest.raises(DataError, match="not numbers"):
        states("model", [WORDS])
