"""English that says nothing about a thread's subject: greeting, asking and pleading."""

import re

from unbraid.text.fillers import FILLERS
from unbraid.text.marks import NOT_WORDS

_GREETING = r"""(?:hi+|h[ae]llo+|he+y+a?|hiya|howdy|yo|greetings|ok(?:ay)?
    |hola|olá|bonjour|salut|ciao|привет|你好|大家好|こんにちは
    |(?:good[ ]|g'?)?(?:morning|evening|afternoon|ni(?:ght|te)(?=[ ]all|[,.!]|[ ]?$))|good[ ]day|
    thanks|thank[ ]you|thx)"""
_CROWD = r"""(?:all(?=[,.!:]|[ ]i\b)|(?:guys|folks|people|ppl|every(?:one|body)|friends|y'?all)
    (?![ ](?:are|is|has|have|who)\b))"""
_ANYONE = r"(?:(?:any|some)[ ]?(?:one|body|1)|(?:any[ ]of[ ])?(?:you|u)(?:[ ]guys)?)"
_I_AM = r"(?:i[ ]?['’]?a?m|we['’]re|we[ ]are|am|i[ ]was|i['’]?ve[ ]been|i[ ]have[ ]been)"
_I_HAVE = rf"""(?:(?:i|we)(?:['’]?ve|[ ]have|[ ]had)?[ ]got|(?:i|we)[ ]have|i['’]?ve|got
    |(?:{_I_AM}[ ])?(?:having|facing|experiencing))"""
_A_PROBLEM = r"""(?:(?:an?|some|one|another|this)[ ])?
    (?:(?:quick|small|little|silly|stupid|dumb|noob|newbie|simple|weird|strange|big|odd)[ ])*
    (?:question|problem|issue|trouble)s?"""
_ABOUT = r"(?:[ ](?:with|about|regarding|on|in|for|to|here)\b)"

HELLO = re.compile(
    rf"^(?:(?:hi+|hello(?!,[ ]world)|he+y+a?|hiya|good[ ](?:morning|evening|afternoon))"
    rf"(?:,?[ ](?:there|all|{_CROWD}))?[ ]?[,.!]+[ ]|(?:hi|hey)[ ]{_CROWD}[ ])+(?=\w)",
    re.VERBOSE | re.IGNORECASE,
)
"""Matches a greeting that a line opens with, if more follows."""

