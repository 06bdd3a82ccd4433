"""Find sentences in tokens that came without any breaks."""

from collections.abc import Sequence

_FINAL_MARKS = {".", "!", "?", "…", "。", "！", "？", "؟", "।"}
_LONGEST = 100  # tokens


def sentence_ends(tokens: Sequence[str], taggings: Sequence[Sequence[str]]) -> list[int]:
    """End at each final mark, or after 100 tokens, unless that cuts an entity of any IOB2 tagging.

    Tokens that could well be one sentence stay one.
    """
    ends = [0]
    for at in range(1, len(tokens)):
        is_final = tokens[at - 1] in _FINAL_MARKS and tokens[at] not in _FINAL_MARKS
        if (is_final or at - ends[-1] >= _LONGEST) and not any(
            tags[at][:2] == "I-" for tags in taggings
        ):
            ends.append(at)
    return [*(ends[1:] if len(ends) > 2 or len(tokens) > _LONGEST else ()), len(tokens)]
