"""What a crawl of the example project must give."""

PRODUCTS = {
    "honest-utf8": ("Crème brûlée torch", "19,90 €", "utf-8"),
    "honest-legacy": ("Чайник заварочный", "990 руб.", "koi8-r"),
    "says-latin1": ("Cafetière à piston", "24,99 €", "utf-8 (detected)"),
    "says-utf8": ("Großer Kochlöffel", "4,50 €", "windows-1252 (meta override)"),
    "true-meta": ("Żeliwny garnek", "129 zł", "windows-1250 (meta override)"),
    "undeclared": ("南部鉄器の急須です", "5800円", "shift_jis (detected)"),
    "bom": ("Μπρίκι καφέ", "12 €", "utf-16le"),
    "compressed": ("紫砂茶壶", "168元", "gbk (detected)"),
    "mixed": ("Jamón ibérico", "89 € señal", "utf-8 (mixed with windows-1252)"),
    "stored-garbled": ("Pão de queijo", "R$ 18", "utf-8"),
    "stored-legacy": ("Графин для воды", "450 RUB", "utf-8"),
    "stored-lost": ("Caf\ufffd moulu", "6,20 €", "utf-8 (replacement chars)"),
    "invisible": ("Teapot", "1 299,00 kr", "utf-8"),
}


def products(items):
    return {item["sku"]: (item["name"], item["price"], item["encoding_used"]) for item in items}
