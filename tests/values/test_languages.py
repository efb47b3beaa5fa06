import tomllib
from pathlib import Path

import pytest

import meant.values
from meant.values.rules import RULES
from tests.values.reading import found, read

TABLES = sorted((Path(meant.values.__file__).parent / "languages").glob("*.toml"))
WHOLE = {
    "es": {
        "dos mil quinientos treinta y cuatro": 2534,
        "vigésimo tercero": 23,
        "dos millones de euros": "2000000 EUR",
        "medio millón de pesos": "500000 peso",
        "doce con cincuenta euros": "12.5 EUR",
        "el último día del mes": "03-31",
        "el lunes siguiente al 3 de mayo": "05-10",
        "el fin de semana que viene": "03-12T18:00..03-15",
        "hora y media": "PT1H30M",
        "a las ocho menos cuarto de la tarde": "03-10T19:45",
        "mañana por la mañana a las 7": "03-11T07:00",
        "pasado mañana al mediodía": "03-12T12:00",
        "el lunes que viene": "03-15",
        "el primero de mayo de 2028": "2028-05-01",
        "hace tres dias": "03-07T09:00",
        "del 3 al 5 de abril": "04-03..04-05",
        "de las 10 a las 17": "03-10T10:00..03-10T17:00",
    },
    "de": {
        "zweihundertdreiundvierzig": 243,
        "der einundzwanzigste": 21,
        "zwölf Euro fünfzig": "12.5 EUR",
        "zweieinhalb Stunden": "PT2H30M",
        "fünf vor halb sieben abends": "03-10T18:25",
        "50,- €": "50 EUR",
        "dreiviertel acht": "03-10T19:45",
        "Freitagabend um 8": "03-12T20:00",
        "Montag morgen um 8": "03-15T08:00",
        "gestern vor einer Woche": "03-02",
        "vom 3. - 5.6": "06-03..06-05",
        "morgen früh um 7": "03-11T07:00",
        "um 3 am Montag": "03-15T15:00",
        "am 15.4. um 15.30 Uhr": "04-15T15:30",
        "übernächste Woche": "03-22",
        "vor drei Tagen": "03-07T09:00",
        "vom 3. bis 5. April": "04-03..04-05",
    },
    "fr": {
        "quatre-vingt-dix-sept": 97,
        "le 2ème": 2,
        "1 200,50 €": "1200.5 EUR",
        "trois quarts d’heure": "PT45M",
        "ce soir à 10h": "03-10T22:00",
        "demain à 6h": "03-11T06:00",
        "à 3 heures cet après-midi": "03-10T15:00",
        "le 1er mai à midi et demi": "05-01T12:30",
        "la veille du 3 mai": "05-02",
        "à partir du 8": "04-08..",
        "mercredi en huit": "03-17",
        "demain en fin de journée": "03-11T17:00..03-11T21:00",
        "ces trois derniers mois": "2026-12-10..03-10",
        "lundi prochain": "03-15",
        "il y a trois jours": "03-07T09:00",
        "de 10h à 17h30": "03-10T10:00..03-10T17:30",
    },
}


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [(locale, *case) for locale, cases in WHOLE.items() for case in cases.items()],
)
def test_whole_texts(locale, text, expected):
    assert read(text, "ordinal" if expected in (2, 21) else None, locale=locale) == expected


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [
        ("es", "una mesa para cuatro el viernes a las nueve y media", [4, "03-12T21:30"]),
        ("es", "mesa para 4 a las 9", [4, "03-10T21:00"]),
        ("es", "el sábado en la mañana", ["03-13T04:00..03-13T12:00"]),
        ("es", "cuánto gasté en abril", ["2026-04-01"]),
        ("es", "buenos días, es tarde y quiero una tarjeta", []),
        ("de", "einen Tisch für vier morgen um halb acht", [4, "03-11T19:30"]),
        ("de", "guten Morgen, ich habe so eine Frage", []),
        ("fr", "une table pour 4 vendredi à 20h30", [4, "03-12T20:30"]),
        ("fr", "j'ai été facturé pour un livre", []),
        ("es", "borra la alarma del viernes a las 9 pm", ["03-12T21:00"]),
        ("es", "la alarma de mañana en la mañana", ["03-11T04:00..03-11T12:00"]),
        ("es", "una alarma para la mañana", []),
        ("fr-CA", "la fin de semaine prochaine", ["03-12T18:00..03-15"]),
        ("es", "recuérdame que envíe la carta el jueves", ["03-11"]),
        ("it", "paga 1.200,50 € il 3 marzo 2028 per 3 giorni", ["1200.5 EUR", "2028-03-03", "P3D"]),
        ("zh-Hans-CN", "请在2027-04-01转50€", ["04-01", "50 EUR"]),
        ("xx", "one 5 € 2027-04-01", ["5 EUR", "04-01"]),
    ],
)
def test_sentences(locale, text, expected):
    assert [value for _, value in found(text, locale=locale)] == expected


@pytest.mark.parametrize("path", TABLES, ids=lambda path: path.stem)
def test_every_alias_reads_as_the_time_that_it_stands_for(path):
    table = tomllib.loads(path.read_text("utf-8"))
    locales = {path.stem: table} | {
        f"{path.stem}-{name}": its for name, its in table.get("regions", {}).items()
    }
    for locale, its in locales.items():
        for meaning, spellings in its.get("aliases", {}).items():
            alias = spellings.split("|")[0].split("[")[0].strip(" ?")
            assert read(alias, "time", locale=locale) == read(meaning, "time", locale=locale) is not None, (
                alias
            )


def test_the_tables_and_the_rules_name_the_same_categories():
    """A misspelt category would otherwise do nothing, silently."""
    listed = set()
    for path in TABLES:
        table = tomllib.loads(path.read_text("utf-8"))
        listed |= {*table["words"], *filter(str.isupper, table)}
    in_patterns = {
        name for rule in RULES for each in rule.pattern.split() for name in each.strip("~?").split("|")
    }
    from_the_lexer = {"DIGITS", "EXPIRY", "LOOSE_DATE", "joined"}
    assert in_patterns - listed - {rule.category for rule in RULES} == from_the_lexer
    source = "".join(path.read_text("utf-8") for path in TABLES[0].parents[1].rglob("*.py"))
    assert [name for name in listed - in_patterns if f'"{name}"' not in source and "_tense" not in name] == []
