"""An Amazon Lex export: the folder or zip of a V2 bot, or the JSON file of a V1 bot."""

from meant.core.errors import DataError
from meant.data.documents import Entry
from meant.data.files import File
from meant.data.formats import amazon
from meant.data.reading import Reading

_LOCALES = "BotLocales"


def recognises(file: File) -> bool:
    if file.base_name == "Manifest.json":
        return file.json_with("metaData") and file.json.entry("metaData").get("fileFormat") == "LexJson"
    if file.base_name == "Bot.json" and file.names_in(_LOCALES):
        return True
    return file.json_with("metadata", "resource") and file.json.entry("metadata").get("importType") == "LEX"


def read(file: File, reading: Reading) -> None:
    if file.base_name == "Manifest.json":
        for name in file.names_in("."):
            if file.names_in(f"{name}/{_LOCALES}"):
                _read_bot(file.beside(f"{name}/Bot.json"), reading)
    elif file.names_in(_LOCALES) and file.base_name == "Bot.json":
        _read_bot(file, reading)
    else:
        _read_version_1(file.json.entry("resource"), reading)


def _read_bot(bot: File, reading: Reading) -> None:
    if bot.name in reading.taken:
        return
    reading.taken.add(bot.name)
    locales = {name.lower().replace("_", "-"): name for name in bot.names_in(_LOCALES)}
    chosen = reading.chosen_language(locales, bot.name)
    for locale, name in locales.items():
        folder = f"{_LOCALES}/{name}"
        if chosen in (None, locale):
            reading.add_settings(locale, None, bot.name)
            _read_locale(bot, folder, reading)
        kind = "other files of a Lex bot" if chosen in (None, locale) else "files in other languages"
        reading.pass_folder(bot, folder, kind)


def _read_locale(bot: File, folder: str, reading: Reading) -> None:
    def definitions(parent: str, file_name: str) -> list[tuple[str, Entry]]:
        """Each subfolder of `parent`, with what its file defines."""
        return [
            (f"{parent}/{name}", file.json_object())
            for name in bot.names_in(parent)
            for file in reading.take_json(bot, f"{parent}/{name}")
            if file.base_name == file_name
        ]

    reading.take_json(bot, folder)
    for path, intent in definitions(f"{folder}/Intents", "Intent.json"):
        slots = [slot for _, slot in definitions(f"{path}/Slots", "Slot.json")]
        types = {slot.text("name"): slot.optional_text("slotTypeName") or "" for slot in slots}
        samples = [(each.place, each.text("utterance")) for each in intent.entries("sampleUtterances")]
        amazon.add_intent(intent, samples, types, reading)
        reading.pass_over("intents' contexts", intent.place, len(intent.items_of("inputContexts")))
        for slot in slots:
            replies = slot.entry("valueElicitationSetting").items_of("sampleUtterances")
            amazon.pass_slot_replies(slot, len(replies), reading)
    for _, type_ in definitions(f"{folder}/SlotTypes", "SlotType.json"):
        _add_slot_type(type_, reading)


def _add_slot_type(type_: Entry, reading: Reading) -> None:
    name, selection = type_.text("name"), type_.entry("valueSelectionSetting")
    values = [
        (each.entry("sampleValue").text("value"), [other.text("value") for other in each.entries("synonyms")])
        for each in type_.entries("slotTypeValues")
    ]
    amazon.add_slot_type(name, values, _is_restricted(selection.get("resolutionStrategy")), reading)
    if pattern := selection.entry("regexFilter").optional_text("pattern"):
        reading.add_pattern(name, f"(?i){pattern}", type_.place, foreign=True)
    is_derived = type_.get("compositeSlotTypeSetting") or type_.get("externalSourceSetting")
    reading.pass_over("composite and grammar slot types", type_.place, bool(is_derived))


def _is_restricted(strategy: object) -> bool:
    """The console calls it "Restrict to slot values"."""
    return strategy in ("TOP_RESOLUTION", "TopResolution")


def _read_version_1(bot: Entry, reading: Reading) -> None:
    if "intents" not in bot and "sampleUtterances" not in bot:
        raise DataError(f"{bot.place}: this Lex export has no intent. Export the whole bot.")
    reading.add_settings(bot.optional_text("locale"), None, bot.place)
    for intent in bot.entries("intents") if "intents" in bot else [bot]:
        types = {slot.text("name"): slot.optional_text("slotType") or "" for slot in intent.entries("slots")}
        samples = [(intent.place, each) for each in intent.texts("sampleUtterances")]
        amazon.add_intent(intent, samples, types, reading)
        for slot in intent.entries("slots"):
            amazon.pass_slot_replies(slot, len(slot.items_of("sampleUtterances")), reading)
    for type_ in bot.entries("slotTypes"):
        name = type_.text("name")
        values = [(each.text("value"), each.texts("synonyms")) for each in type_.entries("enumerationValues")]
        amazon.add_slot_type(name, values, _is_restricted(type_.get("valueSelectionStrategy")), reading)
        for setting in type_.entries("slotTypeConfigurations"):
            pattern = setting.entry("regexConfiguration").text("pattern")
            reading.add_pattern(name, f"(?i){pattern}", type_.place, foreign=True)
