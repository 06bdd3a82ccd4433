import pytest

from nerclust import DataError, Document
from nerclust.formats.plain.wit3 import looks_like_wit3, wit3_sentences
from nerclust.tokenization import tokenizer
from nerclust.tokenization.tokenizer import Tokenizer, tokenize_lines
from tests.helpers import split


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("de", "„Gut“, sagte Dr. Öz (SPD).", "„ Gut “ , sagte Dr. Öz ( SPD ) ."),
        ("de", "Am 3. Mai kamen ca. 1.200,5 bzw. 4%.", "Am 3. Mai kamen ca. 1.200,5 bzw. 4 % ."),
        ("de", "Er wurde 19. Dann kam 1990. Es ging.", "Er wurde 19 . Dann kam 1990 . Es ging ."),
        ("de", "Ost- und US-Firmen, z.B. AT&T...", "Ost- und US-Firmen , z.B. AT&T ..."),
        ("de", "Schreib an a.b@example.org!", "Schreib an a.b@example.org !"),
        ("de", "Ko\u0308ln/Bonn: 2:1", "Köln / Bonn : 2:1"),
        ("en", "Mr. O'Neil's dog didn't bark.", "Mr. O'Neil 's dog didn 't bark ."),
        ("fr", "Aujourd'hui, l’été jusqu'à M. Roy.", "Aujourd'hui , l’ été jusqu' à M. Roy ."),
        ("tr", "İzmir'de 3. sınıf bitti.", "İzmir 'de 3. sınıf bitti ."),
        ("ar", "مَرْحَبًا، كيف حالك؟", "مَرْحَبًا ، كيف حالك ؟"),
        ("de", "Hi👩\u200d🚒👍🏽🇩🇪🇫🇷!", "Hi 👩\u200d🚒 👍🏽 🇩🇪 🇫🇷 !"),
        ("de", "Ida1️⃣Ole #️⃣ ❤️-Ulm", "Ida 1️⃣ Ole #️⃣ ❤️ - Ulm"),
        ("he", 'ב"הארץ" אמר "כן" \'דוד\'', 'ב " הארץ " אמר " כן " \' דוד \''),
        ("de", "Ulm·Bonn ‚gut‘ Name:Ida", "Ulm · Bonn ‚ gut ‘ Name : Ida"),
        ("en", "Ida´s O´Neil", "Ida ´s O´Neil"),
        ("fi", "EU:n ja YK:ssa", "EU:n ja YK:ssa"),
        ("he", "תל־אביב", "תל־אביב"),
        ("ko", "서울에 3.5일 있었다. 좋다!", "서울에 3.5일 있었다 . 좋다 !"),
    ],
)
def test_tokens(language, text, tokens):
    assert Tokenizer(language).spaced([text]) == [tokens]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'Titel\n\nDr. Roth kam am 2. Juni.\nEr rief: "Halt!" "Wer?", fragte sie. Ende',
            'Titel | Dr. Roth kam am 2. Juni . | Er rief : " Halt ! " | '
            '" Wer ? " , fragte sie . | Ende',
        ),
        ("मीरा है। राहुल है।", "मीरा है । | राहुल है ।"),
        ("یہ گھر ہے۔ وہ آیا۔", "یہ گھر ہے ۔ | وہ آیا ۔"),
        ("am 3. mai kam dr. öz aus ulm. da", "am 3. mai kam dr. öz aus ulm . | da"),
        ("ER SAH DR. ÖZ AM 3. MAI. DA", "ER SAH DR. ÖZ AM 3. MAI . | DA"),
        (
            "Da sprach Katharina\r\nRoth mit der Presse\r\nüber Ulm",
            "Da sprach Katharina Roth mit der Presse über Ulm",
        ),
        (
            "Es gilt nun wohl der Abs.\n2 in Ulm und in\nBonn",
            "Es gilt nun wohl der Abs. 2 in Ulm und in Bonn",
        ),
        ("Gäste:\n- Ida Kern\n- Ole Roth", "Gäste : | Ida Kern | Ole Roth"),
        ("Gäste:\n• Ida Kern\n• Ole Roth", "Gäste : | • Ida Kern | • Ole Roth"),
        ("Von Sra. J. Gil kam Plan B. Er half", "Von Sra. J. Gil kam Plan B . | Er half"),
        ("Ost-\nund West, Jean-\nPaul", "Ost- und West , Jean-\nPaul"),
        (
            "# Ida\n> *Bad Ems* __Ulm__ `Bonn` a_b_c 2*3*4",
            "Ida | Bad Ems Ulm Bonn a _ b _ c 2 * 3 * 4",
        ),
        ('[Ida](/a_(b) "t") ![Ole](b.png) [Ulm][1] [[x|Ems]] [b]Au[/b]', "Ida Ole Ulm Ems Au"),
        (
            "Ulm[1], Bonn.[^a] Ems¹˒ Au<sup>2</sup> 5 km² [sic]",
            "Ulm , Bonn . | Ems ˒ Au 5 km² [ sic ]",
        ),
        ("<P class=a>Ida</P><!-- x --><script>a<b</script>Ole<br/>", "Ida | Ole"),
        (
            "[9:30][Ida Kern] a <LOD in Ulm p=1 da >b",
            "[ 9:30 ] [ Ida Kern ] a < LOD in Ulm p = 1 da > b",
        ),
        ('[Ida][k] [![Au](a.png)](/b) **[Ulm](/c)**\n[k]: http://x.de "K"', "Ida Au Ulm"),
        ("|Name|Ort|\n|---|:-:|\n|Ida|Ulm|", "Name | Ort | Ida | Ulm"),
        ("<Ort>Ulm</Ort> <td nowrap><a x='1<2'>Au</a><a x=y>Ems", "Ulm | Au | Ems"),
        ("Ida<br>\nund \x1b[1;31m\x1b[KUlm\x1b(B [http://x.de Au]", "Ida und Ulm Au"),
        ("<Ida Kern> <ida@kern.de> 1 < 2", "< Ida Kern > ida@kern.de 1 < 2"),
        ("&Uuml;ber Andr&eacute;&nbsp;Öz \x1b[1mUlm\x1b[0m", "&Uuml;ber Andr&eacute; Öz Ulm"),
    ],
)
def test_running_text_splits_into_sentences_of_what_a_reader_sees(text, expected):
    assert split(Tokenizer("de"), text) == expected


