"""What tills call things in other languages. English is in the patterns that use these.

Each entry lists Spanish, Portuguese, French, German, Italian, Dutch, Indonesian, Turkish and Hindi
in turn, and then Nordic, Polish and East Asian words. Accents, spaces and letter case do not count.
"""

HEADERS = {
    "order_id": """pedido, número de pedido, id pedido, número de recibo, recibo,
        número de ticket, folio, factura, número de factura, id venta, código venda, id venda,
        número do pedido, número do recibo, cupom fiscal, commande, numéro de commande,
        n° ticket, numéro de reçu, réf. transaction, facture, bestellung, bestellnummer,
        belegnummer, beleg, bonnummer, bon, bon nr, rechnungsnummer, ordine, numero ordine,
        scontrino, numero scontrino, ricevuta, bestelnummer, bestelling, no transaksi,
        nomor transaksi, id transaksi, no struk, no nota, nomor struk, sipariş no, fiş no,
        adisyon no, fatura no, बिल नंबर, बिल संख्या, ऑर्डर संख्या, kvitteringsnummer,
        kvittonummer, ordrenummer, numer paragonu, 取引no, 伝票番号, 订单号, 주문번호""",
    "item": """producto, artículo, nombre del producto, plato, descripción, produto, artigo,
        nome do produto, descrição, produit, désignation, libellé, artikel, produkt,
        artikelname, bezeichnung, beschreibung, prodotto,
        piatto, articolo, descrizione, omschrijving,
        artikelnaam, produk, barang, nama produk, nama barang, nama menu, ürün, ürün adı,
        वस्तु, आइटम, उत्पाद, vare, navn, namn, nazwa towaru, 商品名, メニュー名, 商品名称,
        菜品名称, 상품명""",
    "variant": "variante, variasi, varian, varyant",
    "quantity": """cantidad, unidades, quantidade, qtd, qtde, quantité, qté, menge, anzahl,
        stück, quantità, qtà, aantal, hoeveelheid, kuantitas, jumlah barang, jumlah produk,
        miktar, adet, मात्रा, antal, antall, ilość, 数量, 個数, 注文数量, 수량""",
    "amount": """ventas netas, venta neta, neto, importe neto, base imponible,
        vendas líquidas, valor líquido, ventes nettes, total ht, montant ht, prix ht, ca ht,
        netto, nettoumsatz, nettobetrag, umsatz netto, imponibile, vendite nette, netto omzet,
        penjualan bersih, net satış, net tutar, शुद्ध बिक्री, 純売上, 순매출""",
    "total": """importe, ingresos,
        monto, ventas, venta, valor total, valor final, vendas, faturamento,
        receita,
        montant, ventes, chiffre d'affaires, betrag, umsatz, gesamt, summe, gesamtpreis,
        importo, totale, vendite, incasso, bedrag, totaal, omzet, penjualan, total harga,
        tutar, toplam, ciro, toplam tutar, राशि, कुल, बिक्री, beløb, belopp, omsætning,
        wartość, 金額, 売上, 売上金額, 金额, 销售额, 금액""",
    "gross": """ventas brutas, vendas brutas, valor bruto, ventes brutes, vendite lorde,
        penjualan kotor, brüt satış, ara toplam, सकल बिक्री""",
    "unit_price": """precio unitario, preço unitário, valor unitário, prix unitaire,
        einzelpreis, stückpreis, prezzo unitario, stukprijs, prijs per stuk, harga satuan,
        birim fiyat, दर, stykpris, cena jednostkowa, 単価, 单价, 단가""",
    "price": "precio, preço, prix, preis, prezzo, prijs, harga, fiyat, मूल्य, कीमत, pris, cena, 価格",
    "with_tax": """total con iva, total ttc, prix ttc, montant ttc, brutto, bruttoumsatz,
        umsatz brutto, bruttobetrag, totale ivato, totaal incl btw, genel toplam,
        kdv dahil tutar""",
    "discount": """descuento, descuentos, desconto, descontos, remise, remises, réduction,
        rabatt, rabatte, nachlass, sconto, sconti, korting, diskon, potongan, indirim,
        iskonto, छूट, rabat, 値引, 割引, 折扣, 할인""",
    "refund": (
        "reembolsos, devoluciones, devoluções, remboursements, rimborsi, pengembalian, iadeler"
    ),
    "tax": """iva, impuesto, impuestos, imposto, impostos, tva, taxe, mwst, ust, steuer,
        mehrwertsteuer, imposta, btw, pajak, ppn, kdv, vergi, कर, जीएसटी, moms, mva, 消費税,
        内消費税""",
    "fee": (
        "propina, gorjeta, frete, pourboire, trinkgeld, mancia, fooi, ongkir, bahşiş, drikkepenge"
    ),
    "timestamp": """fecha, fecha y hora, data, data e hora, data da venda, datum, tanggal,
        tarih, दिनांक, तारीख, dato, 日付, 会計日, 日期, 날짜""",
    "week": "semana, semaine, woche, settimana, minggu, hafta",
    "month": "mes, mês, mois, monat, mese, maand, bulan, ay, महीना, माह",
    "time": "hora, heure, uhrzeit, zeit, ora, tijd, waktu, jam, saat, समय, tid, 会計時間, 時間",
    "outlet": """tienda, sucursal, local, loja, id loja, filial, unidade, magasin, boutique,
        établissement, point de vente, filiale, standort, negozio, punto vendita, winkel,
        vestiging, toko, cabang, gerai, mağaza, şube, दुकान, शाखा, butik, 店舗, 门店, 매장""",
    "till": "caja, tpv, caixa, pdv, caisse, kasse, cassa, kassa, kasa",
    "channel": "canal, tipo de pedido, kanal, canale, kanaal, tipe pesanan, sipariş türü",
    "category": "categoría, catégorie, kategorie, warengruppe, kategori, श्रेणी, カテゴリー名",
    "status": "estado, estatus, situação, statut, état, stato, durum, स्थिति",
    "type": "tipo, tipo de recibo, typ, tipe, tür",
    "currency": "moneda, moeda, devise, währung, valuta, mata uang, para birimi",
    "cost": "costo, coste, custo, coût, kosten, kostprijs, hpp, maliyet, लागत",
    "count": """pedidos, boletas, commandes, bestellungen, ordini, scontrini, bonnen, transaksi,
        客数""",
}
# Parts of headers.
IRRELEVANT = """beneficio, costo, coste, margen, pago, lucro, custo, pagamento, bénéfice,
    marge, coût, paiement, gewinn, kosten, zahlung, zahlart, profitto, margine, winst, betaal,
    laba, keuntungan, pembayaran, maliyet, ödeme, लाभ, भुगतान, taux, steuersatz, aliquota,
    comentario, observ"""
