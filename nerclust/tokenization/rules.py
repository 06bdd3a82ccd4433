"""What the tokeniser knows of each language before it has learned anything."""

# A sign's outcome is the sum of these for the sides that it sticks to.
LEFT, RIGHT = 1, 2


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# After these, a full stop does not end the sentence.
ABBREVIATIONS = {
    "de": _words(
        """Abb Abs Abt Anm Aufl Bd Bde bspw bzgl bzw ca Chr Co Corp dt Dipl Dr ehem eigtl einschl
        engl etc ev evtl Fa Fr franz frz geb Gebr gegr gem gest ggf griech Hl hl Hr Hrn Hrsg Inc Ing
        inkl insb ital Jh Jhd Jr jun Kap kath lat lt Ltd max med mind Mill Mio Mr Mrd Mrs Ms Nr phil
        Prof rd russ Sen sen sog Sr St Std Str Tel Tsd usw verh vgl Vgl Vol vs zit zzgl
        Feb Febr Apr Aug Sep Sept Okt Nov Dez II III IV VI VII VIII IX XI XII XIII XIV XV XVI"""
    ),
    "en": _words(
        """approx Ave Capt cf Co Col Corp Dept Dr Fig Gen Gov Hon Inc Jr Lt Ltd Messrs Mr Mrs Ms Mt
        pp Prof Rep Rev Sen Sgt Sr St Vol vol vs Jan Feb Apr Aug Sep Sept Oct Nov Dec"""
    ),
    "fr": _words("apr av bd cf chap Dr env éd fig Me Mgr Mlle MM Mme pp Pr St Ste vol"),
    "tr": _words("Alb Av bkz Cad Doç Dr Hz Ltd Mah Md Org Prof Sn Sok Şti Uzm vb vs Yrd"),
}

# In these languages `3.` is an ordinal. Before a capital, only a neighbour shows that it is one.
ORDINAL_CUES = {
    "de": _words(
        """am ans beim das dem den der des die ihr ihre ihrem ihren ihres im ins sein seine seinem
        seinen seines vom zum zur Januar Jänner Februar März April Mai Juni Juli August September
        Oktober November Dezember Jahrhundert Jahrhunderts Jh FC Bundesliga Liga Minute Platz
        Auflage Geburtstag Klasse Spieltag Weltkrieg"""
    ),
    "tr": _words("Cadde Dünya Kolordu Lig Ordu Sokak Yüzyıl"),
}

# English and Turkish put a clitic after an apostrophe, and French before it. `*` is any word.
_CLITICS = {"en": _words("s t d m re ve ll"), "tr": _words("*")}
_ELISIONS = {"fr": _words("c d j l m n s t qu jusqu lorsqu presqu puisqu quelqu quoiqu")}
_DOMAINS = _words("com org net de at ch fr eu")


def rule_keys(language: str) -> list[str]:
    """The rules of a language, as the keys that the kernels ask for."""
    lists = {
        "abbreviation": ABBREVIATIONS.get(language, ()),
        "cue": ORDINAL_CUES.get(language, ()),
        "clitic": _CLITICS.get(language, ()),
        "elision": _ELISIONS.get(language, ()),
        "domain": _DOMAINS,
    }
    keys = {f"{name} {word}" for name, words in lists.items() for word in words}
    keys |= {f"folded {key.lower()}" for key in keys if key.startswith(("abbreviation", "cue"))}
    return sorted(keys) + ["cut-off"] * (language == "de")  # as in `Ost- und Westeuropa`
