"""Model-written sentences, and the ways a test garbles them."""

FRENCH = "La crêpière électrique arrive déjà, prête à l’emploi dès Noël."
GERMAN = "Größere Töpfe für die Küche gibt es nächste Woche."
POLISH = "Żółty czajnik będzie dostępny w środę, zapłać później."
CZECH = "Příští týden přivezeme čerstvé koření a růžový pepř."
TURKISH = "Yeni çaydanlık satışta, kargo ücreti ödemeden sipariş ver, değiş."
RUSSIAN = "Новый чайник поступит в продажу на следующей неделе."
GREEK = "Το νέο μπρίκι θα είναι διαθέσιμο την επόμενη εβδομάδα."
HEBREW = "הקומקום החדש יגיע לחנות בשבוע הבא"
ARABIC = "سيصل الإبريق الجديد إلى المتجر الأسبوع القادم"
THAI = "กาน้ำใบใหม่จะวางขายในสัปดาห์หน้า"
JAPANESE = "新しい急須は来週から店頭に並びます。どうぞご覧ください。"
CHINESE = "新茶壶将于下周开始销售，欢迎大家前来选购。"
TAIWANESE = "新茶壺將於下週開始銷售，歡迎大家前來選購。"
KOREAN = "새 주전자는 다음 주부터 매장에서 판매합니다."

# WHATWG name, Python codec, text
LEGACY = [
    ("windows-1252", "cp1252", FRENCH),
    ("windows-1252", "cp1252", GERMAN),
    ("iso-8859-2", "iso8859-2", POLISH),
    ("windows-1250", "cp1250", CZECH),
    ("windows-1254", "cp1254", TURKISH),
    ("windows-1251", "cp1251", RUSSIAN),
    ("koi8-r", "koi8-r", RUSSIAN),
    ("ibm866", "cp866", RUSSIAN),
    ("windows-1253", "cp1253", GREEK),
    ("windows-1255", "cp1255", HEBREW),
    ("windows-1256", "cp1256", ARABIC),
    ("windows-874", "cp874", THAI),
    ("shift_jis", "cp932", JAPANESE),
    ("euc-jp", "euc_jp", JAPANESE),
    ("gbk", "gbk", CHINESE),
    ("big5", "big5", TAIWANESE),
    ("euc-kr", "cp949", KOREAN),
]
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4


def html(content, meta=None, lang=None):
    tag = f'<meta charset="{meta}">' if meta else ""
    attribute = f' lang="{lang}"' if lang else ""
    return f"<!DOCTYPE html><html{attribute}><head>{tag}</head><body><p>{content}</p></body></html>"


def labelled(charset, media_type="text/html"):
    return f"{media_type}; charset={charset}" if charset else media_type


def read_bytewise(data, codec="cp1252"):
    """As browsers and MySQL do: a byte that the code page lacks keeps its number."""
    return "".join(bytes([byte]).decode(codec, "ignore") or chr(byte) for byte in data)


def misread(text, codec="cp1252"):
    return read_bytewise(text.encode(), codec)
