"""Sentences that claim nothing about the docs' subject: greetings, offers and "I do not know"."""

import re

SOURCE = r"(?:docs?|documents?|documentation|passages?|pages?|text|context|sources?|information)"
TELL = """(?:say|cover|mention|answer|specif|state|describ|explain|list|address|discuss|document
    |provide|give|contain|include|have|offer|define|detail|indicate|show|tell)"""
NOT = r"(?:\b(?:do|does|did|can|could|is|are|was|am)\s?(?:not|n['’]?t)|\bcan['’]t|\bunable\ to)"
WORDS = r"(?:[\w'’]+\ ){0,3}?"
DECLINE = re.compile(
    rf"""(?:\b(?:the|these|this|those|provided|available|given|your|our)\ {WORDS}|^){SOURCE}
           \ (?:(?:provided|above|given|available|here|you|I|have|read|currently|\w+ly)\ )*
           (?:{NOT}\ {WORDS}{TELL} | (?:{TELL}\w*|has)\ no(?:thing)?\b | (?:is|are)\ silent)
      | \bI(?:['’]m|\ am|\ was)?\ (?:\w+\ )?(?:{NOT}|not\ able\ to)\ {WORDS}
           (?:find|know|have|see|answer|locate|tell|say|confirm|determine)
      | \bI\ (?:found|see|have)\ no(?:thing)?\b
      | (?:\bnot|n['’]t)\ (?:\w+ly\ )?(?:mentioned|covered|documented|stated)\b
      | (?:\bnot|n['’]t)\ {WORDS}(?:in|by|from)\ (?:the|these|any)\ (?:provided\ |given\ )?
           (?:docs|documentation|passages?)\b
      | \b(?:no|not\ enough)\ (?:\w+\ )?(?:information|mention)\b
      | \b(?:nothing|none)\ (?:in|of)\ (?:the|these)\ {SOURCE}
      | (?:文档|文檔|资料|資料)[^。]{{0,30}}(?:没有|沒有|未|找不到|不包含)
      | (?:没有|沒有|未能?|无法|無法)找到
      | (?:記載|記述|情報|説明|言及)[^。]{{0,8}}(?:ません|ない)
      | 見つかりません | 見当たりません | 書かれていません
      | 문서[^.]{{0,40}}(?:없|않)
      | \b(?:documenta\w+|docs)\ (?:\w+\ )?(?:no|não|non|ne|n['’]\w+)\s
      | \bno\ (?:he\ )?(?:encontr|encuentro)
      | \bDoku\w*\ [^.]{{0,60}}\b(?:nicht|nichts|keine?n?)\b
      | документаци\w+\ [^.]{{0,40}}\b(?:не|нет)\b""",
    re.VERBOSE | re.IGNORECASE,
)
CONTRAST = re.compile(r"(?i)[;,—]?\s(?:but|however|though|although|so)\b|;")
CONCLUSION = re.compile(r"(?i)\W*(?:instead,|so\b|therefore|thus|hence|th(?:is|at) means)")
POINTER = re.compile(
    r"""(?ix)\b(?:nearest|closest|related|relevant)\b | ^\W*(?:see|sources?|references?)\b
      | \b(?:consult|contact)(?:ing)?\ (?:with\ )?(?:an?|your|the|our)\b
      | \bfor\ (?:more|further|full)\ (?:details|information)
      | \b(?:let\ me\ know|feel\ free|hope\ \w+\ helps|happy\ to\ help|sorry|apologi[sz]e)\b
      | \?\W*$ | ？$"""
)
OFFER = re.compile(
    r"(?i)\b(?:I (?:can )?(?:help|assist|answer)|ask me|anything else|to help|welcome)\b"
)
GREETINGS = """hi|hello|hey|hiya|howdy|yo|greetings|good (?:morning|afternoon|evening|day|night)
    |thanks?(?: you)?|thx|ty|cheers|many|(?:a lot|so much|very much)|(?:good)?bye|see you(?: later)?
    |ok(?:ay)?|great|cool|nice|perfect|awesome|got it|(?:that|this) (?:helps|helped|worked|works)
    |(?:that was|that is|that s|very) helpful|for (?:the|your) help|have a (?:nice|good|great) day
    |there|again|all|everyone|team|bot|assistant|and|how are you(?: doing| today)*|how s it going
    |what s up|who are you|what are you|what (?:can|do) you do|what can you help(?: me)? with
    |(?:can you )?help(?: me)?|are you (?:there|a bot|an ai|human)|nice to meet you
    |hola|buenos días|buenas(?: tardes| noches)?|(?:muchas )?gracias|adiós|bonjour|bonsoir|salut
    |merci(?: beaucoup)?|au revoir|hallo|guten (?:tag|morgen|abend)|danke(?: schön)?|vielen dank
    |tschüss|olá|oi|bom dia|obrigad[oa]|ciao|buongiorno|grazie|привет|здравствуйте|спасибо
    |你好[吗嗎]?|您好|嗨|谢谢你?|謝謝你?|多谢|再见|再見|你是[谁誰]|こんにち[はわ]|こんばんは|はじめまして
    |おはよう(?:ございます)?|(?:どうも)?ありがとう(?:ございま(?:す|した))?|さようなら|안녕(?:하세요)?|감사합니다"""
SMALL_TALK = re.compile("(?:(?:{}) ?)*".format(re.sub(r"\n +", "", GREETINGS)))


def is_small_talk(message: str) -> bool:
    """Whether the whole message is a greeting, thanks, or a question about the assistant."""
    words = " ".join(re.findall(r"\w+", message.casefold()))
    return 0 < len(words) < 100 and bool(SMALL_TALK.fullmatch(words))


def is_chatter(message: str, reply: str) -> bool:
    """Whether a message addresses the assistant, and the reply offers it help."""
    opening = " ".join(re.findall(r"\w+", message.casefold())[:1])
    personal = is_small_talk(opening) or re.search(r"(?i)\byour?\b", message)
    return bool(personal and OFFER.search(reply)) and "\n" not in reply.strip()


def declines(sentence: str) -> bool:
    return bool(DECLINE.search(sentence))


def claim_in(sentence: str) -> str:
    """The sentence without its clauses that only decline, point elsewhere or offer help."""
    clauses = CONTRAST.split(sentence)
    claims = [c for c in clauses if not (declines(c) or POINTER.search(c))]
    return sentence if claims == clauses else " ".join(claims)
