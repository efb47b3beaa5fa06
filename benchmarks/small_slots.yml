# Model-written bots for small_slots.py. A frame's {slot} is filled with a value.
# `seen` frames and values are trained on. `unseen` ones are dealt in turn to the dev and the test split.
travel:
  seen:
    book: ["book a flight from {origin} to {destination}", "I need to fly to {destination} on {date}", "flights to {destination}", "get me from {origin} to {destination} {date}", "a seat to {destination} for {travellers} people", "I am flying out of {origin}", "find a flight to {destination} from {origin} please", "we are {travellers} and want to go to {destination}"]
    hotel: ["find a hotel in {city}", "I need a room in {city} for {stay}", "somewhere to sleep in {city} on {date}", "book {stay} in {city}", "any hostels near {city}"]
    baggage: ["how much luggage can I take", "is a cabin bag included", "my suitcase is missing", "can I bring skis", "what does an extra bag cost"]
    cancel: ["cancel booking {reference}", "please drop reservation {reference}", "I cannot travel any more", "refund my ticket, the code is {reference}"]
  unseen:
    book: ["any planes from {origin} to {destination}", "I would like to go to {destination} {date} thanks", "we all need to get to {destination}", "show me flights to {destination} now", "tickets for {travellers} people to {destination}", "leaving {origin} for {destination}"]
    hotel: ["we want a place in {city} for {stay}", "hotels in {city} please", "got a room in {city} on {date}?", "I am staying {stay} in {city}"]
    cancel: ["get rid of booking {reference} for me", "my reference is {reference} and I want to cancel"]
  values:
    origin, destination, city:
      seen: [London, Berlin, Madrid, Chicago, Tokyo, Dublin, Los Angeles, Cairo, Lima, Sydney, Geneva, Hong Kong, Prague, Denver, Nairobi, Seoul, Lisbon, Toronto]
      unseen: [Clermont-Ferrand, Baden-Baden, Santiago de Chile, Dar es Salaam, St. Petersburg, Port-au-Prince, Ouagadougou, Thiruvananthapuram, kuala lumpur, buenos aires, Salt Lake City, Ho Chi Minh City, N'Djamena, Coeur d'Alene, tallinn, bilbao, Newcastle upon Tyne, Palma de Mallorca, Oslo, Athens]
    date:
      seen: [Monday, tomorrow, Friday, March 3, next week, June 12, Sunday]
      unseen: [next Thursday, the day after tomorrow, 14 February, 3rd of May, "2031-07-19", this saturday, Aug 21st, 12/24, christmas eve, October 9]
    travellers:
      seen: ["2", "3", four, "5", two]
      unseen: [eleven, "14", twenty two, seven, "9", thirty-one]
    stay:
      seen: [3 days, two weeks, 5 days, a week]
      unseen: [ten days, a month, two and a half weeks, 14 days, twenty one days, one week]
    reference:
      seen: [KX4821, PL9034, ZT1177, MB5620]
      unseen: [QW-7781, hh2093, 7YTR42, A1B2C3, RX88213, 55-KLM-9]
