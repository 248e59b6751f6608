"""The rules may leave an amount empty, but never get one wrong."""

import random
from decimal import Decimal

import pytest

from chartside.invoices.layout import Cell, Layout
from chartside.invoices.rules import read_by_rules


def read(text):
    """Lines are parted by ";" and columns by "|"."""
    cells = [
        Cell(part.strip(), 150 * column, 150 * column + 100, 14 * line, 10)
        for line, row in enumerate(text.split(";"))
        for column, part in enumerate(row.split("|"))
        if part.strip()
    ]
    return read_by_rules(Layout([cells]))


@pytest.mark.parametrize(
    ("printed", "amount", "currency"),
    [
        ("1,234.56 EUR", "1234.56", "EUR"),
        ("1.234,56 €", "1234.56", "EUR"),
        ("1 234 567,80 Kč", "1234567.80", "CZK"),
        ("CHF 1’234.50", "1234.50", "CHF"),
        ("EUR1,234.56", "1234.56", "EUR"),
        ("1234.56EUR", "1234.56", "EUR"),
        ("1.234,- Kč", "1234", "CZK"),
        ("1.234,-- €", "1234", "EUR"),
        ("₹1,23,456.00", "123456", "INR"),
        ("US$ 12.00", "12", "USD"),
        ("$12.00", "12", None),
        ("-£12.00", "-12", "GBP"),
        ("£-12.00", "-12", "GBP"),
        ("− 12,00 €", "-12", "EUR"),
        ("(£12.00)", "-12", "GBP"),
        ("£(12.00)", "-12", "GBP"),
        ("12,00- €", "-12", "EUR"),
        ("12.00 CR", "-12", None),
        ("....... 12.00", "12", None),
        ("1.234 EUR", None, "EUR"),
        ("1,23,4.00", None, None),
    ],
)
def test_an_amount_is_read_as_people_print_it(printed, amount, currency):
    fields = read(f"Invoice 7; Total | {printed}")
    assert (fields.gross_amount, fields.currency) == (amount and Decimal(amount), currency)


@pytest.mark.parametrize(
    ("sums", "amount"),
    [
        ("Total | 100.00; VAT 20% | 20.00; Amount due | 120.00", "120"),
        ("Subtotal | 100.00; VAT | 20.00; Deposit | 50.00; Total | 70.00", "120"),
        ("Subtotal | 100.00; VAT | 20.00; Voucher | -50.00; Total | 70.00", None),
        ("Deposit paid | 50.00; Balance due | 70.00", None),
        ("Altogether | 120.00; Cheque 4471 | 50.00; Balance due | 70.00", None),
        ("Total | 120.00; Paid | 120.00; Amount due | 0.00", "120"),
        ("Subtotal | 100.00; VAT 20% | 20.00", None),
        ("Total | 100.00; VAT 20% | 20.00", None),
        ("Total | 100.00; plus VAT at the statutory rate", None),
        ("Total | 100.00; VAT 20% | 20.00; Altogether | 120.00", "120"),
        ("Total | 100.00; Sales levy | 8.00; Altogether | 108.00", None),
        ("Invoice amount | 100.00; VAT | 20.00; Altogether | 120.00", "120"),
        ("Total hours | 12.50; Total weight | 3.00; Total | 500.00", "500"),
        ("Base plan | 20.00; Extra seat | 10.00; Total | 30.00", "30"),
        ("Total | 100.00; Total | 250.00", None),
        ("Grand total | 100.00; Grand total | 250.00", None),
        ("Net | 100.00; VAT | 20.00; Total | 120.00; Net | 10.00; VAT | 2.00; Total | 12.00", None),
        ("Subtotal | 100.00; VAT | 20.00; Total | 120.00; Shipping | 5.00; Grand total | 125.00", "125"),
        ("Subtotal | 100.00; VAT | 20.00; Total | 120.00; Card fee | 5.00; Amount due | 125.00", None),
        ("Subtotal | 100.00; Discount | 10.00; Total | 90.00; VAT | 18.00; Total due | 108.00", "108"),
        ("Netto | 100,00; MwSt | 19,00; Brutto | 119,00; 2 % Skonto | 2,38; Zahlbetrag | 116,62", "119"),
        ("Netto | 100,00; MwSt | 19,00; Gesamt | 119,00; Skonto | 2,38; Zahlbetrag | 116,62", "119"),
        ("Total | 120.00 EUR; Total | 3,000.00 CZK", None),
        ("Total | 120.00 EUR | 3,000.00 CZK", None),
        ("Total incl. 20% VAT | 120.00", "120"),
        ("Total | 120.00; Includes VAT of | 20.00", "120"),
        ("Total (includes VAT of 20.00) | 120.00", "120"),
        ("Celkem bez DPH | 100,00; Celkem DPH | 21,00; Celkem vč. DPH | 121,00", "121"),
        ("Celkem | 121,00; Záloha | 121,00; Celkem k úhradě | 0,00", "121"),
        ("Celkem | 121,00; Celkem z toho DPH | 21,00", "121"),
        ("Total | 2 | 150,00", "150"),
        ("Total HT | 100,00", None),
        ("Total HT | 100,00; TVA non applicable", "100"),
        ("Total HT | 100,00; Fidélité | 10,00; En tout | 90,00; TVA non applicable", None),
        ("Total HT | 100,00; Port | 10,00; TVA non applicable", None),
        ("Subtotal | 100.00; Not VAT registered; Paint | 20.00; Altogether | 120.00", None),
        ("Neplátce DPH; Překlad | 70,00; Korektury | 30,00; | 100,00", "100"),
        ("Neplátce DPH; Překlad | 70,00; Korektury | 20,00; | 100,00", None),
        ("Neplátce DPH; Překlad | 70,00; Korektury | 30,00; Sazba | 100,00", None),
        ("Překlad | 70,00; Korektury | 30,00; | 100,00", None),
        ("Total: | EUR | 150.00", "150"),
    ],
)
def test_the_total_is_told_from_the_other_sums(sums, amount):
    assert read(f"Invoice 7; {sums}").gross_amount == (amount and Decimal(amount))


