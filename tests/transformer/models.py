"""Tiny models with random weights, and the states that transformers itself gives them."""

from pathlib import Path

import numpy as np

from nerclust.transformer.transformer import Resources, open_transformer

WORDS = ["Anna", "Müller", "wohnt", "in", "Hamburg", "seit", "2024"]
TEXT = [" ".join(WORDS), "a the anna hamburg muller Ulm"] * 3
SIZES = {
    "vocab_size": 400,
    "hidden_size": 16,
    "intermediate_size": 24,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "initializer_range": 0.3,
    "pad_token_id": 0,
}


def save_byte_level_tokenizer(folder):
    """Like ModernBERT's, it has no class of its own, and puts no space before a text."""
    import tokenizers
    import transformers

    trained = tokenizers.ByteLevelBPETokenizer()
    trained.train_from_iterator(
        TEXT, 330, special_tokens=["[PAD]", "[CLS]", "[SEP]"], show_progress=False
    )
    trained.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    backend = tokenizers.Tokenizer.from_str(trained.to_str())
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend).save_pretrained(folder)


def save_model(folder, kind, sizes=SIZES, **settings):
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **sizes | settings)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    save_byte_level_tokenizer(folder)
    return Path(folder)


def states(model, sentences, **resources):
    return states_of(open_transformer(model, Resources(**resources)), sentences)


def states_of(transformer, sentences):
    found = dict(transformer.states(sentences))
    return [found[number] for number in range(len(sentences))]


def plain_states(model, words, layer=2):
    """The means of the whole model's hidden states, for the words as one running text."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    pieces = tokenizer(" " + " ".join(words), return_offsets_mapping=True, return_tensors="pt")
    network = transformers.AutoModel.from_pretrained(model, return_dict=True).float()
    hidden = network(pieces["input_ids"], output_hidden_states=True).hidden_states
    ends = pieces["offset_mapping"][0, :, 1].numpy()
    owners = np.searchsorted(np.cumsum([len(word) + 1 for word in words]), ends)
    owners[[word is None for word in pieces.word_ids()]] = -1
    rows = hidden[layer][0].detach().numpy()
    return np.array([rows[owners == number].mean(0) for number in range(len(words))])
