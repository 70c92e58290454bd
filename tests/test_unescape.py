"""CHARSET_UNESCAPE: what is decoded, and what is left alone."""

import pytest

from scrapy_charset.text.unescape import unescape


@pytest.mark.parametrize(
    ("escaped", "plain"),
    [
        ("Black &amp; Decker", "Black & Decker"),
        ("baker&amp;#8217;s &amp;amp;amp; co", "baker’s & co"),
        ("caf\\u00e9 \\u0026amp; th\\u00E9", "café & thé"),
        ("it&#146;s &#x20AC;5", "it’s €5"),
        ("&#55357;&#56832; \\ud83d\\ude00 &#128512;", "😀 😀 😀"),
        ("&quot;Hello&quot;", '"Hello"'),
        ('"Black &amp; Decker"', '"Black & Decker"'),
        ("[New] 5 &lt; 6 &gt; 4, I &lt;3 it", "[New] 5 < 6 > 4, I <3 it"),
        ("Ann &lt;ann@example.com&gt;", "Ann <ann@example.com>"),
        ("AC/DC &amp; R&amp;B/Soul, AT&T &notit; &copy", "AC/DC & R&B/Soul, AT&T &notit; &copy"),
        ("A &amp; B at http://a.example/?a&amp;b", "A & B at http://a.example/?a&amp;b"),
        ('Caf\\u00e9\\nOpen \\"now\\"', 'Café\\nOpen \\"now\\"'),
        ("\\u0427\\u0430\\u0439 1/2", "Чай 1/2"),
    ],
)
def test_what_is_decoded(escaped, plain):
    assert unescape(escaped) == unescape(plain) == plain


@pytest.mark.parametrize(
    "text",
    [
        *("AT&T", "AT&T; P&G;", "?a=1&copy=2", "?a=1&amp;b=2", "a=1&copy=2;b=3", "&#;"),
        *("https://example.com/?a=1&amp;b=2", "/files/Tom &amp; Jerry.pdf", "list?a=1&reg;"),
        *("C:\\u00e9", "c:\\users\\u1234", "\\\\server\\ubeef", "docs\\u2024\\new", ".\\uface"),
        *("Saved in C:\\u2020", "%TEMP%\\u1234", "D:\\Tom &amp; Jerry", "\\\\u00e9"),
        *("<p>A &amp; B</p>", "A &amp; B<br/>", 'A &amp; <a href="x', "<!-- a --> &amp;"),
        *("&lt;script&gt;go()&lt;/script&gt;", "&amp;lt;b&amp;gt;", "\\u003cb\\u003e"),
        *('{"a": "caf\\u00e9 &quot;"}', '["A &amp; B"]', '"caf\\u00e9"', 'f({"a": "\\u00e9'),
        *("{&quot;a&quot;: 1}", "&#0; &#27; \\u0000 \\ud83d &#xD800; &#9999999; &#xFFFF;"),
        "&" + "amp;" * 99,
    ],
)
def test_what_is_left_alone(text):
    assert unescape(text) == text