@pytest.mark.parametrize(
    ("page", "amount"),
    [
        ("Credit note 7; Total | 10.00", "-10"),
        ("Credit note 7; Total | -10.00", "-10"),
        ("Example Ltd Credit Note; Total | 10.00", "-10"),
        ("Facture d'avoir n° 7; Total TTC | 10,00", "-10"),
        ("Stornorechnung 7; Gesamt | 10,00", "-10"),
        ("Faktura - dobropis č. 7; Celkem | 10,00", "-10"),
        ("C R E D I T N O T E; Total | 10.00", "-10"),
        ("Refund receipt; Total | 10.00", "-10"),
        ("Gutschrift 7; im Gutschriftverfahren; Gesamt | 10,00", "10"),
        ("Invoice 7; Total | 10.00; Credit note 3 | -4.00; Amount due | 6.00", "10"),
        ("Invoice 7; Total | 10.00; Returns are settled by credit note.", "10"),
        ("Opravný daňový doklad č. 7; Celkem | 10,00", None),
        ("Rechnungskorrektur 7; Gesamt | 10,00", None),
        ("Invoice 7; Total credit | 10.00", None),
        ("Factura de abono 7; Total | 10,00", "-10"),
        ("Abono | 10,00; IVA 21% | 2,10; Total | 12,10", None),  # A refund, or a season ticket.
        ("Faktura korygująca 7; Razem | 10,00", None),
    ],
)
def test_the_sign_follows_the_kind_of_document(page, amount):
    assert read(page).gross_amount == (amount and Decimal(amount))


@pytest.mark.parametrize(
    ("page", "amount", "in_doubt"),
    [
        ("Credit note 7; Total | 10.00", -10, False),
        ("Credit note 7; Total | -10.00", -10, True),
        ("Storno 7; Storno zur Gutschrift 3; Gesamt | 10,00", -10, True),
        ("Invoice 7; Total | -10.00", -10, False),
        ("Rechnungskorrektur 7; Gesamt | -10,00", -10, False),
        ("a; b; c; d; e; f; Tipo documento: TD04 nota di credito; Totale | 10,00", -10, False),
    ],
)
def test_a_printed_credit_note_that_may_reverse_a_credit_is_questioned(page, amount, in_doubt):
    fields = read(page)
    assert (fields.gross_amount, fields.sign_in_doubt) == (amount, in_doubt)


@pytest.mark.parametrize(
    "price",
    [
        "Bruttopreis: 1,5000",
        "Bruttopreis: | 1,5000",
        "Brutto | 1,4950",
        "Bruttopreis: 1,50",
        "Bruttopreis | 15,00 €",
        "Bruttoeinzelpreis: 2",
        "Preis inkl. MwSt. | 1,50",
        "Brutto: 1,4950 €",
        "Bruttogewicht: 12,50",
        "Gross price | 1.50",
        "Prix TTC | 1,50",
        "Cena s DPH | 1,50",
        "Cena brutto | 1,50",
        "Prezzo IVA inclusa | 1,50",
    ],
)
@pytest.mark.parametrize(
    ("sums", "amount"),
    [
        ("", None),
        ("Bruttosumme | -8,79", "-8.79"),
        ("Steuerbetrag | -1,12; Bruttosumme | -8,79; Anzahlungen | 0,00; Zahlbetrag | -8,79", "-8.79"),
    ],
)
def test_a_unit_price_is_never_the_total(price, sums, amount):
    assert read(f"Rechnung 7; {price}; Flasche; {sums}").gross_amount == (amount and Decimal(amount))


