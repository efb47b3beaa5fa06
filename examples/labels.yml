# Labels with descriptions, for starting with no examples. Model-written.
check_balance: how much money is in my account
transfer_money: send money to someone or between accounts
block_card: my card is lost or stolen
card_delivery: when will my new card arrive
change_pin: I forgot my PIN or want a new one
dispute_charge: a payment that I did not make
opening_hours: when is the bank open
talk_to_human: speak to a member of staff
