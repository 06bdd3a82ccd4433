"""Classes of characters, for version 1 of the syntax of `regex`."""

# Scripts without spaces between words get a token for each character.
UNSPACED_CHARACTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
# These do not show either, but Persian and Indic words and emoji are spelled with them.
JOINER = r"[\p{Join_Control}\p{Variation_Selector}\U000e0020-\U000e007f]"
INVISIBLE_CHARACTER = (
    rf"[[\p{{Default_Ignorable_Code_Point}}\p{{Noncharacter_Code_Point}}]--{JOINER}]"
)
WORD_CHARACTER = rf"[[\p{{L}}\p{{M}}\p{{N}}{JOINER}]--{UNSPACED_CHARACTER}]"
