"""The English words that say nothing about a subject, in three groups that do not overlap."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GRAMMAR = _words("""
    a about after all also am an and any anybody anyone are as at be been but by can could did do
    does for from get got guys had has have hello help here hey hi how i idea if im in is it its
    just know me my of on or please so some someone that the there this to u was way we what when
    where which who why will with would you your
""")
"""Words that hold a sentence together or open it. Even a search can do without them."""

ASKING = _words("""
    advice anymore ask happen ideas issue issues like looking need now possible problem problems
    question seem seems should solution sorry still tell thanks thing tried try trying use using
    want wondering wrong
""")
"""Words that any request for help has."""

CHATTER = _words("""
    able ack actually advance afternoon again ago agree agreed ah ahead almost already alright
    although always among amongst another anything anyway anyways anywhere appreciated around asked
    asking aw away awesome back bad bah basically because before being believe best better between
    big bit both bye came certainly cheers come comes coming cool correct couple course currently
    damn darn day days definitely different doing don't done dont down dude during each eh either
    else enough er erm especially etc even evening ever every everybody everyone everything exactly
    excellent fact far feel few find fine first folks found getting give glad goes going gone good
    gotcha great guess guy ha happened happens happy having he heard her him himself his hiya hm hmm
    hope hopefully howdy huh i'm i've indeed instead into it's itself ive keep kind last later least
    less let likely little lol long look looked looks lot lots made make makes making man many mate
    matter may maybe mean means meant meh might mind mine moment more morning most mostly much must
    myself needed needs neither never new newbie next nice night nobody none noob nor nothing off
    often oh okay omg once ones only oops other others otherwise our over own people per perhaps
    point possibly pretty probably put questions quick quite rather really right said same say
    saying says see seeing seen sense shall she since somebody something sometimes somewhere soon
    sort sounds stuff such suggestions suppose supposed sure take talk talking than thank their them
    these things think thinking those though thought through thus till time today told tomorrow too
    took totally true twice two ugh uh um under understand unless until upon us used usually very
    via wait wanted wants waves welcome well went were whatever whenever whether while whole whom
    whose without wonder worked working works worth wow wtf yay yeah yesterday yet yours yourself
""")
"""Words that can matter in a sentence, but make a poor keyword or title."""

FILLERS = GRAMMAR | ASKING | CHATTER