office:
  seen:
    note: ["make a note that {note}", "write down {note}", "note to self: {note}", "jot down that {note}", "please save a note saying {note}"]
    message: ["tell {contact} that {body}", "text {contact} saying {body}", "message {contact}", "let {contact} know {body}", "send a message to {contact}"]
    meeting: ["set up a meeting with {contact} at {time}", "book a room at {time} for {length}", "schedule {length} with {contact}", "move my call to {time}", "I want to see {contact} at {time}"]
    agenda: ["what is on my calendar", "show my meetings", "am I free this afternoon", "read my notes", "do I have any messages"]
  unseen:
    note: ["can you note that {note}", "write down {note} please", "make a note that {note}, thanks", "save a note saying {note}"]
    message: ["please tell {contact} that {body}", "text {contact} now", "could you message {contact} for me", "write to {contact} saying {body}"]
    meeting: ["arrange a call with {contact} at {time}", "I need a room for {length} at {time}", "push the meeting to {time} please", "block {length} with {contact}"]
  values:
    note, body:
      seen: [the printer is broken, I am running late, lunch is at noon, the report is ready, we need more paper, the client said yes, I will call back, the door code changed, sales are up]
      unseen: [the meeting is cancelled, I booked a room, parking costs extra on weekends, she should read my notes, nobody has seen the projector, we won, my calendar is full until spring, it's raining, the message never arrived, Dana has the keys]
    contact:
      seen: [Alice, Ben, Carla Diaz, David, Emily Stone, Frank, Grace, Henry Clark, Julia, Kevin, Nora, Paul]
      unseen: [Mary-Kate, Jean-Pierre Blanc, Siobhan O'Neill, Luis de la Torre, chidi eze, wei zhang, Oluwafemi, Krzysztof, Anke van der Berg, Omar al-Rashid, priya, tomasz, Mark, Rose]
    time:
      seen: [3 pm, "10:30", 9 am, noon, "4:15 pm", 2 pm]
      unseen: [half past two, quarter to five, 11.45am, nine fifteen, 8 in the morning, 6 at night, "17:20", 1pm, ten o'clock, 7 p.m.]
    length:
      seen: [30 minutes, an hour, 2 hours, 15 minutes]
      unseen: [forty five minutes, an hour and a quarter, 1.5 hours, 90 mins, half an hour, 2 hours 20 minutes]
shop:
  seen:
    order: ["add {product} to my basket", "I want to buy {product}", "order {quantity} packs of {product}", "do you sell {product}", "get me {product} and {product}", "I'll take {product}, {product} and {product}"]
    pay: ["pay {amount} to {payee}", "send {payee} {amount}", "transfer {amount}", "I owe {payee} {amount}", "give {amount} to {payee} please"]
    play: ["put on {title}", "I want to watch {title}", "stream {title}", "is {title} available", "start the film {title}"]
    help: ["where is my parcel", "I want to speak to a person", "how do returns work", "when do you close", "my basket is empty"]
  unseen:
    order: ["please add {product} to the basket", "have you got {product}", "I need {quantity} packs of {product}", "buy {product} now", "add {product} and {product}", "order {product}, {product} and {product}"]
    pay: ["wire {amount} to {payee}", "can you pay {payee} {amount}", "please transfer {amount} to {payee} now", "send {amount} thanks"]
    play: ["put on {title} please", "can I watch {title}", "stream {title} now", "I'd love to watch {title} again"]
  values:
    product:
      seen: [soap, batteries, green tea, socks, candles, dog food, shampoo, pencils, honey, paper towels, light bulbs, yoghurt, razors, lemons]
      unseen: [washing-up liquid, gluten-free bread, sunscreen, extra virgin olive oil, kombucha, bin bags, t-shirts, baking soda, quinoa, nail polish remover, toothpaste, cat litter]
    quantity:
      seen: ["2", three, "6", "10"]
      unseen: [twenty four, "144", twelve, forty-eight, "7", a hundred]
    amount:
      seen: [$20, 50 dollars, $100, 15 euros, $7]
      unseen: [twenty five dollars, "$1,250.50", £9.99, 300 quid, two hundred euros, €45, 12 dollars and 50 cents, $2k]
    payee:
      seen: [John, Sarah, Mike Jones, Linda, Robert, Anna, Steve, Karen White]
      unseen: [Ngozi, Ann-Sofie, D'Angelo, maria lopez, Yuki Tanaka, bartholomew, José da Silva, Will]
    title:
      seen: [Casablanca, The Godfather, Star Wars, Jaws, Toy Story, Pulp Fiction, Frozen, The Lion King]
      unseen: [Gone with the Wind, Catch Me If You Can, back to the future, the shape of water, Spider-Man, Don't Look Up, Up, Singin' in the Rain, Ocean's Eleven, Amélie]
