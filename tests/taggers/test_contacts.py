import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nerclust.documents.document import Document
from nerclust.documents.span import Span, flattened
from nerclust.taggers.contacts import Contacts
from nerclust.taggers.step import Request


def found(text, *earlier, types=()):
    document = Document(text).with_predicted(list(earlier))
    (tagged,) = Contacts()([document], Request(in_markup=True, types=types))
    return [span for span in tagged.entities if span not in earlier]


def masked(text, *earlier, types=()):
    for span in reversed(flattened(found(text, *earlier, types=types))):
        text = f"{text[: span.start]}[{span.type}]{text[span.end :]}"
    return text


WHOLE = {
    "DATE": "21.06.1967|03.04.19|3.4.19|3/2019|03/19|12.-15.3.2019|12.03.-15.03.2019|2019-03-11"
    "|2012-10-01T00:46:43Z|2/19/1956|7/5/81|3. 4. 2019|3.III.2019|24.12.|3. März 2019|3. Jänner"
    "|3. MAERZ 2019|3.-5. Okt. 2019|March 3rd, 2019|3rd of March|Sept. 2019|May 12|03-MAR-19"
    "|3 de marzo de 2019|abril de 2011|31-mayo-2004|1er février 2019|3 fevrier 2019|3 марта 2019"
    "|марте 2019|marcu 2019|3 sie 2019|3. maaliskuuta 2019|2019. március 3|3 Μαρτίου 2019"
    "|3 ARALIK 2019|3 במרץ 2019|٣ مارس ٢٠١٩|३ मार्च २०१९|3 มีนาคม 2562|2019年3月3日|３月３日"
    "|二〇一九年三月三日|令和元年5月|2019년 3월 3일|２０１９／０３／１１|21.&#48;6.1967|Mar '19",
    "PHONE": "0171\u200b555\u200b0142|0171&nbsp;555&nbsp;0143|0171−555−0144|٠١٧١ ٥٥٥ ٠١٤٢"
    "|090ー5550ー0143|（０３）５５５０－０１４２|+1-604-696-5272x565|03.93.92.16.85|01.02.03.04.05"
    "|0171 12-03-19|0171\u202f555\u202f014&#50;|+49 (0)731 161-0|(+34) 600 12 34 56"
    "|0171・555・0142|0171_555_0142",
    "ACCOUNT": "MT84MALT011000012345MTLCAST001S|MT84 MALT 0110 0001 2345 MTLC AST0 01S|8374/03"
    "|SC18 SSCB 1101 0000 0000 0000 1497 USD|gb42nawi04454264788619|12.345.678|X1234567L",
    "CARD": "4111   1111   1111   1111|4111–1111–1111–1111|4111      1111      1111      1111",
    "IP": "8.8.4.4|87.12.4.9|192.168.100.200|10.1.12.19|2001:db8:85a3::8a2e:370:7334"
    "|::ffff:87.12.4.9",
    "EMAIL": "anna&otto@example.com|राहुल@example.in|ผู้ใช้@example.co.th|иван@пример.рф"
    "|山田@例え.jp|ida [at] example [dot] org|ida＠example．org|i\xadda@example.org"
    "|o'hara@example.ie",
    "URL": "example.com/in/ida|t.me/ida|klinik-ulm.de|WWW.EXAMPLE.ORG|https://example.org/?a[b]=c.d"
    "|https://example.org/wiki/Ida_(Ulm)|https://example.org/wiki/山田|EXAMPLE.COM/IDA",
}


@pytest.mark.parametrize(
    ("written", "type"), [(each, type) for type in WHOLE for each in WHOLE[type].split("|")]
)
def test_each_spelling_goes_whole_and_nothing_around_it(written, type):
    for around in "so {}, bitte", "({})", "連絡は{}をご覧ください。":
        assert masked(around.format(written)) == around.format(f"[{type}]")