def test_a_word_is_whole_across_any_kind_of_break():
    breaks = "-<br>\n", "-<br/>", "<wbr>", "-\n\f", "\u2011\n", "-\u2028", "&amp;shy;"
    assert Tokenizer().spaced([f"Frank{gap}reich" for gap in breaks]) == ["Frankreich"] * 7
    assert Tokenizer().spaced(["Frankfurt-\nOder"]) == ["Frankfurt-Oder"]


def test_tokens_are_looked_up_in_their_tidy_form():
    text = "Frank-\r\n reich FRANK-\nREICH Jean-\nPaul "
    text += "U\xadl\u200bm M&#252;n¬\nchen Soﬁa A\u2011B می\u200cرود"
    expected = "Frankreich FRANKREICH Jean-Paul Ulm München Sofia A-B می\u200cرود"
    assert Tokenizer("de").spaced([text]) == [expected]


@pytest.mark.parametrize(
    "piece",
    ["wort ", "WORT ", "東", "<!--", "[a](", "<a b=", " *a", "a.", "a\n", "x[a]:/", "<a b "],
)
def test_text_without_an_end_is_cut_into_pieces(piece):
    (document,) = Tokenizer("de").tokenized([Document(piece * 20_000)])
    assert 0 < max(map(len, document.sentence_tokens())) <= 300


def test_threads_keep_every_line_in_its_place(monkeypatch):
    monkeypatch.setattr(tokenizer, "_LINES_PER_TASK", 2)
    lines = ["a,b", "", "c\u2028d", "e!", " "]
    assert list(tokenize_lines(lines, Tokenizer("de"), 2)) == ["a , b", "", "c d", "e !", ""]


@pytest.mark.parametrize(
    "content",
    [
        '<?xml version="1.0"?>\n<mteval><title>T</title>\n'
        '<seg id="1"> A &amp; B & C\n</seg><seg id="2"/>\n'
        '<seg id="3">D</seg></mteval>',
        "<url>u</url>\n<talkid>1</talkid>\nA & B & C\n\n<title>T</title>\nD",
    ],
)
def test_wit3_gives_the_sentences_and_no_metadata(content):
    assert looks_like_wit3(content.split("\n"))
    assert list(wit3_sentences(content.split("\n"), "f")) == ["A & B & C", "", "D"]


def test_markup_with_two_languages_is_refused():
    lines = ['<src lang="de"><seg>Haus</seg></src>', '<ref lang="en"><seg>house</seg></ref>']
    with pytest.raises(DataError, match="f: has segments in de and en"):
        list(wit3_sentences(lines, "f"))
