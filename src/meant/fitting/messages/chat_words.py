"""Chat spellings and polite formulas. The lists are model-written."""

from meant.runtime.messages.chatter import Pleasantries


def phrases(listed: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in listed.split(",")]


CHAT_SPELLINGS = dict(
    phrase.split(" ", 1)
    for phrase in phrases("""
    u you, ur your, r are, pls please, plz please, plez please, thx thanks, thnx thanks, thanx thanks,
    tnx thanks, ty thank you, tysm thank you so much, wat what, wut what, wats what's, whats what's,
    wheres where's, hows how's, wen when, hw how, cn can, abt about, bc because, cuz because, coz because,
    bcoz because, wanna want to, gonna going to, gotta have to, gimme give me, lemme let me, dunno don't know,
    idk I don't know, im I'm, ive I've, dont don't, cant can't, wont won't, didnt didn't, doesnt doesn't,
    isnt isn't, hasnt hasn't, havent haven't, acct account, acc account, bal balance, amt amount,
    pymt payment, txn transaction, msg message, txt text, pwd password, pw password, appt appointment,
    tmrw tomorrow, tmr tomorrow, tmw tomorrow, tonite tonight, rn right now, mins minutes, hrs hours,
    nvm never mind, sry sorry, ppl people, bday birthday, num number, addr address, wk week, gud good,
    kk ok, okie ok, yea yeah, cya see you, luv love, da the, dis this, dat that, wud would, cud could""")
)

_GREETINGS = "hi hello hey hiya heya howdy yo greetings hola bonjour salut hallo ciao olá привет здравствуйте"
_SIGN_OFFS = "thanks thank thx regards sincerely cheers best wishes yours gracias merci danke grazie obrigado"
_MARKERS = f"""{_GREETINGS} {_SIGN_OFFS} morning afternoon evening dear sorry apologies apologize apologise
    excuse pardon bother bothering hope hoping appreciate appreciated grateful thankyou ty bye goodbye please
    pls plz question wondering anyway btw um uh umm hmm erm lovely nice wonderful care sent soon quick
    спасибо perdón"""
_FILLERS = """a about advance again all am and any are assistance awesome be by can could customer day days do
    doing dumb else ever everyone everybody folks for forward friend from going good great guys had have
    having hearing help helping here how i i'd i'll i'm if in iphone ipad is it it'll it's just kind kindly
    late look looking lot lots madam many mate me message much my of ok okay oh one phone quick quickly really
    reply response service silly sir so soon stupid support take team that that'd that's the there this time
    to today trouble very warm was we week weekend well will with would you you're your ya y'all finds
    let know talk speak hassle inconvenience asked before but if long first muchas mucho beaucoup vielen
    dank buenos días buenas guten tag morgen"""

PLEASANTRIES = Pleasantries(
    markers=_MARKERS.split(),
    fillers=_FILLERS.split(),
    openings=[
        *_GREETINGS.split(),
        *phrases("""hi there, hello there, hey there, hi team, hey guys, good morning, good afternoon,
        good evening, excuse me, sorry, sorry to bother you, sorry but, quick question, thanks, thank you,
        um, umm, uh, erm, hmm, btw, anyway"""),
    ],
    closings=phrases("""thanks, thank you, thanks a lot, thanks so much, thank you so much, thank you very
    much,
        many thanks, thanks in advance, thank you in advance, thx, ty, cheers, regards, kind regards,
        best regards, have a nice day, have a good day, have a great day, gracias, merci, danke"""),
    addressing=f"{_GREETINGS} {_SIGN_OFFS} dear good kind".split(),
    sign_offs=_SIGN_OFFS.split(),
)
