"""The names of the months. Python's own depend on the process's locale."""

# In lower case. A slash separates the forms of one month.
_NAMES = {
    "en": "january february march april may june july august september october november december",
    "de": "januar/jänner februar märz/mrz april mai juni juli august september oktober november dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "nl": "januari februari maart/mrt april mei juni juli augustus september oktober november december",
    "cs": "leden/ledna únor/února březen/března duben/dubna květen/května červen/června červenec/července "
    "srpen/srpna září říjen/října listopad/listopadu prosinec/prosince",
    "pl": "styczeń/stycznia luty/lutego marzec/marca kwiecień/kwietnia maj/maja czerwiec/czerwca lipiec/lipca "
    "sierpień/sierpnia wrzesień/września październik/października listopad/listopada grudzień/grudnia",
}
_ABBREVIATIONS = (
    "jan/janv/ene/gen feb/fév/févr mar apr/avr/abr may/mag jun/giu jul/juil/lug aug/ago sep/sept/set "
    "oct/okt/ott nov dec/dez/dic"
)

ENGLISH_MONTHS = tuple(_NAMES["en"].title().split())
ENGLISH_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def _numbered(months: str) -> dict[str, int]:
    return {name: number for number, forms in enumerate(months.split(), 1) for name in forms.split("/")}


MONTH_ABBREVIATIONS = _numbered(_ABBREVIATIONS)  # English, German, French, Spanish and Italian


def month_numbers(*languages: str) -> dict[str, int]:
    """Maps each name to 1-12, in the given languages or else in all of them."""
    return {name: number for each in languages or _NAMES for name, number in _numbered(_NAMES[each]).items()}
