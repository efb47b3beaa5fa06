"""The built-in entity types of other platforms: the kind that each has here, and sample texts for it."""

import re

# Each platform's names for a type, without its prefix and in lower-case letters.
_NAMES = {
    "number": "number numberinteger cardinal quantitynumber",
    "digits": "fourdigitnumber",
    "ordinal": "ordinal ordinalv quantityordinal",
    "percent": "percent percentage quantitypercentage",
    "money": "money amountofmoney currency unitcurrency quantitycurrency",
    "temperature": "temperature quantitytemperature",
    "quantity": "quantity dimension distance volume quantitydimension "
    "unitlength unitweight unitvolume unitarea unitspeed",
    "duration": "duration",
    "date": "date dateperiod",
    "clock": "time timeperiod",
    "time": "datetime datetimev",
    "email": "email emailaddress",
    "phone": "phone phonenumber",
    "url": "url",
    "person": "person personname firstname usfirstname gbfirstname defirstname givenname lastname contact",
    "city": "city uscity gbcity decity europecity geocity location geographyv geographylocation airport",
    "country": "country geocountry",
    "colour": "color",
    "weekday": "dayofweek",
    "month": "month",
    "code": "alphanumeric",
    "free text": "searchquery freeforminput any literal messagebody reminder localsearchquery",
}
_TYPES = {name: group for group, names in _NAMES.items() for name in names.split()}
_KIND_OF = {"digits": "number", "date": "time", "clock": "time"}
_PREFIX = re.compile(r"snips/|sys[.-]|AMAZON\.|wit[$/]|builtin\.")

# Model-written. A language without a row of its own takes the neutral one.
_SAMPLES = {
    "": {
        "number": "3|12|250|7|1|40|2|18|5|100",
        "digits": "4821|1907|5530|7264",
        "ordinal": "1.|2.|10.",
        "percent": "20%|75%|5%",
        "money": "€5|$12.50|200 EUR",
        "temperature": "21°C|70°F|18°C",
        "quantity": "5 km|2 kg|300 ml",
        "duration": "10 min|2 h|30 s",
        "date": "2025-03-14|2026-11-02|2024-07-21",
        "clock": "18:00|7:30|11:15",
        "time": "2025-03-14 18:00|7:30|2026-11-02",
        "email": "kim@example.com|a.okafor@example.org|lee77@example.net",
        "phone": "202-555-0143|+44 20 7946 0958|415 555 0199",
        "url": "example.com|https://example.org/help|www.example.net",
        "person": "Anna|David|Maria|Omar|Lucas|Mei|Sofia|Peter",
        "city": "Paris|Chicago|Berlin|Madrid|Tokyo|San Francisco|Sydney|Toronto",
        "country": "Canada|Portugal|Kenya|Chile|India",
        "code": "AB1234|X7K92Q|55TR08",
    },
    "en": {
        "number": "3|twelve|250|two|7|forty|1|five|18|ten",
        "ordinal": "first|2nd|tenth|third",
        "percent": "20%|fifty percent|75 percent",
        "money": "20 dollars|€5|$12.50|fifty pounds",
        "temperature": "21 degrees|70°F|eighteen degrees",
        "quantity": "5 km|two pounds|3 litres|ten miles",
        "duration": "ten minutes|2 hours|a week|30 seconds|three days",
        "date": "tomorrow|Friday|March 3|next Monday|today|June 21st|Saturday",
        "clock": "6 pm|noon|7:30|9 am|five o'clock|10:15 pm",
        "time": "tomorrow|6 pm|Friday at noon|March 3|7:30|next Monday|tonight",
        "colour": "red|blue|green|dark grey|yellow|white",
        "weekday": "Monday|Wednesday|Friday|Sunday|Tuesday",
        "month": "March|July|October|January",
        "free text": "the blue one|fresh bread|old maps of the coast|guitar lessons|winter boots",
    },
    "de": {
        "number": "3|zwölf|250|zwei|7|vierzig",
        "duration": "zehn Minuten|2 Stunden|eine Woche",
        "date": "morgen|Freitag|3. März|nächsten Montag|heute",
        "clock": "18 Uhr|7:30|neun Uhr",
        "time": "morgen|18 Uhr|Freitag um 9 Uhr|3. März",
    },
    "es": {
        "number": "3|doce|250|dos|7|cuarenta",
        "duration": "diez minutos|2 horas|una semana",
        "date": "mañana|viernes|3 de marzo|próximo lunes|hoy",
        "time": "mañana|18:00|viernes a las 9|3 de marzo",
    },
    "fr": {
        "number": "3|douze|250|deux|7|quarante",
        "duration": "dix minutes|2 heures|une semaine",
        "date": "demain|vendredi|3 mars|lundi prochain|aujourd'hui",
        "clock": "18h|7h30|midi",
        "time": "demain|18h|vendredi à 9h|3 mars",
    },
}


def is_built_in(name: str) -> bool:
    """Whether the name has a platform's prefix, such as `sys.` or `AMAZON.`."""
    return bool(_PREFIX.match(name))


def type_named(name: str) -> str | None:
    """The type that a platform's name stands for: `date` for `sys.date` and `AMAZON.DATE`."""
    return _TYPES.get(re.sub("[^a-z]", "", _PREFIX.sub("", name, count=1).lower()))


def kind_of(type_: str | None) -> str | None:
    from meant.values import KINDS

    return type_ if type_ in KINDS else _KIND_OF.get(type_ or "")


def sample_texts(type_: str | None, locale: str | None) -> list[str]:
    """Texts that can stand in a slot of the type or kind. With no locale they are English."""
    language = (locale or "en").partition("-")[0]
    texts = (_SAMPLES[""] | _SAMPLES.get(language, {})).get(type_ or "")
    return texts.split("|") if texts else []