OPENING = re.compile(
    rf"""(?:(?:
      {_GREETING}(?:[ ](?:again|there|all|to[ ]all|channel|room))?(?:,?[ ]{_CROWD})?
      (?:[ ](?!i\b)[^\s,]+(?=[,:]|[ ]$))?
    | (?:if|whether|as|since|because|or|for|to|about|of|though|that(?![ ](?:is|was|would)))(?=[ ])
    | (?:has|have|did)[ ]{_ANYONE}(?:[ ](?:here|ever))*(?:[ ]tried(?:[ ]to)?)?
    | (?:i[ ])?tried[ ]to | speaking[ ]of | geez | crap
    | {_CROWD} | so+ | well | u+[hm]+ | h+m+ | erm? | a+h+ | o+h+ | and | but | also | now | then
    | btw | anyways? | anyhow | in[ ]fact | unfortunately | gr+ | ugh | ar+gh* | dang | damn
    | actually | basically | fwiw | fyi | im[h]?o | afai[ck]t? | iirc | ping | oops | yep | yup
    | (?:right|sure|cool|nice|great|no|wait|sigh|heh|hah?a?)(?=[,.!:]) | apparently | maybe
    | just | yes | yeah | please | pl[sz] | lol | omg | wow | [*>]+(?=[ ])
    | sorry(?:[ ](?:to[ ]bother[ ]you|if[ ][^,.]{{,40}}(?=[,.])|for[ ][^,.]{{,30}}(?=[,.])))?
    | excuse[ ]me | out[ ]of[ ]curiosity | for[ ]some[ ]reason | by[ ]the[ ]way
    | on[ ]an?[ ]?(?:different|other|unrelated)[ ]note
    | (?:(?:does|do|did|can|could|would|will|has|have|is[ ]there)[ ])?{_ANYONE}
      (?:[ ](?:(?:in[ ])?here|else|please|pl[sz]|ever|happen[ ]to|who|that|can|could|wanna))*[ ]
      (?: (?:knows?|tell[ ]me|explain|show[ ]me)(?:[ ](?:anything[ ])?(?:of|about|to[ ]me))?
        | (?:help|assist)(?:[ ]me)?(?:[ ]out)?{_ABOUT}? | recomm?end | suggest
        | point[ ]me[ ](?:to|at|towards|in[ ]the[ ]right[ ]direction{_ABOUT}?) | familiar[ ]with
        | (?:have|has|had|got)(?:[ ](?:an?y?|some))?(?:[ ](?:experience|luck|ideas?){_ABOUT}?)? )
    | any[ ](?:ideas?|clues?|suggestions?|tips|advice|help|thoughts){_ABOUT}?
    | how[ ](?:(?:do|can|would|could|should|does|might)[ ](?:i|you|u|we|one)|(?:i|we)[ ]can|to)
      (?:[ ]go[ ]about)?(?:[ ]know(?=[ ]if))?
    | where[ ](?:(?:do|can|could)[ ]i|i[ ]can|to)[ ](?:find|get)
    | (?:is[ ])?there(?:[ ]is|['’]s)?[ ](?:an?y?|some)[ ]?(?:(?:easy|simple|good|quick)[ ])?way
      (?:[ ](?:to|of|(?:that[ ])?i[ ]can))?
    | (?:what(?:['’]?s|[ ]is)[ ])?(?:the|a)[ ](?:(?:best|easiest|right|good|proper)[ ])?
      (?:way|command)[ ]to
    | (?:is[ ]it|it['’]?s|it[ ]is)[ ]possible[ ]to | is[ ]there(?=[ ](?:an?y?|some)\b)
    | (?:can|could)[ ]i(?:[ ]ask)?
    | (?:{_I_HAVE}[ ]|(?=\w+[ ]\w+[ ]?\w*[,:.-])|(?=question\b)){_A_PROBLEM}{_ABOUT}?
    | (?:my|the)[ ](?:problem|question|issue)[ ]is(?:[ ]that)?
    | (?:i[ ])?need[ ](?:some[ ]|a[ ]little[ ])?help{_ABOUT}? | help(?:[ ]me)?(?=[,.!:]|[ ]i\b)
    | (?:(?:{_I_AM}|i)[ ])?(?:just[ ])?(?:wonder(?:ing)?|curious)
    | (?:{_I_AM}[ ])?(?:trying[ ]to|looking[ ](?:for|to))
    | (?:i|we)(?:['’]d|[ ]would)?[ ](?:just[ ])?(?:(?:want|need|like)(?:[ ]to)?|wanna)(?:[ ]know)?
    | i[ ](?:just[ ])?(?:think|guess|believe|noticed?|suspect|mean)(?:[ ]that)?
    | (?:it[ ])?(?:seems|looks[ ]like)(?:[ ]that)?(?![ ]to\b)
    | {_I_HAVE}(?![ ](?:not|to)\b) | (?:{_I_AM}|i)(?=[ ]) | (?:my|the|an?|any|some)(?=[ ])
    )(?![\w'’/+]|[.-]\w)[\s,，、:;!]*(?:-[ ])?)+""",
    re.VERBOSE,
)
"""Matches all the filler that a sentence in lower case starts with."""

REQUEST = r"""(?:how[ ](?:do|can|would)[ ](?:i|you)|(?:does|can|could)[ ](?:any|some)(?:one|body)
    |is[ ]there[ ]an?y?|is[ ]it[ ]possible|any[ ]ideas?|(?<=,[ ])any(?:one|body))\b"""
"""Starts a new sentence, whether or not the last was given a full stop."""

DULL = FILLERS | NOT_WORDS | {"not", "no", "yes", "out", "up", "then", "one"}
"""The tokens that tell nothing of a subject."""
