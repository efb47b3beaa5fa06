"""Finds e-mail addresses, URLs and phone numbers, which look the same in every language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from meant.values.language import Language
from meant.values.tokens import fold

_ALNUM = "A-Za-z0-9À-ÖØ-öø-ɏ"  # not \w: Chinese puts no space around an address
_HOST = rf"(?:[{_ALNUM}](?:[{_ALNUM}-]{{0,61}}[{_ALNUM}])?\.){{1,8}}[A-Za-z]{{2,24}}(?![{_ALNUM}_@-])"
_EMAIL = re.compile(rf"(?<![{_ALNUM}_.%+@-])[{_ALNUM}_][{_ALNUM}_.%+'-]{{0,63}}@{_HOST}")
_ENDINGS = "com|org|net|edu|gov|io|co|ai|app|dev|info|biz|uk|de|fr|eu|ca|au|nl|ch|mx|br|ly|tv"
_URL = re.compile(
    rf"(?<![{_ALNUM}_.@/-])"
    rf"(?:(?P<scheme>https?|ftp)://(?P<server>[{_ALNUM}_.-]{{0,252}}[{_ALNUM}])|(?P<host>{_HOST}))"
    r"(?P<rest>(?::\d{1,5})?(?:[/?#][^\s<>\"]*)?)",
    re.IGNORECASE,
)
_COMMON_HOST = re.compile(rf"(?i:www\..+)|.+\.(?:{_ENDINGS}|COM|ORG|NET)")
_PHONE = re.compile(
    rf"(?<![{_ALNUM}_/+$£€-])(?<!\d[.,: ])"
    rf"(?:\+ ?|\()?\d(?:(?:[ .-]|\) ?|\)-| ?\()?\d){{6,}}(?![{_ALNUM}_/:]|[.,]\d)"
)
_DATE_OR_AMOUNT = re.compile(
    r"(?:\d\d?[.-]\d\d?[.-]\d\d(?:\d\d)?|\d{4}[.-]\d\d?[.-]\d\d?)(?!\d|[.-]\d)"
    r"|[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000$|\d+\.\d\d?(?:$|[ -])|(?:19|20)\d\d[ -](?:19|20)\d\d$"
)
_GROUPED_AS_PHONE = re.compile(
    r"(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|\(?0[1-9](?:\D{0,2}\d){8,9}"
)
MAY_HOLD_ONE = re.compile(r"[\d@¼½¾⅓⅔]|\.[^\W\d_]{2}|://")
_CUE_REACH = 40


class Contact(NamedTuple):
    start: int
    end: int
    kind: str
    value: str


def contacts(text: str, language: Language, lenient: bool = False) -> Iterator[Contact]:
    """`lenient` is for a text that is known to be one: any host is a URL, and any digits a phone."""
    if "@" in text:
        for match in _EMAIL.finditer(text):
            yield Contact(*match.span(), "email", match[0].lower())
    if "." in text or "://" in text:
        for match in _URL.finditer(text):
            if (
                match["scheme"]
                or lenient
                or match["rest"][:1] == "/"
                or _COMMON_HOST.fullmatch(match["host"])
            ):
                rest = _without_closing_marks(match["rest"])
                url = f"{match['scheme'] or 'https'}://{match['server'] or match['host']}".lower() + rest
                yield Contact(match.start(), match.start("rest") + len(rest), "url", url)
    for match in _PHONE.finditer(text):
        before = re.findall(r"\w+", fold(text[max(match.start() - _CUE_REACH, 0) : match.start()]))
        cued = lenient or any("phone_cue" in language.classes.get(word, ()) for word in before)
        if number := _phone(match[0], language.region, cued):
            yield Contact(*match.span(), "phone", number)


def _without_closing_marks(path: str) -> str:
    """Leaves the sentence's own marks out, and keeps a bracket that the URL opened."""
    bare = path.rstrip(".,;:!?')]}")
    return bare + ")" if path[len(bare) :].startswith(")") and bare.count("(") > bare.count(")") else bare


def _phone(written: str, region: str | None, cued: bool) -> str | None:
    """In E.164 form where the country is known, and as bare digits otherwise."""
    digits = "".join(str(int(each)) for each in written if each.isdecimal())
    international = written[0] == "+" or (written.startswith("00") and len(digits) > 10)
    if len(digits) > 17 or (not international and _DATE_OR_AMOUNT.match(written)):
        return None
    shaped = cued or written[0] == "+" or bool(_GROUPED_AS_PHONE.fullmatch(written))
    if not international and not region:
        return digits if shaped and len(digits) <= 13 else None
    if not shaped and written.isdecimal() and written[0] != "0":
        return None  # as likely an account or order number
    import phonenumbers

    try:
        number = phonenumbers.parse("+" + written[2:] if written.startswith("00") else written, region)
    except phonenumbers.NumberParseException:
        return digits if shaped and not international else None
    possible = phonenumbers.is_possible_number_with_reason(number)
    if phonenumbers.is_valid_number(number) or (
        shaped and possible == phonenumbers.ValidationResult.IS_POSSIBLE
    ):
        return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return digits if shaped and not international and len(digits) <= 13 else None
