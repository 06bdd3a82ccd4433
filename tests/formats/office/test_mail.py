"""A mail comes out as a valid mail without its names, and its words can be restored."""

import base64
import email
import email.policy
import mailbox
import os
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nerclust
from nerclust.errors import DataError
from nerclust.formats.office import mail_headers, mail_parts
from tests.helpers import records, write_lines

NAME = "Jörg Maaßen"
HEAD = b"From: desk@example.org\nSubject: Note\nMIME-Version: 1.0\n"


def rules(*more):
    return f"rules:{write_lines('names.tsv', [f'{NAME}{chr(9)}PER', *more])}"


def parsed(path):
    mail = email.message_from_bytes(Path(path).read_bytes(), policy=email.policy.default)
    for part in mail.walk():
        assert not part.defects
        assert not any(value.defects for value in part.values())
    return mail


def redacted(mail, *more, name="in.eml", **options):
    Path(name).write_bytes(bytes(mail))
    nerclust.redact(rules(*more), name, "out.eml", key="key.jsonl", **options)
    return parsed("out.eml")


def restored():
    nerclust.restore("key.jsonl", "out.eml", "back.eml")
    return parsed("back.eml")


def new_mail(text=f"Dear {NAME}!", **headers):
    mail = EmailMessage()
    for name, value in ({"From": "desk@example.org", "Subject": "Note"} | headers).items():
        mail[name] = value
    mail.set_content(text)
    return mail


def texts(mail):
    return [p.get_content().strip() for p in mail.walk() if p.get_content_maintype() == "text"]


def test_headers_lose_their_names_and_still_parse():
    date = "Mon, 03 Feb 2020 10:00:00 +0100"
    mail = new_mail(To='"Maaßen, Jörg" <jm@example.org>, b@example.org', Subject=f"Für {NAME}")
    mail["Date"], mail["Received"], mail["Message-ID"] = date, "from maassen", "<maassen@x>"
    done = redacted(mail)
    assert done["Subject"] == "Für [PER-1]"
    assert [(one.display_name, one.username) for one in done["To"].addresses] == [
        ("[PER-1]", "[EMAIL-2]"),
        ("", "[EMAIL-3]"),
    ]
    assert done["Date"].datetime.year == 1970
    assert b"maassen" not in Path("out.eml").read_bytes()
    back = restored()
    assert all(back[name] == mail[name] for name in ("From", "To", "Subject", "Date"))
    assert texts(back) == texts(mail)


@pytest.mark.parametrize(
    "sender",
    [b"Ida Kern <a@example.org>", b"a@example.org (Ida Kern)", b"Ida Kern", b"Ida K\xe9rn <a>"],
)
def test_a_display_name_is_a_name_in_the_body_too(sender):
    done = redacted(b"From: %s\nTo: undisclosed-recipients:;\n\nYours, Ida\n" % sender)
    assert "[PER-1]" in done["From"]
    assert texts(done) == ["Yours, [PER-1]"]


def test_rules_and_types_can_keep_a_display_name():
    mail = new_mail(From="Help Desk <a@example.org>")
    assert "Help Desk" in redacted(mail, "Help Desk\tO")["From"]
    assert "Help Desk" in redacted(mail, types=["EMAIL"])["From"]


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-15", "utf-16", "utf-7", "cp850"])
def test_every_alternative_is_redacted_in_any_charset(charset):
    mail = new_mail()
    mail.set_content(f"Grüße, {NAME}".encode(charset), "text", "plain", params={"charset": charset})
    mail.add_alternative("<p><b>Jörg</b> Maa&szlig;en</p>", "html", cte="quoted-printable")
    mail.preamble = "For Maassen"
    done = redacted(mail)
    assert texts(done) == ["Grüße, [PER-1]", "<p><b>[PER-1]</b> [PER-1]</p>"]
    assert done.get_content_type() == "multipart/alternative"
    assert not done.preamble
    assert texts(restored()) == texts(mail)


@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Type: text/plain; charset=utf-8\n\nby J\xf6rg Maa\xdfen",
        b"Content-Type: text/plain; charset=us-ascii\n\nby " + NAME.encode(),
        b"Content-Transfer-Encoding: Base64 \n\n" + base64.b64encode(f"by {NAME}".encode()),
        b"Content-Transfer-Encoding: quoted-printable\r\n\r\nby J=F6rg Ma=\r\na=DFen",
        b"Content-Type: text/plain; format=flowed; delsp=yes\n\nby J\xf6rg Ma \na\xdfen",
        b"Content-Type: multipart/mixed; boundary=missing\n\nby " + NAME.encode(),
    ],
)
def test_a_careless_body_is_read(rest):
    assert texts(redacted(HEAD + rest)) == ["by [PER-1]"]


def test_lines_may_end_in_cr_alone():
    mail = HEAD + b"Content-Transfer-Encoding: quoted-printable\n\nby J=F6rg Ma=\na=DFen!"
    assert texts(redacted(mail.replace(b"\n", b"\r"))) == ["by [PER-1]!"]


