# Model-written sentences that the example bot was not trained on.
nlu:
- intent: transfer_money
  examples: |
    - send [$25](amount) to [Olivia](recipient)
    - move [40 euros](amount) from [savings]{"entity": "account", "role": "from"} to [checking]{"entity": "account", "role": "to"}
    - pay [olivia](recipient) [12 dollars](amount) [tomorrow](date)
    - put [£1,250.50](amount) into [joint]{"entity": "account", "role": "to"} from [business]{"entity": "account", "role": "from"}
    - send [Raj Patel](recipient) [$8](amount) on [Sunday](date)
    - could you transfer [€90](amount) to [Katarzyna](recipient) please
    - wire [300 pounds](amount) to [Ben](recipient) [next Tuesday](date)
    - I need to send some cash urgently
    - transfer [$70](amount) to [Sydney](recipient)
    - move [$15](amount) to [savings]{"entity": "account", "role": "to"} from [joint]{"entity": "account", "role": "from"}
    - is it possible to make an international transfer
    - pay [Luis Gomez](recipient) from my [checking]{"entity": "account", "role": "from"} account
- intent: find_branch
  examples: |
    - any branch in [Edinbrugh](city)
    - is there a branch in [Lisbon](city)
    - atm in [the big apple](city)
    - find an atm in [Buenos Aires](city) for me
    - is there a branch with wheelchair access
    - nearest cash machine to [seattle](city) please
    - where is an ATM that takes coins
- intent: check_balance
  examples: |
    - how much is in my [everyday](account) account
    - what's the balance of [savings](account)
    - show my balance right away
    - how much is in my account today
    - can I see my remaining balance
- intent: list_transactions
  examples: |
    - what did I spend at [Aldi](merchant) in [April](date)
    - show payments to [British Gas](merchant) from [last year](date)
    - list my biggest purchases
    - show transactions on my [savings](account) account [this week](date)
    - did I pay [ikea](merchant) [yesterday](date)
- intent: block_card
  examples: |
    - I lost my [credit](card) card in [London](city)
    - my card was stolen at Tesco
    - freeze my [prepaid](card) card
    - I dropped my card on the train yesterday
    - block my card immediately
- intent: card_declined
  examples: |
    - my [debit](card) card was declined at [Costco](merchant) [today](date)
    - my card got refused again
    - payment declined in [Manchester](city)
- intent: dispute_charge
  examples: |
    - any update on [DP-777001](case_number)
    - [Lyft](merchant) charged me [$32](amount) twice
    - there is a strange charge on my statement
    - I didn't make this [60 euros](amount) payment to [Zalando](merchant)
- intent: opening_hours
  examples: |
    - is the [Bristol](city) branch open on [Sunday](date)
    - when does the branch usually close
    - what time do you open in [Amsterdam](city) [tomorrow](date)
- intent: exchange_rate
  examples: |
    - what's the rate for [rupees](currency)
    - current exchange rates please
    - how many [dollars](currency) will I get [today](date)
    - what is the fee for exchanging money
- intent: change_pin
  examples: |
    - change the pin on my [credit](card) card
    - I forgot my PIN on Friday
