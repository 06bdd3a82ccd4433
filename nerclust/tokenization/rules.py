"""What the tokeniser knows of each language before it has learned anything."""

from functools import cache

# A sign's outcome is the sum of these for the sides that it sticks to.
LEFT, RIGHT = 1, 2


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# After these, a full stop does not end the sentence.
_ABBREVIATIONS = {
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

# In any language these stand before a name, so their full stop never ends a sentence.
TITLES = _words(
    """Dr Dra Dres Drs Prof Profa Mr Mrs Ms Messrs Mme Mlle Mgr Rev Hr Hrn Sra Srta Sres Dña Dª
    Lic Sig Dott Avv Dhr Mevr Mag Ing Doç St Ste Sta Sto Th Ph Wm dr drs prof dott dhr mevr mgr inż
    проф акад Проф Акад тов ул св Св डॉ प्रो د"""
)

# These begin sentences, and are no names. So `Vitamin C. Das` has no initial.
_OPENERS = {
    "de": _words(
        """aber als am auch auf aus bei beim da dabei damit danach dann das dem den denn der die
        dies diese dieser dieses doch dort ein eine er es für hier ich im in mit nach nun seit
        sie und was wenn wie wir zu"""
    ),
    "en": _words(
        """after although as at but by for from he her here his however if in it its on our she
        that the their then there these they this those thus we what when while with you"""
    ),
    "es": _words("después en es esta este no para pero por se tras una"),
    "fr": _words("ce ces cette dans elle elles en il ils je les mais nous on pour puis un une"),
    "it": _words("anche nel nella non poi questa questo una"),
    "nl": _words("dat deze dit een er het hij ik in maar wij zij"),
    "pt": _words("as ele em esta este mas não os para por uma"),
    "tr": _words("ama ancak bir bu daha sonra ve"),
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


@cache
def abbreviations(language: str) -> frozenset[str]:
    return TITLES.union(_ABBREVIATIONS.get(language, ()))


@cache
def openers(language: str) -> frozenset[str]:
    """In lower case. A language without a list of its own has those of all."""
    return _OPENERS.get(language) or frozenset().union(*_OPENERS.values())


def rule_keys(language: str) -> list[str]:
    """The rules of a language, as the keys that the kernels ask for."""
    lists = {
        "abbreviation": abbreviations(language),
        "title": {title.lower() for title in TITLES},
        "opener": openers(language),
        "cue": ORDINAL_CUES.get(language, ()),
        "clitic": _CLITICS.get(language, ()),
        "elision": _ELISIONS.get(language, ()),
        "domain": _DOMAINS,
    }
    keys = {f"{name} {word}" for name, words in lists.items() for word in words}
    keys |= {f"folded {key.lower()}" for key in keys if key.startswith(("abbreviation", "cue"))}
    return sorted(keys) + ["cut-off"] * (language == "de")  # as in `Ost- und Westeuropa`
