"""Small model-written exports that are folders. Each maps a path to its content."""

_LEX = "Shop/BotLocales/en_GB"
_GO = {
    "parts": [{"text": "to "}, {"text": "Oslo", "parameterId": "to"}, {"text": " today", "parameterId": "on"}]
}

FOLDERS = {
    "cx": {
        "agent.json": {
            "defaultLanguageCode": "en",
            "supportedLanguageCodes": ["de"],
            "timeZone": "Europe/Oslo",
        },
        "intents/go/go.json": {
            "displayName": "go",
            "parameters": [{"id": "to", "entityType": "@city"}, {"id": "on", "entityType": "@sys.date"}],
        },
        "intents/go/trainingPhrases/en.json": {"trainingPhrases": [_GO]},
        "intents/go/trainingPhrases/de.json": {"trainingPhrases": [{"parts": [{"text": "los"}]}]},
        "intents/no/no.json": {"displayName": "Default Negative Intent", "isFallback": True},
        "intents/no/trainingPhrases/en.json": {"trainingPhrases": [{"parts": [{"text": "who won"}]}]},
        "entityTypes/city/city.json": {
            "displayName": "city",
            "kind": "KIND_MAP",
            "enableFuzzyExtraction": True,
        },
        "entityTypes/city/entities/en.json": {"entities": [{"value": "OSL", "synonyms": ["Oslo"]}]},
        "webhooks/pay.json": '{"password": "hunter2',
    },
    "lex": {
        "Manifest.json": {"metaData": {"fileFormat": "LexJson", "resourceType": "BOT"}},
        "Shop/Bot.json": {"name": "Shop"},
        f"{_LEX}/BotLocale.json": {"identifier": "en_GB"},
        f"{_LEX}/Intents/Buy/Intent.json": {
            "name": "Buy",
            "description": "to order",
            "sampleUtterances": [{"utterance": "buy (please) :)"}, {"utterance": "a {Size} one, {Code}"}],
        },
        f"{_LEX}/Intents/Buy/Slots/Size/Slot.json": {"name": "Size", "slotTypeName": "Sizes"},
        f"{_LEX}/Intents/Buy/Slots/Code/Slot.json": {"name": "Code", "slotTypeName": "Codes"},
        f"{_LEX}/Intents/FallbackIntent/Intent.json": {
            "name": "FallbackIntent",
            "parentIntentSignature": "AMAZON.FallbackIntent",
            "sampleUtterances": None,
        },
        f"{_LEX}/SlotTypes/Sizes/SlotType.json": {
            "name": "Sizes",
            "slotTypeValues": [{"sampleValue": {"value": "large"}, "synonyms": [{"value": "big"}]}],
            "valueSelectionSetting": {"resolutionStrategy": "TOP_RESOLUTION"},
        },
        f"{_LEX}/SlotTypes/Codes/SlotType.json": {
            "name": "Codes",
            "slotTypeValues": None,
            "valueSelectionSetting": {"regexFilter": {"pattern": "[A-Z]{2}-[0-9]{3}"}},
        },
    },
    "wit": {
        "app.json": {"name": "trips", "lang": "en", "timezone": "Europe/Oslo"},
        "entities/city.json": {
            "name": "city",
            "lookups": ["keywords"],
            "keywords": [{"keyword": "Oslo", "synonyms": ["Oslo", "Christiania"]}],
        },
        "intents/go.json": {"name": "go"},
        "utterances/utterances-1.json": {
            "utterances": [
                {
                    "text": "📦 Oslo today",
                    "intent": "go",
                    "entities": [
                        {"entity": "city:to", "start": 3, "end": 7, "body": "Oslo"},
                        {"entity": "wit$datetime:datetime", "start": 7, "end": 12, "body": "today"},
                    ],
                    "traits": [],
                },
                {"text": "who won", "entities": [], "traits": []},
            ]
        },
    },
    "rasa project": {
        "config.yml": "language: de\npipeline:\n- name: RegexEntityExtractor\n"
        "- name: DucklingEntityExtractor\n  locale: de_CH\n  timezone: Europe/Zurich\n"
        "  dimensions: [time, amount-of-money, credit-card-number]\n",
        "data/train.yml": "nlu:\n- intent: go\n  examples: |\n    - nach [AB1](code)\n"
        "- regex: code\n  examples: |\n    - AB\\d\n- lookup: polite\n  examples: |\n    - bitte\n",
        "data/test.yml": "nlu:\n- intent: book_test\n  examples: |\n    - ein Bluttest\n",
        "data/log.csv": "text,intent\nhallo,wrong\n",
    },
}