PEOPLE = """cliente, consumidor, comprador, acheteur, käufer, pembeli, kunde, klant, pelanggan,
    müşteri, ग्राहक, teléfono, telefon, téléphone,
    celular, handy, vendedor, mesero, cajero, serveur, vendeur, kellner, mitarbeiter,
    cameriere, medewerker, kasir, garson, correo, dirección, endereço, adresse, alamat"""
SERVICES = """envío, entrega, servicio, serviço, livraison, liefergebühr, versand, versandkosten,
    consegna, spedizione, coperto, bezorgkosten, layanan, teslimat, 送料"""
INSIDE = "incluido, incluso, dont, enthaltene, inclusa, dahil, 内消費税"  # said of a tax
RATE = "tasa, alíquota, taux, satz, aliquota, tarief, tarif, oranı, sats"
WITH_TAX = "con iva, iva incluido, com iva, ttc, brutto, inkl mwst, ivato, incl btw, kdv dahil"
WITHOUT_TAX = "sin iva, sem iva, ht, ohne mwst, exkl mwst, senza iva, excl btw, kdv hariç"
PROFIT = "beneficio, ganancia, utilidad, lucro, bénéfice, gewinn, profitto, winst, laba, लाभ"
# Whole cells.
YES = "sí, si, sim, oui, ja, sì, ya, evet, हाँ, tak, はい, 是, 예"
NO = "não, nao, non, nein, nee, tidak, hayır, नहीं, nej, nei, nie, いいえ, 否, 아니오"
# Parts of statuses.
VOID = "anulad, cancelad, annul, storn, geannuleerd, batal, iptal, रद्द, estornad, makuler, 取消"
# Whole statuses.
FREE = "cortesía, invitación, offert, gratis, omaggio, ikram"
REFUND = """reembolso, devolución, devolução, remboursement, retour, avoir, rückerstattung,
    retoure, gutschrift, rimborso, reso, terugbetaling, pengembalian, retur, iade, वापसी,
    refusion, 返品"""
SOLD = """venta, pagado, cerrado, completado, entregado, venda, pago, fechado, concluído,
    concluída, entregue, vente, payé, terminé, livré, réussi, verkauf, bezahlt, abgeschlossen,
    geliefert, vendita, pagato, chiuso, completato, verkoop, betaald, voltooid, penjualan, lunas,
    selesai, satış, ödendi, tamamlandı, बिक्री, पूर्ण, salg"""
# These go into patterns as they stand, so their accents count.
TOTALS = (
    "totales|totais|total geral|total general|total général|totaux|gesamt|gesamtergebnis"
    "|gesamtsumme|summe|zwischensumme|totale|totale complessivo|totali|totaal|eindtotaal|jumlah"
    "|toplam|genel toplam|कुल|योग|i alt|totalt|summa|razem|合計|合计|합계"
)
PAGE = "page|página|pagina|seite|halaman|sayfa|पृष्ठ"
# Where month names and currency symbols are looked up.
LOCALES = (
    *("es", "pt", "fr", "de", "it", "nl", "id", "tr", "hi"),
    *("da", "sv", "pl", "cs", "ro", "hu", "ms", "ru", "ja", "zh", "en_ZA", "en_KE", "es_PE"),
)


PLATFORMS = (
    "zomato|swiggy|uber ?eats|magicpin|ondc|deliveroo|doordash|grubhub|just ?eat|rappi|ifood|glovo"
    "|wolt|grabfood|gofood|talabat"
)


UNITS = {
    0.01: "cents|paise|pence",
    1e3: "k|thousands?|000s?",
    1e5: "l|lakhs?|lacs?",
    1e6: "m|mn|mm|mio|millions?",
    1e7: "cr|crores?",
    1e9: "bn|billions?",
}
# In a header, a unit of one or two letters needs brackets or a currency: "Sales (k)", "Sales $m".
_ANY = "|".join(UNITS.values())
IN_UNITS = (
    rf"(?:(?<=[(\[₹$£€'’])|(?<=\bin)|(?<=\brs)|(?<=\brs\.)|(?<=\b(?:inr|usd|eur|gbp)))\s*({_ANY})\b"
    r"(?=[\s.)\]₹$£€]*$)|\b(?:in )?(thousands?|lakhs?|lacs?|millions?|crores?|billions?"
    r"|cents|paise|pence)\b"
)


def entries(words: str) -> list[str]:
    return [word.strip() for word in words.split(",")]
