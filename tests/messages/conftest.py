import pytest

import meant

HOUSE = """
version: "3.1"
nlu:
- intent: fan_on
  examples: |
    - turn on the fan
    - switch the [study](room) fan on
    - put the fan on in the [attic](room)
    - can you turn on the [kitchen](room) fan
    - fan on
    - switch on the fan in the [nursery](room)
    - turn the [garage](room) fan on please
- intent: fan_off
  examples: |
    - turn off the fan
    - switch the [study](room) fan off
    - turn off the [attic](room) fan
    - can you switch off the [kitchen](room) fan
    - fan off
    - switch off the fan in the [nursery](room)
- intent: lock_door
  examples: |
    - lock the door
    - lock the front door
    - please lock up
    - can you lock the back door
    - secure the house
    - lock all the doors
- intent: book_cleaner
  examples: |
    - book a cleaner
    - I need the house cleaned
    - send someone to clean the flat
    - schedule a cleaning visit
    - I want a cleaner next week
    - can you arrange a cleaning
- intent: cancel_cleaner
  examples: |
    - cancel the cleaner
    - call off the cleaning visit
    - cancel my cleaning appointment
    - I don't need the cleaner any more
    - stop the weekly cleaning
- intent: broken_boiler
  examples: |
    - the boiler is broken
    - there is no hot water
    - my heating has stopped working
    - the radiators are cold
    - the boiler makes a strange noise
    - the heater shows an error
- intent: parcel_status
  examples: |
    - where is my parcel
    - has the delivery arrived
    - when does the package come
    - track my delivery
    - tell me where the package is
    - any news about my parcel
- intent: note
  examples: |
    - make a note to [water the roses](task)
    - note that I must [phone the vet](task)
    - make a note to [renew the insurance](task)
    - write down that I should [return the ladder](task)
    - take a note to [buy new curtains](task)
    - make a note to [visit my aunt](task)
- intent: order_tea
  examples: |
    - make me some [green tea](tea)
    - brew a pot of [earl grey](tea)
    - [chamomile](tea)
    - I'd like a cup of [mint tea](tea)
    - one [oolong](tea) please
- intent: affirm
  examples: |
    - yes
    - correct
    - that's right
    - ok
    - sounds good
    - sure
- intent: deny
  examples: |
    - no
    - nope
    - no thanks
    - never
    - not really
    - I don't want to
- intent: greet
  examples: |
    - hello
    - hi
    - hey there
    - good morning
    - hi there
- intent: thank
  examples: |
    - thanks
    - thank you
    - thanks a lot
    - cheers
    - many thanks
- lookup: tea
  examples: |
    - green tea
    - earl grey
    - chamomile
    - russian caravan
    - iron goddess
"""


@pytest.fixture(scope="session")
def house(tmp_path_factory):
    """A small, model-written bot. Tests share it, so none may change it."""
    path = tmp_path_factory.mktemp("house") / "nlu.yml"
    path.write_text(HOUSE)
    return meant.train(path)
