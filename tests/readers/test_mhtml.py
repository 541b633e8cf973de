import base64
import quopri

import pytest

from pulpie_cli import get
from pulpie_cli.core.errors import EmptyPage, TooLarge, Unreadable
from tests.loopback import Reply
from tests.readers.samples import FOLDER, convert, sample

CHROMIUM = """# Café hours

The café on the fuel pier opens at seven on weekdays and at nine on Sundays. \
See the [fees](https://example.com/fees.html) before you book a table for a crew.

![The pier](https://example.com/dot.svg)

| Day | Opens |
| --- | --- |
| Sunday | 9:00 |

In winter the café is closed on Mondays, and the kiosk sells coffee instead.

```sh
book --table=4
  --crew=6
```
"""


def part(html, location="file:///C:/1/a.htm", charset="utf-8", headers=""):
    body = quopri.encodestring(html.encode(charset)).decode()
    return (
        f"{headers}Content-Location: {location}\nContent-Transfer-Encoding: quoted-printable\n"
        f'Content-Type: text/html; charset="{charset}"\n\n{body}\n'
    )


def mhtml(*parts, headers="", parameters=""):
    start = f'{headers}MIME-Version: 1.0\nContent-Type: multipart/related;\n\tboundary="=_1"'
    body = "".join(f"--=_1\n{each}" for each in parts)
    return f"{start}{parameters}\n\nA web archive.\n\n{body}--=_1--\n".replace("\n", "\r\n")


@pytest.mark.parametrize("name", ["a.mhtml", "a.mht", "a.doc", "a"])
def test_chromium_snapshot_gives_the_main_content_with_its_frame_and_shadow_dom(name):
    assert convert(sample("chromium.mhtml"), name).markdown == CHROMIUM


def test_source_is_the_file_and_not_the_saved_address(site):
    site.pages["/export"] = Reply(sample("chromium.mhtml"), content_type="application/msword")
    page = get(site.url("/export"))
    assert (page.source, page.markdown) == (site.url("/export"), CHROMIUM)


def test_page_with_an_image_part():
    assert get(FOLDER / "cases/mhtml.mhtml").markdown.startswith("# Café opening hours\n\nThis ")


WORD = """<html xmlns:o="urn:schemas-microsoft-com:office:office"><head>
<meta http-equiv=Content-Type content="text/html; charset=windows-1252">
<!--[if gte mso 9]><xml><o:Author>user1</o:Author></xml><![endif]--></head>
<body><div class=WordSection1><h1>Café “Pier”<o:p></o:p></h1>
<p class=MsoListParagraph style='mso-list:l0 level1 lfo1'><![if !supportLists]><span
style='mso-list:Ignore'>1.<span>&nbsp;</span></span><![endif]>Pay 5 €</p>
<p class=MsoNormal><img src="a_files/image001.png" alt="A map"><o:p>&nbsp;</o:p></p>
<p class=MsoNormal>Share</p></div></body></html>"""
CONFLUENCE = """<html xmlns='urn:w3-org-ns:HTML'><head><title>Deploy</title></head><body>
<h1>Deploy</h1><div class="Section1"><p><img class="confluence-embedded-image" src="0a1b"></p>
<pre class="syntaxhighlighter-pre" data-syntaxhighlighter-params="brush: bash">a=1</pre></div>"""
UTF_16 = base64.encodebytes("<h1>Café</h1>".encode("utf-16")).decode()
CASES = {
    "Word keeps everything": (
        mhtml(part(WORD, charset="windows-1252")),
        "# Café “Pier”\n\n1. Pay 5 €\n\n*A map*\n\nShare",
    ),
    "Word without images has one part": (
        f"MIME-Version: 1.0\n{part('<h1>Café</h1>')}",
        "# Café",
    ),
    "Word in UTF-16": (
        mhtml(
            "Content-Transfer-Encoding: base64\n"
            f'Content-Type: text/html; charset="unicode"\n\n{UTF_16}'
        ),
        "# Café",
    ),
    "Confluence": (
        mhtml(part(CONFLUENCE), headers="Message-ID: <1@a>\nSubject: Exported From Confluence\n"),
        "# Deploy\n\n```bash\na=1\n```",
    ),
    "an unknown charset": (mhtml("Content-Type: text/html; charset=idna\n\n<h1>é\n"), "# é"),
    "a byte order mark": ("\ufeff\r\n" + mhtml(part("<h1>A</h1>")), "# A"),
    "the start parameter names the page": (
        mhtml(
            part("<h1>A</h1>"),
            part("<h1>B</h1>", headers="Content-ID: <b>\n"),
            parameters='; start="<b>"',
        ),
        "# B",
    ),
    "links are relative to the saved address": (
        mhtml(part('<h1>A</h1><p>See <a href="c">this</a>.', "https://example.com/a/b")),
        "# A\n\nSee [this](https://example.com/a/c).",
    ),
    "a frameset, as from Excel": (
        mhtml(
            part("<title>Book</title><frameset><frame src=1.htm></frameset>"),
            part("<p>One", "file:///C:/1/1.htm"),
            part("<p>Two", "file:///C:/1/2.htm"),
        ),
        "# Book\n\nOne\n\nTwo",
    ),
    "a frame from another site is not the page's text": (
        mhtml(
            part("<h1>A</h1><p>Text.</p><iframe src=cid:ad></iframe>", "https://example.com/"),
            part("<p>Buy now.", "https://example.net/", headers="Content-ID: <ad>\n"),
        ),
        "# A\n\nText.",
    ),
    "a frame that shows its own page": (mhtml(part("<h1>A</h1><iframe src=a.htm>")), "# A"),
}


@pytest.mark.parametrize("case", CASES)
def test_saved_page_is_converted(case):
    body, expected = CASES[case]
    assert convert(body, "a.doc").markdown == f"{expected}\n"


def test_mail_is_not_taken_for_a_saved_page():
    mail = mhtml(part("<p>Hello"), headers="To: a@example.com\n")
    assert convert(mail, "a.eml").markdown.startswith("To: a@example.com")


NESTED = "".join(f"Content-Type: multipart/related; boundary={n}\n\n--{n}\n" for n in range(2000))
FRAMES = "<iframe src=%s.htm></iframe>" * 30
BAD_FILES = {
    "no page": (mhtml("Content-Type: image/png\n\nx\n"), Unreadable, "holds no web page"),
    "cut short": (sample("chromium.mhtml")[:1200], Unreadable, "cut short"),
    "nested parts": (NESTED, Unreadable, "nested too deeply"),
    "endless headers": (mhtml(part("<p>a", headers="A: b\n" * 200)), Unreadable, "100 headers"),
    "bad parameters": (mhtml(part("<p>a"), parameters="; a*0=1; a*=2"), Unreadable, "is damaged"),
    "only scripts": (
        mhtml(part("<div id=root></div><script src=a.js></script>", "https://example.com/")),
        EmptyPage,
        "is empty",
    ),
    "frames that multiply": (
        mhtml(*(part(FRAMES.replace("%s", str(n + 1)), f"file:///{n}.htm") for n in range(4))),
        TooLarge,
        "--max-archive-mb",
    ),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_bad_file_is_refused(case):
    body, error, cause = BAD_FILES[case]
    with pytest.raises(error, match=cause):
        convert(body, "a.mhtml", max_archive_mb=10)
