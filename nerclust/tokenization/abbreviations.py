"""Words after which a full stop does not end the sentence."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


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
