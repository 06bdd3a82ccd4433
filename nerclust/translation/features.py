"""The features of the log-linear model, and their weights before tuning."""

MAX_PHRASE = 20  # words on either side

FIRST_WEIGHTS = {
    "source_given_target": 0.2,
    "source_words": 0.2,
    "target_given_source": 0.2,
    "target_words": 0.2,
    "phrases": 0.2,
    "shared": 0.0,  # phrase pairs that both aligners found
    "words": 1.0,
    "copied": -5.0,
    "distortion": -0.3,
    "monotone_after": 0.3,
    "swap_after": 0.3,
    "discontinuous_after": 0.3,
    "monotone_before": 0.3,
    "swap_before": 0.3,
    "discontinuous_before": 0.3,
}
LANGUAGE_MODELS_WEIGHT = 0.5  # split equally among the language models

# Indices into a feature vector. Those before `DISTORTION` depend on the phrase pair alone.
PHRASES, SHARED, WORDS, COPIED, DISTORTION, AFTER = range(4, 10)
BEFORE, LANGUAGE_MODELS = AFTER + 3, AFTER + 6