ORDINARY = (
    "2.5 mg|10/20 mg|1-0-1|1-1-1-1|RR 120/80|version 2.10.12|Python 3.11.7|section 4.2.10|1.2.3.4"
    "|Version 10.2.0.1|1990-1995|2018/19|1.250.000|1.250.300 Euro|€ 12.345.678|150.000-400.000"
    "|3.14159265|12.5 13.1 14.2|10:30:15|a[1::2]|std::vector|Article 6 may apply|3 out of 4"
    "|als sie 2019 kam|Node.js/React|notes.txt|5 mg.kg/day|pH 7.4.|3ヶ月|seit 2000 mg"
    "|ataxia (AT) that|Python 3.10.12"
)


@pytest.mark.parametrize("text", ORDINARY.split("|"))
def test_doses_versions_and_amounts_stay(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<b>0171</b> 555 <i>0145</i>.", "<b>[PHONE]</b> [PHONE] <i>[PHONE]</i>."),
        ('0171 <span class="a b">5550145</span>', '[PHONE] <span class="a b">[PHONE]</span>'),
        ("**0171** 5550145", "**[PHONE]** [PHONE]"),
        ("219-44-\r\n  8371 to", "[PHONE]\r\n  [PHONE] to"),
        ("3 March\n2019", "[DATE]\n[DATE]"),
        ("<td>1234</td><td>5678</td>", "<td>1234</td><td>5678</td>"),
        ('<a href="tel:01715550145">x</a>', '<a href="tel:[PHONE]">x</a>'),
        ("21.06.1967 0171 5550142", "[DATE] [PHONE]"),
        ("01.03.2019-05.03.2019, 01.03.19-05.03.19", "[DATE]-[DATE], [DATE]-[DATE]"),
        ("am 3.4. und seit 2015, ED 5/17", "am [DATE] und seit [DATE], ED [DATE]"),
        ("Fall-Nr.: 48213, Tel. 12345", "Fall-Nr.: [ACCOUNT], Tel. [PHONE]"),
        ("Episodio: 638744, Leukos: 12000", "Episodio: [ACCOUNT], Leukos: 12000"),
        ("17,21.06.1967,42", "17,[DATE],42"),
        ("3. Mai 19, 3. Mai 19 Uhr", "[DATE], [DATE] 19 Uhr"),
        ("<a>Ulm</a><m>i@example.org</m><a>Ulm</a>", "<a>Ulm</a><m>[EMAIL]</m><a>Ulm</a>"),
        (r'"x\nida@example.org \"www.example.org\""', r'"x\n[EMAIL] \"[URL]\""'),
        ("87.12.4.9:8080", "[IP]:8080"),
        ("请写信到12345@example.com谢谢", "请写信到[EMAIL]谢谢"),
        ("ida@example.org로 보내세요", "[EMAIL]로 보내세요"),
    ],
)
def test_what_lies_between_and_around_the_parts_stays(text, expected):
    assert masked(text) == expected


def test_a_date_or_an_ip_that_is_not_wanted_is_no_telephone_number():
    assert not found("01.02.2003, 03.04.19 12.05.19 and 192.168.100.200", types=["PHONE"])


@pytest.mark.parametrize("written", ["34481/97", "0731 161-0", "3 May 2019"])
def test_the_type_that_a_tagger_is_sure_of_wins(written):
    assert masked(written, Span(0, len(written) - 1, "CODE", confidence=0.9)) == "[CODE]"
    assert "CODE" not in masked(written, Span(0, len(written), "CODE", confidence=0.1))


def test_a_place_brings_its_postcode_and_a_street_its_number():
    places = [Span(at, at + size, "LOC", confidence=0.9) for at, size in ((0, 7), (21, 3), (31, 3))]
    assert masked("Ringweg 12a, D-89073 Ulm, 2019 Ulm 3", *places) == (
        "Ringweg [LOC], [LOC] Ulm, 2019 Ulm 3"
    )


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"019.-/:@ \n(+\u200b月", "<b>", "&#48;", "May", "a.de", "2019"])))
def test_no_span_is_empty_or_holds_a_line_break(pieces):
    for span in found(text := "".join(pieces)):
        written = text[span.start : span.end]
        assert written.strip()
        assert "\n" not in written