def test_a_price_that_the_net_sum_and_vat_add_up_to_is_the_total():
    assert read("Faktura 7; Cena bez DPH | 100,00; DPH 21 % | 21,00; Cena s DPH | 121,00").gross_amount == 121


@pytest.mark.parametrize(
    "page",
    [
        "Invoice 7; From | Bill to; Example Ltd | Sample Inc; {} | Austin, TX 78701; | USA",
        "Example Ltd; {}; Bill to; Sample Inc; Austin, TX 78701; Invoice 7",
        "Example Ltd; {};;; Sample Inc; Austin, TX 78701; Invoice 7",
        "Invoice 7; From | Bill to; Example Ltd | Sample Inc; {} | Toronto ON M5V 2T6; | Canada",
    ],
)
@pytest.mark.parametrize(
    ("address", "currency"),
    [
        ("Portland, OR 97201", "USD"),
        ("Santa Fe, New Mexico, USA", "USD"),
        ("Ottawa ON K1A 0B1", "CAD"),
        ("Sydney NSW 2000", "AUD"),
        ("Auckland 1010, New Zealand", "NZD"),
        ("Singapore 018956", "SGD"),
        ("06600 Ciudad de México", "MXN"),
        ("1 Canada Square, London E14 5AB", None),
        ("10115 Berlin", None),
    ],
)
def test_a_dollar_sign_takes_the_suppliers_country(page, address, currency):
    assert read(f"{page.format(address)};; Total | $12.00").currency == currency


TRIES = 4000
# Net sum, charge, discount, VAT, total, payment and balance; each list ends with words that the rules lack.
WORDS = [
    ["Subtotal", "Total", "Total HT", "Summe", "Celkem bez DPH", "Goods"],
    ["Shipping", "Versand", "Frais de port", "Eco levy"],
    ["Discount", "Rabatt", "Sleva", "Loyalty"],
    ["VAT", "VAT 20%", "zzgl. 20 % MwSt.", "DPH 20 %", "TVA", "Moms"],
    ["Total", "Grand total", "Gesamtbetrag", "Total TTC", "Celkem s DPH", "Altogether"],
    ["Deposit", "Anzahlung", "Acompte", "Uhrazeno", "Cheque 4471"],
    ["Balance due", "Amount due", "Zahlbetrag", "K úhradě", "Net à payer", "Left"],
]


MORE_WORDS = [
    ["Subtotaal", "Base imponible", "Totale imponibile", "Razem netto", "Totale", "Total bruto"],
    ["Verzendkosten", "Portes", "Imposta di bollo", "Wysyłka", "Imballo"],
    ["Korting", "Descuento", "Sconto", "Rabat", "Upust"],
    ["Btw 20%", "Cuota IVA", "Totale imposta", "Kwota VAT", "Heffing"],
    ["Totaal", "Total IVA incluido", "Totale documento", "Wartość brutto", "Alles samen"],
    ["Aanbetaling", "Retención IRPF", "Acconto", "Zaliczka", "Assegno 4471"],
    ["Te betalen", "Total a pagar", "Netto a pagare", "Do zapłaty", "Resto"],
]


@pytest.mark.parametrize("wordings", [WORDS, MORE_WORDS], ids=["en cs de fr", "nl es it pl"])
@pytest.mark.parametrize(("rate", "note", "share_read"), [("0.2", "", 0.7), ("0", "Not VAT registered", 0.6)])
def test_no_wording_of_the_sums_gives_a_wrong_amount(wordings, rate, note, share_read):
    chance, amounts_read = random.Random(1), 0
    for _ in range(TRIES):
        units = chance.randint(200, 90_000)
        charge, discount, paid = (chance.choice([0, amount]) for amount in (15, 35, 55))
        taxed = Decimal(units + charge - discount)
        total, minus = taxed * (1 + Decimal(rate)), chance.choice([-1, 1])
        values = [units, charge, minus * discount, total - taxed, total, minus * paid, total - paid]
        lines = [f"{chance.choice(words)} | {v:,.2f}" for words, v in zip(wordings, values, strict=True) if v]
        amount = read(";".join(["Invoice 7", *lines, note])).gross_amount
        assert amount in (total, None), lines
        amounts_read += amount is not None
    assert amounts_read > TRIES * share_read