def test_attachments_are_redacted_in_turn():
    mail = new_mail("See there.")
    mail.add_attachment(f"über {NAME}".encode("cp1252"), "text", "plain", filename=f"{NAME}.txt")
    mail.add_attachment(new_mail(From="Ida Kern <a@example.org>"))
    mail.add_attachment(bytes(new_mail()), "application", "octet-stream", filename="Maaßen.eml")
    done = redacted(mail)
    assert texts(done) == ["See there.", "über [PER-1]", "Dear [PER-1]!", "Dear [PER-1]!"]
    names = [part.get_filename() for part in done.iter_attachments()]
    assert names == ["[PER-1].txt", "unnamed.eml", "[PER-1].eml"]
    assert b"Kern" not in Path("out.eml").read_bytes()
    back = restored()
    assert texts(back)[1:3] == [f"über {NAME}", f"Dear {NAME}!"]
    assert next(back.iter_attachments()).get_filename() == f"{NAME}.txt"


def test_an_attached_table_keeps_its_columns():
    mail = new_mail()
    mail.add_attachment(f"who;n\n{NAME};3\n".encode("cp1252"), "text", "csv", filename="a.csv")
    assert texts(redacted(mail))[1].split() == ["who;n", "[PER-1];3"]
    assert NAME in texts(restored())[1]


@pytest.mark.parametrize(
    ("type", "name", "content", "counted"),
    [
        ("image/png", "a.png", b"\x89PNG", "pictures"),
        ("application/zip", "a.zip", b"PK\3\4", "attachments of unknown kinds"),
        ("application/pgp-signature", "a.asc", b"text", "signatures"),
        ("application/pkcs7-mime", "a.p7m", b"text", "encrypted parts"),
        ("text/plain", "a.txt", b"{\\rtf1 text}", "attachments that are refused"),
        ("text/plain", "a.txt", b"t\0e\0x\0t\0", "parts that cannot be decoded"),
    ],
)
def test_what_cannot_be_checked_is_left_out_and_counted(type, name, content, counted, caplog):
    mail = new_mail()
    mail.add_attachment(content, *type.split("/"), filename=name)
    assert not redacted(mail).is_multipart()
    assert f"{counted} (1)" in caplog.text


def test_tag_reads_one_alternative_and_says_the_part():
    mail = new_mail(Subject=NAME)
    mail.add_alternative(f"<p>{NAME}</p>", "html")
    mail.add_attachment(NAME, filename="a.txt")
    Path("in.eml").write_bytes(bytes(mail))
    nerclust.tag(rules(), "in.eml", "out.jsonl", format="spans")
    places = [span["place"] for span in records(Path("out.jsonl").read_text())[0]["entities"]]
    assert places == ["Subject", "body", "attachment a.txt"]


def test_a_mail_is_no_prose_under_another_name_or_in_a_pipe():
    mail = new_mail()
    mail.set_content(NAME, cte="base64")
    assert texts(redacted(mail, name="in.txt")) == ["[PER-1]"]
    reading, writing = os.pipe()
    os.write(writing, bytes(mail))
    os.close(writing)
    nerclust.redact(rules(), f"/dev/fd/{reading}", "piped.eml")
    os.close(reading)
    assert texts(parsed("piped.eml")) == ["[PER-1]"]


def test_a_mailbox_stays_one():
    box = mailbox.mbox("in.mbox")
    for text in f"From {NAME}\nTo: all", "Nothing":
        box.add(new_mail(text))
    box.close()
    nerclust.redact(rules(), "in.mbox", "out.mbox")
    box = mailbox.mbox("out.mbox")
    bodies = [mail.get_payload(decode=True).strip() for mail in box]
    box.close()
    assert bodies == [b"From [PER-1]\nTo: all", b"Nothing"]


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (b"Content-Type: message/rfc822\n\n" + HEAD, "attached within each other"),
        (b"Content-Type: multipart/mixed; boundary=N\n\n--N\n", "parts within parts"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\n--b\n", "over 2,000 parts"),
    ],
)
def test_a_mail_past_the_limits_is_refused(rest, cause):
    with pytest.raises(DataError, match=f"in.eml: .*{cause}"):
        redacted(HEAD + b"".join(rest.replace(b"N\n", b"%d\n" % n) for n in range(3000)))
    assert not Path("out.eml").exists()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.sampled_from('aö ,;:"\\<>()@=?[]\n'), min_size=1, max_size=90).map(str.split))
def test_any_text_comes_back_from_a_header(words):
    text = " ".join(words) or "a"
    assert mail_headers.header_text(mail_headers.written_text(text)) == text
    assert mail_headers.mailboxes(mail_headers.written_mailbox(text, text)) == [(text, text)]
    assert (
        mail_parts.parsed(mail_parts.single_part(b"", "a/b", f"a{text}a")).file_name == f"a{text}a"
    )
