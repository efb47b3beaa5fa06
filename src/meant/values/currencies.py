"""Settles which currency a word such as "dollars" or "pesos" means."""

from meant.values import cldr

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD JMD TTD BBD BSD BZD BMD FJD NAD GYD XCD"
_PESOS = "MXN ARS CLP COP CUP DOP UYU PHP"
_SHARED_NAMES = {
    "$": ("USD", f"{_DOLLARS} {_PESOS}"),
    "dollar": ("USD", _DOLLARS),
    "pound": ("GBP", "EGP LBP SDG SYP"),
    "¥": ("JPY", "CNY"),
    "rupee": ("INR", "PKR LKR NPR MUR SCR"),
    "peso": (None, _PESOS),
    "franc": (None, "CHF XAF XOF XPF CDF RWF BIF DJF GNF KMF"),
    "krone": (None, "SEK NOK DKK ISK CZK"),
    "lira": ("TRY", ""),
    "dinar": (None, "KWD BHD JOD IQD DZD TND LYD RSD"),
    "dirham": (None, "AED MAD"),
    "riyal": (None, "SAR QAR OMR IRR YER"),
    "shilling": (None, "KES TZS UGX SOS"),
}
"""What a name means by default, and the currencies that go by it where they are the local one."""
_HAVE_CENTS = f"{_DOLLARS} {_PESOS} EUR ZAR CHF KES"

_CODES = """USD EUR GBP JPY CNY CHF CAD AUD NZD HKD SGD TWD KRW INR PKR BDT LKR NPR IDR MYR THB VND SEK NOK
DKK ISK PLN CZK HUF BGN UAH ILS AED SAR QAR KWD BHD OMR JOD EGP LBP NGN KES GHS ZAR MXN BRL ARS CLP UYU
MNT KZT BTC"""
CODES = _CODES.split()
"""The codes that are no everyday word."""
WORDLIKE_CODES = ("TRY", "RUB", "RON", "PHP", "COP", "PEN", "MAD", "GEL")


def settle(value: float, name: str | None, region: str | None) -> tuple[float, str | None]:
    """An amount with its ISO 4217 code, or with the name as it came where nothing settles it."""
    if name == "penny":
        return value / 100, "GBP"
    if name != "cent" and name not in _SHARED_NAMES:
        return value, name
    local = cldr.currency(region) if region else None
    if name == "cent":
        return (value / 100, local) if local and local in _HAVE_CENTS else (value, name)
    default, family = _SHARED_NAMES[name]
    return value, local if local and local in family else default or name
